"""Calibrating and validating by hand, pose by pose. The nodes supply the two inputs."""
