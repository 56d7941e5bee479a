"""The arguments of compliance.launch.py."""

from dataclasses import dataclass

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters, parameter

MODES = ("admittance", "guide", "force", "servo", "impedance")
_AXES = ("+x", "-x", "+y", "-y", "+z", "-z")
_ONLY_IN = {
    "command_interface": ("admittance", "guide", "force", "servo"),
    "stiffness_N_m": ("admittance", "impedance"),
    "stiffness_Nm_rad": ("admittance", "impedance"),
    "selected_axes": ("admittance", "guide"),
    "force_N": ("force",),
    "force_axis": ("force",),
    "approach_speed_m_s": ("force",),
    "contact_force_N": ("servo",),
    "contact_torque_Nm": ("servo",),
    "moveit_config_package": ("servo",),
    "gravity_compensation": ("impedance",),
}


@dataclass(frozen=True)
class ComplianceOptions(Parameters):
    """What the arm does, within which limits, and where its parts are. Empty text is inferred."""

    mode: str = parameter("", "What the arm does. It has no default.", choices=("", *MODES))
    dry_run: bool = parameter(False, "Print the controllers' parameters, and load nothing.")

    stiffness_N_m: float = parameter(
        200.0, "admittance, impedance: the spring along each axis.", low=0.0, high=1e4
    )
    stiffness_Nm_rad: float = parameter(
        20.0, "admittance, impedance: the spring about each axis.", low=0.0, high=1e3
    )
    selected_axes: tuple[float, ...] = parameter(
        (1.0,) * 6,
        "admittance, guide: 1 for each of tool_frame's x, y, z, rx, ry, rz that yields, else 0.",
        length=6,
        low=0.0,
        high=1.0,
    )
    force_N: float = parameter(10.0, "force: how hard the tool presses.", low=1.0, high=1e3)
    force_axis: str = parameter(
        "+z", "force: the axis of tool_frame along which it presses.", choices=_AXES
    )
    approach_speed_m_s: float = parameter(
        0.01, "force: the highest speed before the tool touches.", low=0.0005, high=0.01
    )
    contact_force_N: float = parameter(
        8.0, "servo: beyond this force the tool may only back away.", low=0.5, high=1e3
    )
    contact_torque_Nm: float = parameter(1.0, "servo: the same for torque.", low=0.05, high=1e2)
    gravity_compensation: str = parameter(
        "",
        "impedance: `arm` holds the links and the tool. `tool` is for a robot that holds its own "
        "links. It has no default.",
        choices=("", "arm", "tool"),
    )

    max_force_N: float = parameter(50.0, "A larger force ends the mode.", low=2.0, high=2e3)
    max_torque_Nm: float = parameter(5.0, "A larger torque ends the mode.", low=0.2, high=200.0)
    max_speed_m_s: float = parameter(0.25, "A faster tool ends the mode.", low=0.005, high=1.0)
    max_angular_speed_rad_s: float = parameter(
        0.5, "A tool that turns faster ends the mode.", low=0.02, high=3.0
    )
    max_distance_m: float = parameter(
        0.25, "The mode ends when the tool is this far from its start.", low=0.001, high=3.0
    )
    max_angle_rad: float = parameter(0.8, "The same for its rotation.", low=0.01, high=3.1)
    rest_force_N: float = parameter(
        1.5, "The largest force that may be left at rest before the start.", low=0.05, high=20.0
    )
    rest_torque_Nm: float = parameter(0.15, "The same for torque.", low=0.005, high=2.0)
    tare: bool = parameter(
        False, "Nothing touches the tool: take up to five times those limits as the sensor's bias."
    )
    sensor_timeout_s: float = parameter(
        0.1, "A reading that stays exactly the same for this long is silent.", low=0.005, high=10.0
    )
    heartbeat_timeout_s: float = parameter(
        0.5, "The controllers stop when this launch is silent for so long.", low=0.1, high=10.0
    )

    store: str = parameter(
        "", "Without a recalibration service, its mounted tool is followed. Empty: the robot's."
    )
    calibration_file: str = parameter("", "A calibration to follow, in place of the store.")
    rehearsal: bool = parameter(False, "The cell is simulated, so a simulated calibration serves.")
    tool_frame: str = parameter(
        "", "The URDF link about which the tool yields. Empty: the sensor's, or else the flange."
    )
    sensor_name: str = parameter(
        "", "The ros2_control sensor. Empty: the one behind the calibration's wrench topic."
    )
    controller_manager: str = parameter("", "Empty: the only one that has that sensor.")
    command_interface: str = parameter(
        "",
        "How the joints are commanded. Empty: as the active trajectory controller does.",
        choices=("", "position", "velocity"),
    )
    moveit_config_package: str = parameter(
        "", "servo: package, or folder, with the MoveIt configuration. Empty: ask move_group."
    )
    startup_timeout_s: float = parameter(
        20.0, "How long to wait for each part of the cell to appear.", low=0.1, high=3600.0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.mode:
            raise InputError("is not set", where="mode", advice=f"Choose from: {', '.join(MODES)}.")
        for name, modes in _ONLY_IN.items():
            if self.mode not in modes and getattr(self, name) != self.declarations()[name].default:
                advice = f"It belongs to: {', '.join(modes)}."
                raise InputError(f"has no effect in mode {self.mode}", where=name, advice=advice)
        if self.store and self.calibration_file:
            raise InputError("store and calibration_file are both set", advice="Set one of them.")
        if set(self.selected_axes) - {0.0, 1.0} or not any(self.selected_axes):
            raise InputError("must be zeros and at least one 1", where="selected_axes")
        self._check_mode()

    def _check_mode(self) -> None:
        if self.mode == "impedance" and not self.gravity_compensation:
            raise InputError(
                "is not set",
                where="gravity_compensation",
                advice="Choose `tool` if the robot adds its own links' weight to an effort "
                "command, as a UR and a Franka do, and otherwise `arm`. With the wrong one the arm "
                "falls or rises.",
            )
        if self.mode == "admittance" and not (self.stiffness_N_m and self.stiffness_Nm_rad):
            advice = "Use mode:=guide, whose dead band keeps it still."
            raise InputError("an admittance without stiffness drifts", advice=advice)
        below = {
            "force": [("force_N", "max_force_N"), ("approach_speed_m_s", "max_speed_m_s")],
            "servo": [("contact_force_N", "max_force_N"), ("contact_torque_Nm", "max_torque_Nm")],
        }
        for name, limit in below.get(self.mode, ()):
            if getattr(self, name) >= getattr(self, limit):
                raise InputError(f"must be below {limit} ({getattr(self, limit):g})", where=name)

    @property
    def force_direction(self) -> Floats:
        """(3,) the unit vector of ``force_axis``."""
        sign, axis = self.force_axis[0], self.force_axis[1]
        return np.asarray(np.eye(3)["xyz".index(axis)] * float(f"{sign}1") + 0.0)
