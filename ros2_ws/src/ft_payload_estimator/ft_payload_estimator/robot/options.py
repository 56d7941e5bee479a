"""What holding torques need besides a calibration and a URDF."""

from dataclasses import dataclass

from ft_payload_estimator.parameters import Parameters, parameter
from ft_payload_estimator.robot.carried_tool import GRAVITY_COMPENSATIONS


@dataclass(frozen=True)
class ArmOptions(Parameters):
    """Flags of ``ft-payload gravity-torque``, and parameters of the node ``holding_torque``."""

    sensor_frame: str = parameter("", "The sensor's link. If empty, that of the calibration.")
    gear_ratios: tuple[float, ...] = parameter(
        (), "Motor turns for each turn of the joint: one value, or one for each joint."
    )
    torque_constants: tuple[float, ...] = parameter(
        (), "The motors' Kt in N·m/A: one value, or one for each joint."
    )
    gravity_compensation: str = parameter(
        "whole_arm",
        "`tool_only` leaves out what a robot such as a UR or a Franka adds by itself.",
        choices=GRAVITY_COMPENSATIONS,
    )
