"""What the launch files are made of."""

from auto_calibrate.ros.launch.actions import bound_node, flag, launch_description, main_node
from auto_calibrate.ros.launch.demo import demo_config, demo_robot

__all__ = ["bound_node", "demo_config", "demo_robot", "flag", "launch_description", "main_node"]
