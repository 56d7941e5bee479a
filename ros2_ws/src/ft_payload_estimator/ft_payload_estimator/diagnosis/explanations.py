"""Set-ups that fit the same readings, and whether a push would read alike under them.

At rest a sensor reads f = s · m · Rᵀ g + b, so the data fixes only the product of the wrench's sign
s, the sign of gravity g, and the sign of the mass m (which a compensated sensor leaves open). A
push reads s times itself. The data alone can therefore never prove a change of s.
"""

from dataclasses import replace

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.diagnosis.payload import USUAL_LEVER_M
from ft_payload_estimator.diagnosis.setup_hypotheses import rpy_deg
from ft_payload_estimator.model import Affine, Conventions, Samples, angle_deg

# From here on, gravity and its opposite are about equally far from what was stated.
_SIDEWAYS_DEG = 85.0
_ALIKE = 0.35  # of a push: what a rotation of 20° does to it


def with_equivalents(
    setups: list[Conventions], stated: Conventions, poses: Samples, lever_m: float
) -> list[Conventions]:
    """``setups``, then others as plausible that give exactly the same readings.

    ``lever_m`` is the distance of the centre of mass under the first.
    """
    found = list(setups)
    for setup in setups:
        negated = replace(setup, reaction_sign=not setup.reaction_sign)
        sideways = angle_deg(setup.gravity_base, stated.gravity_base) > _SIDEWAYS_DEG
        if setup.reaction_sign != stated.reaction_sign or sideways:
            if poses.orientation.shape[1] == 3:
                found.append(replace(negated, gravity_points_up=not setup.gravity_points_up))
            else:
                ceiling = tuple(0.0 - value for value in setup.gravity_base)
                found.append(replace(negated, gravity_base=ceiling))
        elif setup.mirrored_axis in ("x", "y", "z") and not stated.mirrored_axis:
            half_turn = np.diag([1.0 if axis == setup.mirrored_axis else -1.0 for axis in "xyz"])
            rpy = rpy_deg(setup.frame_R_sensor @ half_turn)
            found.append(replace(negated, mirrored_axis="", mounting_rpy_deg=rpy))
    if setups[0].torque_unit != stated.torque_unit and 10 * lever_m < USUAL_LEVER_M:
        found += [replace(setup, torque_unit="Ncm") for setup in found]
    return found


def pushes_alike(setups: list[Conventions], poses: Samples, *, in_base_only: bool = False) -> bool:
    """Would any push read about the same under all of them, along the sensor's and base's axes?"""
    first, *others = (_push_readings(s, poses.orientation)[int(in_base_only) :] for s in setups)
    size = np.linalg.norm(first, axis=-1)
    return all((np.linalg.norm(other - first, axis=-1) < _ALIKE * size).all() for other in others)


def _push_readings(setup: Conventions, orientation: Floats) -> Floats:
    """(2, n, 6, 6) what a unit on each raw channel means along the sensor's and the base's axes.

    Where only gravity is known, the frame that it is given in stands for the base.
    """
    frames, count = Affine.of(setup), len(orientation)
    sensor = frames.sensor_wrench(np.tile(np.eye(6), (count, 1, 1)), orientation[:, None])
    base_R_sensor = frames.frame_R_sensor[None]
    if orientation.shape[1] == 4:
        base_R_sensor = frames.to_sensor(orientation[:, None], np.eye(3))
    base = sensor.reshape(count, 12, 3) @ base_R_sensor.swapaxes(1, 2)
    return np.array([sensor, base.reshape(sensor.shape)])
