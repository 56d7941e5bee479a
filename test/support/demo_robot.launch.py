"""The demo arm and its simulated sensor, with a move_group if asked. Nothing calibrates."""

from pathlib import Path

from auto_calibrate.ros.cell.configuration import read_package
from auto_calibrate.ros.launch import bound_node, demo_config, demo_robot, flag, launch_description
from auto_calibrate.ros.options import SimulatedSensorOptions


def generate_launch_description():
    extra = {
        "move_group": "true to start one. It takes the URDF from its topic.",
        "urdf": "A file in place of the demo arm's.",
        "controllers": "A file in place of the demo arm's.",
    }
    return launch_description([SimulatedSensorOptions], actions, extra)


def actions(sensor, texts):
    files = {name: Path(texts[name]) for name in ("urdf", "controllers") if texts[name]}
    robot = demo_robot(sensor, texts, **files)
    if flag(texts, "move_group"):
        parameters = [read_package(str(demo_config()))]
        robot.append(bound_node("moveit_ros_move_group", "move_group", texts, parameters))
    return robot
