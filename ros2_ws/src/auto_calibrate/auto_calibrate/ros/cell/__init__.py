"""Discovery of a running cell: its configuration, controllers, joints and sensor."""

from auto_calibrate.ros.cell.configuration import (
    CONTROLLERS,
    SRDF,
    URDF,
    Configuration,
    find_configuration,
)
from auto_calibrate.ros.cell.controllers import (
    Controller,
    Goals,
    active_controllers,
    require_controllers,
)
from auto_calibrate.ros.cell.joint_states import JointStates
from auto_calibrate.ros.cell.mounting import (
    Mounting,
    check_stamps,
    find_gravity,
    find_mounting,
    flange_pose,
)
from auto_calibrate.ros.cell.robot_payload import RobotPayload, describe_payload
from auto_calibrate.ros.cell.sensor import SensorOrientation, TopicWrench
from auto_calibrate.ros.cell.speed_scaling import SpeedScaling
from auto_calibrate.ros.cell.tare import Tare

__all__ = [
    "CONTROLLERS",
    "SRDF",
    "URDF",
    "Configuration",
    "Controller",
    "Goals",
    "JointStates",
    "Mounting",
    "RobotPayload",
    "SensorOrientation",
    "SpeedScaling",
    "Tare",
    "TopicWrench",
    "active_controllers",
    "check_stamps",
    "describe_payload",
    "find_configuration",
    "find_gravity",
    "find_mounting",
    "flange_pose",
    "require_controllers",
]
