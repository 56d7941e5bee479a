"""The parts of a calibration that hold arrays. Instances are checked and read-only."""

from dataclasses import dataclass, field

import numpy as np

from ft_payload_estimator.arrays import Floats, finite


def _freeze(record: object, **shapes: tuple[int, ...]) -> None:
    for name, shape in shapes.items():
        array = finite(name, getattr(record, name), *shape).copy()
        array.flags.writeable = False
        object.__setattr__(record, name, array if shape else float(array))


@dataclass(frozen=True, eq=False)
class Values:
    """The rigid model's ten numbers, or the half-widths of their intervals."""

    mass_kg: float
    com_sensor_m: Floats
    force_bias_N: Floats
    torque_bias_Nm: Floats

    def __post_init__(self) -> None:
        _freeze(self, mass_kg=(), com_sensor_m=(3,), force_bias_N=(3,), torque_bias_Nm=(3,))


@dataclass(frozen=True, eq=False)
class Corrections:
    """What is added to the rigid model.

    Attributes:
        gravity_shift_base: (3,) m/s² added to gravity in the base frame: a small tilt of the base.
        load: (6, 3) wrench per m/s² of gravity in the sensor frame: gain errors, cross-talk and a
            small mounting rotation.
        offset: (6,) added to the bias.
    """

    gravity_shift_base: Floats = field(default_factory=lambda: np.zeros(3))
    load: Floats = field(default_factory=lambda: np.zeros((6, 3)))
    offset: Floats = field(default_factory=lambda: np.zeros(6))

    def __post_init__(self) -> None:
        _freeze(self, gravity_shift_base=(3,), load=(6, 3), offset=(6,))


@dataclass(frozen=True, eq=False)
class Precompensated:
    """The payload that the sensor subtracts by itself, and the whole tool's centre of mass.

    The latter is kept because a difference of no mass can still have a first moment.
    """

    mass_kg: float
    com_sensor_m: Floats
    total_com_m: Floats

    def __post_init__(self) -> None:
        _freeze(self, mass_kg=(), com_sensor_m=(3,), total_com_m=(3,))
