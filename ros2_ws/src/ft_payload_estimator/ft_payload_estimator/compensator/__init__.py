"""Live compensation, one reading at a time. ``nodes/compensator.py`` connects it to ROS."""
