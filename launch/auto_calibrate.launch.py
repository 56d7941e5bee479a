"""Calibrate the payload on a running robot. Exits 0 only if the result is accepted."""

from auto_calibrate.ros.launching import launch_description, main_node
from auto_calibrate.ros.parameters import ONE_SHOT_GROUPS


def generate_launch_description():
    return launch_description(ONE_SHOT_GROUPS, actions)


def actions(parameters, texts):
    return [main_node("calibrate", parameters, texts)]
