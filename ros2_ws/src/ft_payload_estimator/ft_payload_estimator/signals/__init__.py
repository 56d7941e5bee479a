"""Stillness and contact detectors for a stream of wrenches."""
