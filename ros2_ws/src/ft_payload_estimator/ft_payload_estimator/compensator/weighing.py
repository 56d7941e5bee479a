"""One weighing of a workpiece: the readings that follow the request, and its outcome."""

from collections.abc import Sequence

import numpy as np

from ft_payload_estimator.compensator.options import CompensatorOptions
from ft_payload_estimator.compensator.rest import MAX_ROTATION_DEG
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.estimation import FEWEST_READINGS, Workpiece, weigh_workpiece
from ft_payload_estimator.model import Calibration, rotated_terms
from ft_payload_estimator.signals import rotation_deg

_AT_REST = (0.0,) * 12


class Weighing:
    """It has ended once it has a ``result`` or a ``refusal``, which says why there is none."""

    def __init__(self, options: CompensatorOptions) -> None:
        self.result: Workpiece | None = None
        self.refusal = ""
        self._options, self._knows_motion = options, True
        self._rows: list[tuple[float, ...]] = []

    @property
    def has_enough(self) -> bool:
        rows = self._rows
        return len(rows) >= FEWEST_READINGS and rows[-1][0] - rows[0][0] >= self._options.weigh_s

    def add(
        self,
        arrival: float,
        wrench: Sequence[float],
        quaternion: Sequence[float],
        terms: Sequence[float] | None,
    ) -> None:
        """A raw reading, with the orientation and the motion of the sensor's frame."""
        self._rows.append((arrival, *wrench, *quaternion, *(terms or _AT_REST)))
        self._knows_motion &= terms is not None

    def weigh(self, tool: Calibration) -> Workpiece:
        """All that hangs on the sensor besides ``tool``. Raises PayloadError."""
        _, raw, quaternions, terms = np.split(np.array(self._rows), [1, 7, 11], axis=1)
        affine, options = tool.affine(), self._options
        external = affine.external(raw, quaternions)
        if self._knows_motion:
            terms = rotated_terms(terms, affine.frame_R_sensor.T)
            external -= terms @ tool.inertial_load().T
        elif rotation_deg(quaternions, quaternions[-1]).max() > MAX_ROTATION_DEG:
            raise PayloadError("the arm moves, and that needs the joint states: see `motion`")
        limits = np.array([options.rest_force_N, options.rest_torque_Nm])
        gravity = affine.gravity(quaternions)
        return weigh_workpiece(tool, external, gravity, terms, options.bias_tolerance_N, limits)
