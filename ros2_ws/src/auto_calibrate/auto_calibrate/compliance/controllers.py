"""The two controllers of a mode: the compensator, which also watches, and the one that moves."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from auto_calibrate.compliance.admittance import admittance_parameters, command_parameters
from auto_calibrate.compliance.arm import Arm
from auto_calibrate.compliance.impedance import spring_parameters
from auto_calibrate.compliance.options import ComplianceOptions
from auto_calibrate.compliance.servo import PERIOD_S, trajectory_parameters
from ft_payload_estimator import Calibration
from ft_payload_estimator.export import compensator_parameters
from ft_payload_estimator.io import dump_yaml

NAMES = COMPENSATOR, ADMITTANCE, SERVO, IMPEDANCE = (
    "compliance_compensator",
    "compliance_admittance",
    "compliance_servo",
    "compliance_impedance",
)
# When a controller fails, the manager stops its chain. Reading this puts a controller in ours.
_VALID = f"{COMPENSATOR}/valid"


@dataclass(frozen=True)
class ControllerSpec:
    """A controller to be loaded. ``parameters`` have dotted names and plain values."""

    name: str
    plugin: str
    parameters: dict[str, Any]


def plan_controllers(
    options: ComplianceOptions, arm: Arm, calibration: Calibration
) -> tuple[ControllerSpec, ControllerSpec]:
    """The compensator, and the controller that commands the joints. Raises InputError."""
    watching = calibration_parameters(arm, calibration) | {
        "sensor.name": arm.sensor.name,
        "sensor.timeout_s": options.sensor_timeout_s,
        "use_velocities": arm.reports_velocity,
        "output.frame": arm.tool_frame,
        "publish_rate_hz": 1.0 / PERIOD_S,
        "limits.force_N": options.max_force_N,
        "limits.torque_Nm": options.max_torque_Nm,
        "limits.speed_m_s": options.max_speed_m_s,
        "limits.angular_speed_rad_s": options.max_angular_speed_rad_s,
        "limits.distance_m": options.max_distance_m,
        "limits.angle_rad": options.max_angle_rad,
        "heartbeat_timeout_s": options.heartbeat_timeout_s,
        "stop_on_fault": True,
    }
    if options.mode == "impedance":
        values = spring_parameters(options, arm, calibration) | {"interlock_interface": _VALID}
        mover = ControllerSpec(IMPEDANCE, "ft_payload_control/ImpedanceController", values)
    elif options.mode == "servo":
        plugin = "joint_trajectory_controller/JointTrajectoryController"
        values = trajectory_parameters(arm) | {"speed_scaling.state_interface": _VALID}
        mover = ControllerSpec(SERVO, plugin, values)
    else:
        watching |= command_parameters(options, calibration)
        values = admittance_parameters(options, arm, f"{COMPENSATOR}/command")
        mover = ControllerSpec(ADMITTANCE, "admittance_controller/AdmittanceController", values)
    return ControllerSpec(COMPENSATOR, "ft_payload_control/PayloadCompensator", watching), mover


def calibration_parameters(arm: Arm, calibration: Calibration) -> dict[str, Any]:
    """Those of the compensator's parameters that a new calibration replaces."""
    return compensator_parameters(
        calibration,
        list(arm.urdf.links),
        arm.link,
        offset=arm.sensor.offset,
        multiplier=arm.sensor.multiplier,
    )


def parameter_file(nodes: Mapping[str, Mapping[str, Any]]) -> str:
    """The text of a ROS parameter file for these nodes, in any namespace."""
    return dump_yaml({f"/**/{name}": {"ros__parameters": v} for name, v in nodes.items()})
