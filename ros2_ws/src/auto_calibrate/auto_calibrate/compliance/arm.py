"""The arm to be made compliant: its sensor's place, its joints, and who holds them now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from auto_calibrate.compliance.options import ComplianceOptions
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.robot import Urdf, recorded_frame, sensor_on_link

WRENCH_INTERFACES = tuple(f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz")


@dataclass(frozen=True)
class LoadedController:
    """A controller as its manager lists it. ``claimed`` are its command interfaces."""

    name: str
    type: str
    state: str
    claimed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sensor:
    """A ros2_control sensor, whose broadcaster gave the calibration (raw + offset) × multiplier."""

    name: str
    offset: tuple[float, ...] = (0.0,) * 6
    multiplier: tuple[float, ...] = (1.0,) * 6


@dataclass(frozen=True, eq=False)
class Arm:
    """All that the controllers need to know of a cell.

    Attributes:
        link: The URDF link to which the sensor's frame is fixed, at ``link_T_sensor``.
        tool_frame: The URDF link in which the wrench acts, and whose motion is limited.
        holders: The trajectory controllers that have the joints before and after the mode.
        command_interface: How the mode commands the joints.
    """

    urdf: Urdf
    urdf_text: str
    joints: tuple[str, ...]
    link: str
    link_T_sensor: Floats
    tool_frame: str
    sensor: Sensor
    holders: tuple[str, ...]
    command_interface: str
    reports_velocity: bool
    update_rate_hz: float

    def joint_limits(self) -> Floats:
        """(2, n) the joints' lowest and highest positions, infinite where there are none."""
        return np.array([j.limits for j in self.urdf.chain(self.link) if j.driven]).T


def locate_sensor(calibration: Calibration, urdf: Urdf) -> tuple[str, Floats]:
    """The link to which the calibrated frame is fixed, and ``link_T_sensor``.

    A UR's ``tool0_controller`` is no link, so it is placed on the flange as the run recorded it.

    Raises:
        InputError: The calibration does not say, or is of another robot.
    """
    sensor, base = (recorded_frame(calibration, f"{part}_frame") for part in ("sensor", "base"))
    advice = "Calibrate on this robot with auto_calibrate.launch.py."
    if not sensor or not base:
        problem = "the calibration does not record its sensor_frame and base_frame"
        raise InputError(problem, advice=advice)
    if base not in urdf.links or any(joint.driven for joint in urdf.chain(base)):
        problem = f"the calibration's base frame {base!r} is no fixed link of this robot"
        raise InputError(problem, advice=advice)
    if (place := sensor_on_link(calibration, urdf.links)) is None:
        problem = f"the calibration's sensor frame {sensor!r} has no place on this robot"
        raise InputError(problem, advice=advice)
    return place


def choose_tool_frame(urdf: Urdf, link: str, wanted: str) -> str:
    """``wanted``, or else the sensor's ``link``. Raises InputError unless they move as one."""
    joints = urdf.arm_joints(link)
    rigid = [name for name in urdf.links if urdf.moving_joints(name) == joints]
    if wanted and wanted not in rigid:
        problem, advice = (
            f"{wanted!r} is not fixed to the sensor",
            f"Choose from: {', '.join(rigid)}.",
        )
        raise InputError(problem, where="tool_frame", advice=advice)
    return wanted or link


def wrench_sensors(state_interfaces: Collection[str]) -> list[str]:
    """The names of the sensors that have all six interfaces of a wrench."""
    names = {interface.rpartition("/")[0] for interface in state_interfaces}
    return sorted(
        n for n in names if all(f"{n}/{i}" in state_interfaces for i in WRENCH_INTERFACES)
    )


def find_holders(
    controllers: Sequence[LoadedController], joints: Sequence[str]
) -> list[LoadedController]:
    """The active trajectory controllers of ``joints``.

    No other kind will do, because it must hold the arm wherever it is given back.

    Raises:
        InputError: A joint has none.
    """
    advice = "Activate the arm's trajectory controller: it takes the arm back when the mode ends."
    holders = [c for c in controllers if c.state == "active" and _joints_of(c) & set(joints)]
    for holder in holders:
        if not holder.type.endswith("JointTrajectoryController"):
            raise InputError(f"{holder.name} ({holder.type}) has the arm", advice=advice)
        if others := sorted(_joints_of(holder) - set(joints)):
            raise InputError(
                f"{holder.name} also holds {', '.join(others)}, which would be let go",
                advice="Give the arm a trajectory controller of its own.",
            )
    if free := [j for j in joints if not any(j in _joints_of(holder) for holder in holders)]:
        raise InputError(f"no active controller holds {', '.join(free)}", advice=advice)
    return holders


def choose_command_interface(
    options: ComplianceOptions,
    holders: Sequence[LoadedController],
    joints: Sequence[str],
    offered: Collection[str],
) -> str:
    """``position``, ``velocity`` or ``effort``. Raises InputError if the joints lack it."""
    in_use = {interface.rpartition("/")[2] for holder in holders for interface in holder.claimed}
    usual = "velocity" if in_use == {"velocity"} else "position"
    kind = "effort" if options.mode == "impedance" else options.command_interface or usual
    if lacking := [joint for joint in joints if f"{joint}/{kind}" not in offered]:
        kinds = sorted(i.rpartition("/")[2] for i in offered if i.startswith(f"{lacking[0]}/"))
        raise InputError(
            f"{lacking[0]} has no {kind} command interface, only {', '.join(kinds)}",
            advice="The mode impedance needs effort. The others need position or velocity.",
        )
    return kind


def _joints_of(controller: LoadedController) -> set[str]:
    return {interface.rpartition("/")[0] for interface in controller.claimed}
