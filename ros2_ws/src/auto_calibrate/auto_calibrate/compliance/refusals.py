"""Why a mode may not start, or may not go on."""

import numpy as np

from auto_calibrate.acceptance import require_unlatched
from auto_calibrate.compliance.admittance import dead_band
from auto_calibrate.compliance.arm import Arm
from auto_calibrate.compliance.options import ComplianceOptions
from auto_calibrate.store import Store
from ft_payload_estimator import Calibration, InputError, PayloadError
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.compensator import store_path
from ft_payload_estimator.errors import ExitCode

JOINT_MARGIN = 0.05  # rad or m
NO_PUSH_TEST = (
    "WARNING: the push test was never done. If the sensor's sign is reversed, the arm drives into "
    "whatever it touches. Run: ros2 run ft_payload_estimator push_test"
)
_STILL = 0.002  # rad or m
_DEAD_BAND_SHARE = 0.75
_LARGEST_TARE = 5.0  # times the limits at rest
_SAME_TCP = 0.005  # m, and rad


class ModeStopped(PayloadError):
    """A fault or a limit has ended a mode."""

    exit_code = ExitCode.STOPPED


def require_idle_store(options: ComplianceOptions) -> None:
    """Raise PayloadError during a calibration, or after a stop that nobody has acknowledged."""
    path = store_path(options.store)
    if options.store or path.exists():
        store = Store.existing(path)
        busy, latch = store.state()
        if busy:
            advice = "Wait until it has ended."
            raise InputError("a calibration is in progress", where=str(path), advice=advice)
        require_unlatched(store, latch)


def require_usable(calibration: Calibration, options: ComplianceOptions) -> None:
    """Raise InputError after a failed push test, or for a simulator's calibration on a robot."""
    if calibration.push_test and not calibration.push_test.get("passed"):
        advice = "Mend the sensor's sign or axes, calibrate, and repeat the test."
        raise InputError("the calibration's push test has failed", advice=advice)
    if calibration.provenance.get("simulated") and not options.rehearsal:
        advice = "Calibrate this robot, or set rehearsal if it is simulated too."
        raise InputError("the calibration is from a simulated cell", advice=advice)


def require_same_mounting(frame: str, recorded: Floats, now: Floats) -> None:
    """Raise InputError if ``frame`` is not where it was calibrated. Both poses are (4, 4)."""
    if np.abs(now - recorded).max() > _SAME_TCP:
        shift_mm = 1e3 * np.linalg.norm((now - recorded)[:3, 3])
        raise InputError(
            f"{frame} has been turned, or moved by {shift_mm:.0f} mm, since the calibration",
            advice="Set the TCP as it was, or calibrate again.",
        )


def require_rest(
    wrenches: Floats,
    joints: Floats,
    calibration: Calibration,
    options: ComplianceOptions,
    *,
    before_tare: bool = False,
) -> tuple[float, float]:
    """The force (N) and torque (N·m) that are left at rest.

    Args:
        wrenches: (n, 6) external wrenches.
        joints: (m, dof) positions over the same time.

    Raises:
        InputError: The arm moves, or the mode would take what is left for a push.
    """
    if np.ptp(joints, axis=0).max() > _STILL:
        raise InputError("the arm is moving", advice="Stop whatever moves it, and launch again.")
    limits = np.array([options.rest_force_N, options.rest_torque_Nm])
    if options.mode == "guide":
        limits = np.minimum(limits, _DEAD_BAND_SHARE * np.array(dead_band(calibration)))
    if options.mode == "force":  # it would never arrive, or back away
        limits[0] = min(limits[0], options.force_N / 2)
    if before_tare:
        limits = _LARGEST_TARE * np.array([options.rest_force_N, options.rest_torque_Nm])
    force, torque = np.linalg.norm(wrenches.mean(axis=0).reshape(2, 3), axis=1).tolist()
    if not (force <= limits[0] and torque <= limits[1]):
        raise not_near_zero(
            f"{force:.2f} N and {torque:.3f} N·m, where {limits[0]:.2f} N and {limits[1]:.3f} N·m "
            "are allowed"
        )
    return force, torque


def not_near_zero(figures: str) -> InputError:
    """The refusal of a wrench that is there before anybody pushes."""
    return InputError(
        f"the wrench at rest is not near zero: {figures}",
        advice="Let go of the tool. If nothing touches it, the bias has drifted or the tool has "
        "changed: calibrate again. For a small drift, tare:=true will do.",
    )


def describe_fault(code: str, options: ComplianceOptions) -> str:
    """Words for what a controller says on its topic ``~/fault``."""
    o = options
    return {
        "bad_calibration": "the compensator cannot use the new calibration",
        "bias_invalid": "the calibration's bias is invalid",
        "sensor_zeroed": "the sensor has been zeroed, so the calibration's bias is invalid",
        "sensor_silent": f"the sensor is silent: its reading has not changed for sensor_timeout_s "
        f"({o.sensor_timeout_s:g} s)",
        "sensor_not_finite": "the sensor's reading holds NaN or infinity",
        "bad_state": "the joints' states are frozen or not finite",
        "heartbeat_lost": f"the controllers have not heard from this launch for "
        f"heartbeat_timeout_s ({o.heartbeat_timeout_s:g} s)",
        "interlock": "the compensator's wrench is not valid, as after a stall of the manager",
        "force_limit": f"the force has passed max_force_N ({o.max_force_N:g} N)",
        "torque_limit": f"the torque has passed max_torque_Nm ({o.max_torque_Nm:g} N·m)",
        "speed_limit": f"the tool has passed max_speed_m_s ({o.max_speed_m_s:g} m/s) or "
        f"max_angular_speed_rad_s ({o.max_angular_speed_rad_s:g} rad/s)",
        "distance_limit": f"the tool is beyond max_distance_m ({o.max_distance_m:g} m) or "
        f"max_angle_rad ({o.max_angle_rad:g} rad) from its start",
    }.get(code, f"a controller reports {code}")


def why_not_followed(old: Calibration, new: Calibration, options: ComplianceOptions) -> str:
    """Why a running mode cannot pass over to ``new``; empty if it can."""
    for key in ("tool", "wrench_topic", "sensor_frame", "base_frame", "simulated"):
        before, now = old.provenance.get(key), new.provenance.get(key)
        if before != now and (key != "tool" or (before and now)):  # only a store names the tool
            return f"the active calibration's {key} has changed from {before} to {now}"
    here, there = (np.array(c.provenance.get("flange_T_sensor", np.eye(4))) for c in (old, new))
    if here.shape != there.shape or not np.allclose(here, there, atol=_SAME_TCP):
        return "the active calibration has the sensor at another place on the flange"
    tools = [(c.total_mass_kg, *c.total_com_m) for c in (old, new)]
    if options.mode == "impedance" and tools[0] != tools[1]:
        return "the active calibration has another mass or centre than the controller holds"
    return ""


def joint_at_limit(arm: Arm, start: Floats, now: Floats) -> str:
    """Words for a joint within `JOINT_MARGIN` of a limit and nearer than at ``start``, or empty."""
    lower, upper = arm.joint_limits()
    before, room = (np.minimum(q - lower, upper - q) for q in (start, now))
    near = np.flatnonzero(room < np.minimum(JOINT_MARGIN, before - _STILL))
    return f"{arm.joints[near[0]]} has come near its limit" if len(near) else ""
