"""The sections of a calibration."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, TypedDict

import numpy as np

from ft_payload_estimator.arrays import Floats, finite


class Arrays:
    """A record of read-only arrays, whose ``SHAPES`` are checked. ``OPTIONAL`` ones may be None."""

    SHAPES: ClassVar[dict[str, tuple[int, ...]]]
    OPTIONAL: ClassVar[dict[str, tuple[int, ...]]] = {}

    def __post_init__(self) -> None:
        given = {k: shape for k, shape in self.OPTIONAL.items() if getattr(self, k) is not None}
        for name, shape in (self.SHAPES | given).items():
            array = finite(name, getattr(self, name), *shape).copy()
            array.flags.writeable = False
            object.__setattr__(self, name, array if shape else float(array))


@dataclass(frozen=True, eq=False)
class Values(Arrays):
    """The rigid model's ten numbers, or the half-widths of their intervals.

    Attributes:
        inertia_com_kgm2: If it was measured, the tensor's entries ixx, iyy, izz, ixy, ixz and iyz,
            about the centre of mass and along the sensor's axes. It is always the whole tool's.
        wrench_delay_s: If it was measured: a wrench stamped t acted at t − delay.
    """

    mass_kg: float
    com_sensor_m: Floats
    force_bias_N: Floats
    torque_bias_Nm: Floats
    inertia_com_kgm2: Floats | None = field(default=None, kw_only=True)
    wrench_delay_s: float | None = field(default=None, kw_only=True)

    OPTIONAL: ClassVar = {"inertia_com_kgm2": (6,), "wrench_delay_s": ()}
    SHAPES: ClassVar = {
        "mass_kg": (),
        "com_sensor_m": (3,),
        "force_bias_N": (3,),
        "torque_bias_Nm": (3,),
    }


@dataclass(frozen=True, eq=False)
class Corrections(Arrays):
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

    SHAPES: ClassVar = {"gravity_shift_base": (3,), "load": (6, 3), "offset": (6,)}


@dataclass(frozen=True, eq=False)
class Precompensated(Arrays):
    """The payload that the sensor subtracts by itself, and the whole tool's centre of mass.

    The latter is kept because a difference of no mass can still have a first moment.
    """

    mass_kg: float
    com_sensor_m: Floats
    total_com_m: Floats

    SHAPES: ClassVar = {"mass_kg": (), "com_sensor_m": (3,), "total_com_m": (3,)}


class Provenance(TypedDict, total=False):
    """Where a calibration comes from. A loaded file's other keys are kept, and none is checked."""

    # From the fit
    time: str  # ISO 8601, UTC
    version: str  # the release that made it
    gravity_base: list[float]  # m/s²
    gain_tolerance: float
    wrench_gain_tolerance: float  # how well conventions.wrench_gain is known, if it was measured
    known_weight_kg: float  # the weight that measured it
    samples: str  # the name of the sample file
    # From the cell
    base_frame: str
    sensor_frame: str
    flange_frame: str
    flange_T_sensor: list[list[float]]  # 4 × 4, m
    flange_T_sensor_spread_m: float
    sensor_frame_on_tf: bool  # if false, only flange_frame and flange_T_sensor place it
    wrench_topic: str
    wrench_frame_id: str  # the messages' frame, where it is not sensor_frame
    group: str  # the MoveIt planning group
    simulated: bool
    # From the recalibration service
    tool: str
    history: dict[str, Any]  # the runs that it stems from
