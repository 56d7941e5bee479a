"""The node of recalibration.launch.py. It only wires `auto_calibrate.service` to ROS."""
