"""How far the arm keeps from the world, and what it does where the user has put it closer."""

from auto_calibrate.routine.protocols import Arm
from auto_calibrate.routine.stops import RunError
from auto_calibrate.routine.trajectory import Trajectory
from ft_payload_estimator import Finding
from ft_payload_estimator.arrays import Floats

CHECK_STEP_RAD, SWEEP_STEP_RAD = 0.05, 0.01
# A planner has checked a path at other points than we do, so ours may be a little closer.
RECHECK_SHARE = 0.9


class Clearance:
    """Measures distances to the world in a few steps, which takes only a collision check.

    Attributes:
        levels_m: The wanted clearance, and those to fall back on, down to 0.
    """

    def __init__(self, arm: Arm, wanted_m: float) -> None:
        self._arm = arm
        self.levels_m = (wanted_m, wanted_m / 2, wanted_m / 4, 0.0) if wanted_m else (0.0,)
        self._too_close: dict[str, None] = {}

    def of(self, joints: Floats, place: str = "", share: float = 1.0) -> float | None:
        """The greatest level that all of (n, dof) keep, or None for a collision.

        A ``place`` that is closer than wanted is named in `findings`.
        """
        kept = (m for m in self.levels_m if self._arm.is_free(joints, share * m).all())
        level_m = next(kept, None)
        if place and level_m is not None and level_m < self.levels_m[0]:
            self.warn(place)
        return level_m

    def along(self, trajectory: Trajectory, place: str = "") -> float | None:
        """Likewise for a path."""
        if not trajectory.moves:
            return self.levels_m[0]
        step_rad = CHECK_STEP_RAD if trajectory.accelerations is None else SWEEP_STEP_RAD
        return self.of(trajectory.path(step_rad), place, RECHECK_SHARE)

    def require_free(self, trajectory: Trajectory, label: str, place: str = "") -> None:
        """Raise RunError if the path to ``label`` collides with the scene as it is now."""
        if self.along(trajectory, place) is None:
            message = f"The path to {label} is no longer free in the planning scene."
            advice = "Remove the obstacle, or make a new supervised run."
            raise RunError(Finding("route_blocked", message, advice))

    def warn(self, place: str) -> None:
        self._too_close[place] = None

    def findings(self) -> list[Finding]:
        if not self._too_close:
            return []
        message = (
            f"The arm or the tool comes closer to the world than clearance_m "
            f"({1e3 * self.levels_m[0]:g} mm) at {', '.join(self._too_close)}."
        )
        advice = "The moves there keep less. Watch them, or make more room."
        return [Finding("low_clearance", message, advice)]
