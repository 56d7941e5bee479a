"""The auto-calibrate command."""
