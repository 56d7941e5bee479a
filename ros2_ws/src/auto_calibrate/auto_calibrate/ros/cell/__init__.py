"""Discovery of a running cell: its configuration, controllers, joints and sensor."""

from auto_calibrate.ros.cell.configuration import (
    CONTROLLERS,
    SRDF,
    URDF,
    Configuration,
    find_configuration,
)
from auto_calibrate.ros.cell.controllers import Controller, Goals, active_controllers
from auto_calibrate.ros.cell.joint_states import JointStates
from auto_calibrate.ros.cell.mounting import Mounting, check_stamps, find_gravity, find_mounting
from auto_calibrate.ros.cell.sensor import SensorOrientation, Tare, TopicWrench

__all__ = [
    "CONTROLLERS",
    "SRDF",
    "URDF",
    "Configuration",
    "Controller",
    "Goals",
    "JointStates",
    "Mounting",
    "SensorOrientation",
    "Tare",
    "TopicWrench",
    "active_controllers",
    "check_stamps",
    "find_configuration",
    "find_gravity",
    "find_mounting",
]
