"""The push test: known pushes show the sign, the axes and the torque origin, which gravity cannot.

The first pushes are "down" and "+x". With the fit, which already ties the axes to gravity up to
signs, the first gives the sign of the mass, and the second the sign of the wrench and the base's
heading. A push at the point p has the torque τ = p × f, so two that are not parallel give p.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.payload import LONGEST_LEVER_M, NEAR_ZERO
from ft_payload_estimator.diagnosis.pushes import LEAST_PUSH_N, PUSHES, Push, push_axis, push_words
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Affine, Calibration, Conventions, Finding, angle_deg, skew

_AIM_DEG = 30.0  # how far a hand's push may be from the direction that it was asked for
_POINT_M, _POINT_SHARE = 0.02, 0.15  # and from the point, plus a share of its distance


@dataclass(frozen=True, eq=False)
class PushTest:
    """The verdict, a line of text for each thing measured, and the plain values to record."""

    findings: tuple[Finding, ...]
    lines: tuple[str, ...]
    record: dict[str, Any]

    @property
    def passed(self) -> bool:
        """Did every push read as it was made?"""
        return not self.findings

    @property
    def in_front(self) -> bool:
        """Do the torques put the pushes on the tool's side of the sensor?"""
        return bool(self.record["point_sensor_m"][2] > -_POINT_M)


def judge_pushes(
    calibration: Calibration | Conventions,
    pushes: Sequence[Push],
    directions: Sequence[str] = PUSHES,
    point_m: Sequence[float] | None = None,
) -> PushTest:
    """Compare ``pushes`` with the ``directions`` in which they were made.

    Args:
        calibration: Only its conventions count.
        point_m: Where the tool was pushed, in the sensor frame. It confirms the torque origin.

    Raises:
        InputError: The pushes are not as many as the directions, or those are all parallel.
    """
    frames = (
        calibration.affine() if isinstance(calibration, Calibration) else Affine.of(calibration)
    )
    if len(pushes) != len(directions):
        raise InputError(
            f"{len(directions)} pushes were expected ({', '.join(directions)}), and "
            f"{len(pushes)} found",
            advice=f"Begin at rest, push with well over {LEAST_PUSH_N:g} N for a second each time, "
            "and let go in between.",
        )
    made = zip(directions, pushes, strict=True)
    asked = np.array([push_axis(direction, frames, push.orientation) for direction, push in made])
    if len(asked) < 2 or np.abs(np.cross(asked, asked[0])).max() < np.sin(np.radians(_AIM_DEG)):
        advice = "Add one across them, such as +y."
        raise InputError(f"the pushes {', '.join(directions)} lie along one line", advice=advice)
    wrenches = np.array([frames.sensor_wrench(p.wrench, p.orientation) for p in pushes])
    force, torque = wrenches[:, :3], wrenches[:, 3:]
    errors, sizes = angle_deg(force, asked), np.linalg.norm(force, axis=1)
    touched = np.linalg.lstsq(-skew(force).reshape(-1, 3), torque.ravel(), rcond=None)[0]
    lines = [
        f"The push {push_words(direction)} reads {size:.1f} N, {error:.0f}° from that direction."
        for direction, size, error in zip(directions, sizes, errors, strict=True)
    ]
    lines.append(f"By their torques, the tool was touched at {_mm(touched)} in the sensor frame.")
    cause = _direction_fault(directions, errors) or _point_fault(touched, point_m)
    if not cause and point_m is None:
        lines.append("If that is not where you pushed, the torque's origin, sign or unit is wrong.")
    record = {
        "passed": not cause,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "directions": list(directions),
        "errors_deg": errors.round(1).tolist(),
        "point_sensor_m": touched.round(4).tolist(),
        "torque_origin_confirmed": not cause and point_m is not None,
    }
    findings = (Finding("push_test_failed", *cause, blocking=True),) if cause else ()
    return PushTest(findings, tuple(lines), record)


def with_push_test(calibration: Calibration, test: PushTest) -> Calibration:
    """The calibration with the test on record, and rejected if the test failed."""
    settled = {"push_test_failed"}
    if test.passed and any(f.blocking and f.code == NEAR_ZERO.code for f in calibration.findings):
        settled |= {"reaction_sign", "base_tilt", "gravity_sign"}  # the rivals of a heavy preset
    others = [finding for finding in calibration.findings if finding.code not in settled]
    return replace(calibration, push_test=test.record, findings=(*test.findings, *others))


def _direction_fault(directions: Sequence[str], errors: Floats) -> tuple[str, str] | None:
    wrong, opposite = errors > _AIM_DEG, errors > 180.0 - _AIM_DEG
    if not wrong.any():
        return None
    vertical = np.isin(directions, ("down", "up"))
    which = " and ".join(push_words(str(d)) for d in np.array(directions)[wrong])
    if opposite.all():
        return (
            "Every push reads reversed. A force controller would run into what it touches.",
            "The wrench's sign is wrong: change reaction_sign, and fit again. If the mass is then "
            "negative, the sensor subtracts a heavier payload: state preset_mass_kg.",
        )
    if (wrong == opposite).all():
        return (
            f"A push {which} reads reversed. A force controller would run into what it touches.",
            "Gravity's sign may be wrong, with or without the wrench's: check gravity_base, "
            "gravity_points_up and reaction_sign. Or the base is turned by 180°, as a UR's base "
            "is from its base_link: check where the axis points, and wrench_base_rpy_deg.",
        )
    frame = "mounting_rpy_deg and the sensor's frame" if wrong[vertical].any() else "the base frame"
    return (
        f"A push {which} reads up to {errors.max():.0f}° from that direction.",
        f"Push straight, in the order asked for, and try again. If it stays so, check {frame}.",
    )


def _point_fault(touched: Floats, point_m: Sequence[float] | None) -> tuple[str, str] | None:
    if point_m is None:
        if np.linalg.norm(touched) < LONGEST_LEVER_M:
            return None
        return f"The torques put the pushes at {_mm(touched)}.", "Check their unit and origin."
    point = np.array(point_m)
    reach = _POINT_M + _POINT_SHARE * np.linalg.norm(point)
    if np.linalg.norm(touched - point) <= reach:
        return None
    message = f"The torques put the pushes at {_mm(touched)}, and not at {_mm(point)}."
    if np.linalg.norm(touched + point) <= reach:
        return message, "The torques have the opposite sign. Mend that in the driver."
    return message, (
        f"The torques are about another point, {_mm(point - touched)} from the sensor's origin, "
        "or in another unit. Push with one finger, so as not to twist the tool."
    )


def _mm(point_m: Floats) -> str:
    return f"({', '.join(f'{1e3 * value:z.0f}' for value in point_m)}) mm"
