"""From pendant to pendant: the payload that is set on a UR, before and after a calibration."""

from collections.abc import Callable

import numpy as np

from auto_calibrate.ros.attach import MoveItCell
from auto_calibrate.ros.cell import describe_payload
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.routine import Outcome, RunHooks, RunResult
from auto_calibrate.store import Store
from ft_payload_estimator import Calibration, FitOptions, InputError, PayloadError, Samples
from ft_payload_estimator.robot import flange_payload

STEADY_TCP_M = 0.001


class TcpSpread(RunHooks):
    """Records how far the sensor's frame wanders on the flange from pose to pose.

    A UR gives its TCP by its own calibrated kinematics. If the URDF lacks that calibration, the
    TCP's offset from the flange is wrong by about as much as it wanders.
    """

    def __init__(self, cell: MoveItCell) -> None:
        self._cell, self._offsets = cell, [cell.flange_T_sensor()[:3, 3]]

    def sampled(self, samples: Samples) -> None:
        if samples.pose is None:  # a sweep rests in one pose only
            return
        self._offsets.append(self._cell.flange_T_sensor()[:3, 3])
        spread_m = np.linalg.norm(np.subtract(self._offsets, self._offsets[0]), axis=1).max()
        self._cell.provenance["flange_T_sensor_spread_m"] = round(float(spread_m), 6)


def check_before_moving(cell: MoveItCell, options: FitOptions, send: bool) -> None:
    """Print the set payload. Raises InputError if it is to be replaced, and cannot be."""
    preset = cell.payload.preset(options)
    advice = "State it as the pendant shows it: preset_mass_kg:=M preset_com_flange_m:=[X,Y,Z]."
    if preset is not None:
        print(f"Payload set on the robot: {describe_payload(preset)}. The pendant must show this.")
    elif cell.payload.built_in:
        print(f"The payload set on the robot is unknown, so only a difference is found. {advice}")
    if send and not cell.payload.built_in:
        advice = "Use `ft-payload export --to ur --adapter-mass-kg M`: the robot carries it too."
        raise InputError("is only for a UR's built-in sensor", where="send_payload", advice=advice)
    if send and preset is None:
        raise InputError("needs the payload that is set now", where="send_payload", advice=advice)
    if send:
        cell.payload.service()


def require_stated_tcp(options: CellOptions) -> None:
    """Raise InputError unless the TCP is stated: only poses at rest give `TcpSpread`."""
    if not options.flange_to_sensor:
        advice = "Use method poses, or state the pendant's TCP as flange_to_sensor."
        problem = "a sweep cannot check that the TCP is steady on the flange"
        raise InputError(problem, where="send_payload", advice=advice)


def offer(cell: MoveItCell, calibration: Calibration) -> None:
    """Say how the result gets onto the robot, if it can."""
    if cell.payload.built_in and calibration.precompensated is not None:
        print("To set this payload on the robot and check it, launch with send_payload:=true.")


def send_and_verify(
    cell: MoveItCell, calibration: Calibration, store: Store | None, again: Callable[[], RunResult]
) -> RunResult:
    """Set the calibrated payload on the robot, and return the run that finds nothing left.

    A sensor at rest reads zero after any tare, so only other poses can show what is left.

    Raises:
        PayloadError: The payload is not sent, or the robot's sensor still sees a part of it.
    """
    if (spread_m := cell.provenance.get("flange_T_sensor_spread_m", 0.0)) > STEADY_TCP_M:
        raise PayloadError(
            f"the payload was not sent: the TCP wanders by {1000 * spread_m:.1f} mm on the flange",
            advice="Give the driver this robot's ur_calibration, or state the pendant's TCP as "
            "flange_to_sensor.",
        )
    sent = flange_payload(calibration)
    if store is not None:
        with store.lock():
            store.invalidate_biases()
    cell.payload.send(sent)
    print(f"Set on the robot: {describe_payload(sent)}. Its sensor is zeroed.", flush=True)
    result = again()
    if result.outcome is Outcome.ACCEPTED and result.calibration is not None:
        _require_nothing_left(calibration, result.calibration)
    return result


def _require_nothing_left(first: Calibration, second: Calibration) -> None:
    sent, found = flange_payload(first), flange_payload(second)
    left_kg, left_m = found.mass_kg - sent.mass_kg, np.abs(found.com_m - sent.com_m)
    left = f"{left_kg:+.3f} kg and {1000 * left_m.max():.1f} mm"
    if abs(left_kg) > sent.mass_ci95_kg + found.mass_ci95_kg or np.any(
        left_m > sent.com_ci95_m + found.com_ci95_m
    ):
        raise PayloadError(
            f"the robot's sensor still sees {left} of the tool",
            advice="Check the payload on the pendant. If it is not what was sent, this last result "
            "is wrong too: state what the pendant shows, and calibrate again.",
        )
    print(f"Nothing is left: {left} is within the intervals.", flush=True)
