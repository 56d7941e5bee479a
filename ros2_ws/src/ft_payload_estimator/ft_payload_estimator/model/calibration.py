"""The result of a fit, and what it does to a wrench."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.model.affine import Affine
from ft_payload_estimator.model.conventions import Conventions
from ft_payload_estimator.model.dynamics import INERTIA_ENTRIES, inertial_load
from ft_payload_estimator.model.findings import Finding
from ft_payload_estimator.model.records import Corrections, Precompensated, Provenance, Values
from ft_payload_estimator.model.rigid import clearly_negative, rigid_load
from ft_payload_estimator.model.samples import Samples
from ft_payload_estimator.model.schema import read_fields, write_fields

_BLOCK_ROWS = 8192  # intermediate arrays of this many rows stay in the cache


@dataclass(frozen=True, eq=False)
class Calibration(Values):
    """A tool and a sensor's bias: the best rigid description of the data after ``conventions``.

    Attributes:
        diagnostics: Plain values: ``rank``, ``required_rank``, ``condition_number``,
            ``force_rmse_N``, ``torque_rmse_Nm``, and from our fit ``model``, ``poses`` and
            ``left_out`` (pose numbers). The RMSE is that of the whole model.
        ci95: Half-widths of the 95% intervals of the four values. For a compensated sensor, that
            of the centre of mass is for `total_com_m`.
        corrections: What the data supports beyond the rigid model.
        held_out: Plain values: ``force_rmse_N`` and ``torque_rmse_Nm`` (RMS per axis) at ``poses``
            poses that the fit had not seen, and the ``method``.
        precompensated: For a sensor that already subtracts a payload. The mass and the centre of
            mass are then those of the difference.
        bias_valid: False after a tare or a rollback, until the bias is measured again.
        extra: Keys of a loaded file that this version does not know.
        push_test: Plain values of the push test that confirmed sign and axes. Empty if none did.
        partial_inertia_kgm2: Where a motion showed only some entries of the inertia tensor: each
            by name, with its ``value`` and ``ci95``.
        sensor_origin_m: From a fit in motion: the point about which the sensor gives its torques,
            from the position that was logged, along the sensor's axes.
    """

    diagnostics: Mapping[str, Any] = field(default_factory=dict)
    ci95: Values | None = None
    conventions: Conventions = field(default_factory=Conventions)
    corrections: Corrections | None = None
    findings: tuple[Finding, ...] = ()
    held_out: Mapping[str, Any] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    precompensated: Precompensated | None = None
    bias_valid: bool = True
    extra: Mapping[str, Any] = field(default_factory=dict)
    push_test: Mapping[str, Any] = field(default_factory=dict)
    partial_inertia_kgm2: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    sensor_origin_m: Floats | None = None

    OPTIONAL: ClassVar = Values.OPTIONAL | {"sensor_origin_m": (3,)}

    @property
    def accepted(self) -> bool:
        """Is it fit for use: of full rank, not of negative mass, and with no blocking finding?"""
        return (
            self.diagnostics.get("rank", 10) >= 10
            and not clearly_negative(self.total_mass_kg, self.ci95.mass_kg if self.ci95 else 0.0)
            and not any(finding.blocking for finding in self.findings)
        )

    @property
    def is_dynamic(self) -> bool:
        """Does it hold anything that only motion shows?"""
        measured = (getattr(self, name) is not None for name in self.OPTIONAL)
        return any(measured) or bool(self.partial_inertia_kgm2)

    @property
    def total_mass_kg(self) -> float:
        """The whole tool's mass, including what a compensated sensor already subtracts."""
        return self.mass_kg + (self.precompensated.mass_kg if self.precompensated else 0.0)

    @property
    def total_com_m(self) -> Floats:
        """The whole tool's centre of mass in the sensor frame."""
        return self.precompensated.total_com_m if self.precompensated else self.com_sensor_m

    def affine(self) -> Affine:
        """Conventions, values and corrections as constant matrices."""
        return self._affine

    @cached_property
    def _affine(self) -> Affine:
        plain, more = Affine.of(self.conventions), self.corrections or Corrections()
        return replace(
            plain,
            gravity_base=plain.gravity_base + more.gravity_shift_base,
            load=rigid_load(self.mass_kg, self.mass_kg * self.com_sensor_m) + more.load,
            bias=np.concatenate([self.force_bias_N, self.torque_bias_Nm]) + more.offset,
        )

    def inertial_load(self) -> Floats:
        """(6, 12) the wrench for each of the `motion_terms`, in N and N·m.

        Entries of the inertia that were not measured count as zero. A compensated sensor is taken
        to subtract its set payload's weight only, so the whole tool's inertia acts on it.
        """
        load, centre, inertia = self._affine.load, self.total_com_m, self.inertia_com_kgm2
        if preset := self.precompensated:
            moment = preset.mass_kg * preset.com_sensor_m
            load = load + rigid_load(preset.mass_kg, moment) / self.conventions.wrench_gain
        if inertia is None:
            known = self.partial_inertia_kgm2
            inertia = np.array([known[k]["value"] if k in known else 0.0 for k in INERTIA_ENTRIES])
        if self.sensor_origin_m is not None:
            centre = centre + self.sensor_origin_m
        return inertial_load(load, centre, inertia)

    def compensate(self, wrench: ArrayLike, orientation: ArrayLike) -> Floats:
        """The external wrench along the sensor's axes, in N and N·m.

        Args:
            wrench: (n, 6) or (6,) raw readings. A NaN stays in its own row.
            orientation: (n, 4) ``xyzw`` quaternions of any length, (n, 3) gravity vectors, or one
                of either for all rows.

        Raises:
            InputError: A shape is wrong, or an orientation is zero or not finite.
        """
        raw, orientations = _rows("wrench", wrench, (6,)), _orientations(orientation)
        if raw.ndim == 1 or orientations.ndim == 1:
            return self._affine.external(raw, orientations)
        if len(raw) != len(orientations):
            raise InputError(f"there are {len(raw)} wrenches but {len(orientations)} orientations")
        external = np.empty(raw.shape)
        for start in range(0, len(raw), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            external[rows] = self._affine.external(raw[rows], orientations[rows])
        return external

    def predict(self, orientation: ArrayLike) -> Floats:
        """The raw reading, (n, 6) or (6,), when nothing touches the tool."""
        return self._affine.raw(_orientations(orientation))

    def rebiased(self, samples: Samples) -> "Calibration":
        """The same tool, with the bias that ``samples`` (at rest, out of contact) show."""
        if not len(samples):
            raise InputError("there are no samples to take a bias from")
        change = self.compensate(samples.wrench, samples.orientation).mean(axis=0)
        return replace(
            self,
            force_bias_N=self.force_bias_N + change[:3],
            torque_bias_Nm=self.torque_bias_Nm + change[3:],
            bias_valid=True,
        )

    def to_mapping(self) -> dict[str, Any]:
        """The plain values of a calibration file, in its order."""
        return write_fields({f.name: getattr(self, f.name) for f in fields(self)})

    @classmethod
    def from_mapping(cls, values: object, where: str = "") -> "Calibration":
        """The inverse of `to_mapping`. Only the four values are required.

        Raises:
            InputError: Its ``where`` is ``where``, then the dotted key, joined by ": ".
        """
        with within(where):
            return cls(**read_fields(values))


def stated_error(calibration: Calibration) -> Floats:
    """(N, N·m) RMS per axis: on what the fit had not seen, or else on what it had, or else 0."""
    figures = {**calibration.diagnostics, **calibration.held_out}
    return np.array([figures.get(key) or 0.0 for key in ("force_rmse_N", "torque_rmse_Nm")])


def _rows(name: str, value: ArrayLike, widths: tuple[int, ...]) -> Floats:
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only") from None
    if array.ndim not in (1, 2) or array.shape[-1] not in widths:
        wanted = " or ".join(map(str, widths))
        raise InputError(f"{name} must have rows of {wanted} numbers, not the shape {array.shape}")
    return array


def _orientations(value: ArrayLike) -> Floats:
    array = _rows("orientation", value, (4, 3))
    squares = np.einsum("...i,...i", array, array)
    usable = (squares > 1e-12) & (squares < np.inf)
    if not usable.all():
        raise InputError(f"orientation {int(np.argmin(usable))} is zero, NaN or infinite")
    return array
