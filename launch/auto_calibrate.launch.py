"""Calibrate the payload on a running robot. Exits 0 only if the result is accepted."""

from auto_calibrate.ros.launch import launch_description, main_node
from auto_calibrate.ros.options import ONE_SHOT_GROUPS


def generate_launch_description():
    return launch_description(ONE_SHOT_GROUPS, actions)


def actions(parameters, texts):
    return [main_node("calibrate", parameters, texts)]
