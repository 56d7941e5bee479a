"""Calibrate the demo arm on fake controllers. Exits 0 only if the result is accepted."""

from auto_calibrate.ros.launch import demo_config, demo_robot, launch_description, main_node
from auto_calibrate.ros.options import ONE_SHOT_GROUPS, SimulatedSensorOptions


def generate_launch_description():
    return launch_description((SimulatedSensorOptions, *ONE_SHOT_GROUPS), actions)


def actions(parameters, texts):
    names = [name for name in SimulatedSensorOptions.declarations() if name in parameters]
    sensor = {name: parameters.pop(name) for name in names}
    defaults = {"wrench_topic": "ft_sensor/wrench", "startup_timeout_s": 90.0}
    fixed = {"moveit_config_package": str(demo_config()), "rehearsal": True}
    return [
        *demo_robot(sensor, texts),
        main_node("calibrate", defaults | parameters | fixed, texts),
    ]
