"""The inertia tensor that a robot's description or controller gets: measured, or a stand-in."""

import math

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import (
    INERTIA_ENTRIES,
    Calibration,
    is_possible_inertia,
    tensor,
    tensor_entries,
)
from ft_payload_estimator.robot import Body

STAND_IN_DENSITY = 1000.0  # kg/m³: a gripper is metal, and mostly air


def inertia_of(body: Body, calibration: Calibration) -> tuple[Floats, str]:
    """The (3, 3) tensor about the centre of ``body``, and a note on where it comes from."""
    if body.inertia_kgm2 is None:
        return _sphere(body, f"{why_unmeasured(calibration)}.")
    if not is_possible_inertia(body.inertia_kgm2):
        return _sphere(body, "The measured inertia less the end effector's is that of no body.")
    widths = calibration.ci95.inertia_com_kgm2 if calibration.ci95 else None
    known = "" if widths is None else f" The tool's is known to {widths.max():.2g} kg m^2 (95%)."
    symmetric = tensor(tensor_entries(body.inertia_kgm2)) + 0.0
    return symmetric, f"The inertia tensor is about the centre of mass.{known}"


def why_unmeasured(calibration: Calibration) -> str:
    """For a calibration without a tensor."""
    if calibration.is_dynamic:
        return "The calibration's motion did not show the whole inertia tensor"
    return "Static poses give no inertia tensor"


def by_name(inertia: Floats) -> dict[str, float]:
    """A (3, 3) tensor's entries as a URDF and ``SetPayload`` name them."""
    return dict(zip(INERTIA_ENTRIES, tensor_entries(inertia).tolist(), strict=True))


def stated_inertia(
    entries: tuple[float, ...], mass_kg: float, part: str, calibration: Calibration
) -> Floats | None:
    """The tensor that the flag ``--PART-inertia-kgm2`` gives, if it is given. Raises InputError."""
    if not entries:
        return None
    flag, inertia = f"--{part}-inertia-kgm2", tensor(np.array(entries))
    if calibration.inertia_com_kgm2 is None:
        raise InputError(f"has no use for {flag}, as the tool's own inertia was not measured")
    if not mass_kg:
        raise InputError(f"{flag} needs --{part}-mass-kg")
    if not is_possible_inertia(inertia) or np.trace(inertia) > mass_kg:
        advice = "Give ixx iyy izz ixy ixz iyz in kg·m², about its own centre."
        raise InputError(f"{flag} is the inertia of no such part", advice=advice)
    return inertia


def _sphere(body: Body, reason: str) -> tuple[Floats, str]:
    radius = (3 * body.mass_kg / (4 * math.pi * STAND_IN_DENSITY)) ** (1 / 3)
    return 0.4 * body.mass_kg * radius**2 * np.eye(3), (
        f"{reason} A solid sphere of radius {1000 * radius:.0f} mm "
        "stands in for it, which is too little for a long tool. Static loads are not affected."
    )
