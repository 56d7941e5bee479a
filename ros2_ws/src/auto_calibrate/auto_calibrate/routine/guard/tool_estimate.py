"""What the guard knows of the tool, and how sure it is: before the run, and from its poses."""

from dataclasses import dataclass

import numpy as np

from auto_calibrate.routine.settings import GuardOptions
from ft_payload_estimator import Calibration, FitOptions
from ft_payload_estimator.arrays import Floats

# Shares of the tool's weight by which a prediction may be wrong, for each radian of tilt.
CALIBRATED_ERROR = 0.1  # axis gains that a rigid calibration leaves out
UNVISITED_ERROR = 0.2  # a mass weighed on an axis that reads 10% high, on one that reads 10% low
VISITED_ERROR = 0.03  # hysteresis, sag and kinematic error, which no linear fit removes
POSE_ERROR = np.array([0.5, 0.03])  # N and N·m: the most that two poses' means scatter
DRIFT_N_PER_S = 1.0 / 60
LATENCY_S = 0.1  # the orientation may trail the wrench by this much
LONGEST_LEVER_M = 0.3
SHORTEST_LEVER_M = 0.1
LEVERS = np.array([1.0, LONGEST_LEVER_M])  # from N to N and N·m
TYPICAL_BIAS_N = 10.0
ZEROED_N = 3.0


@dataclass(frozen=True, eq=False)
class ToolEstimate:
    """A change Δu of unit gravity in the sensor frame changes the wrench by ``load`` · Δu.

    Attributes:
        load: (6, 3) N and N·m.
        doubt: (2, 3, 3) matrices D: the force and the torque are off by at most √(Δuᵀ D Δu).
        weight: (2,) bounds on the whole tool's weight, N, and on the moment of that weight, N·m.
    """

    load: Floats
    doubt: Floats
    weight: Floats

    @classmethod
    def isotropic(cls, load: Floats, doubt_N: float, weight_N: float) -> "ToolEstimate":
        """As unsure in one direction as in another, with the longest lever."""
        return cls(load, np.multiply.outer((doubt_N * LEVERS) ** 2, np.eye(3)), weight_N * LEVERS)

    def allowance(self, tilts: Floats, seconds: Floats | float, motion_N: Floats | float) -> Floats:
        """(n, 2) N and N·m that may stay unexplained over (n, 3) changes Δu in ``seconds``."""
        doubt = np.sqrt(np.einsum("ni,kij,nj->nk", tilts, self.doubt, tilts))
        return np.asarray(doubt + np.multiply.outer(DRIFT_N_PER_S * seconds + motion_N, LEVERS))

    def motion_N(self, accelerations: Floats, lag_rad: float) -> float:
        """The inertial force of an `Excitation`, and the error of an orientation that trails."""
        return float(max(accelerations.dot(self.weight).tolist()) + self.weight.item(0) * lag_rad)


def before_the_run(
    previous: Calibration | None, offset_N: float, options: GuardOptions, fit: FitOptions
) -> ToolEstimate:
    """The last calibration, or else any tool up to the heaviest.

    Args:
        offset_N: How far the first reading lies from the calibration's, or from zero without one.
            That may be a bias, or the weight of a tool that we do not know.
    """
    g = fit.gravity
    heaviest_N = max(options.max_tool_mass_kg, fit.preset_mass_kg) * g
    if previous is None:
        if offset_N > heaviest_N + TYPICAL_BIAS_N:
            return unknown_tool(offset_N)
        return ToolEstimate.isotropic(np.zeros((6, 3)), heaviest_N, heaviest_N)
    # A sensor that compensates shows only a difference, but errs and shakes with the whole tool.
    known_N = max(abs(previous.total_mass_kg), fit.preset_mass_kg) * g
    unknown_N = min(offset_N, max(heaviest_N, known_N))
    # An unstated preset may have changed by anything, and the robot then zeroes its sensor.
    doubt_N = heaviest_N if fit.preset_is_unknown else g * _preset_change_kg(previous, fit)
    return ToolEstimate.isotropic(
        previous.affine().load * previous.conventions.gravity,
        CALIBRATED_ERROR * known_N + unknown_N + doubt_N,
        known_N + unknown_N + (heaviest_N if fit.preset_is_unknown else 0.0),
    )


def unknown_tool(seen_N: float) -> ToolEstimate:
    """Any tool up to one that can show a weight of ``seen_N``."""
    heaviest_N = (1 + UNVISITED_ERROR) * seen_N + TYPICAL_BIAS_N
    return ToolEstimate.isotropic(np.zeros((6, 3)), heaviest_N, heaviest_N)


def may_hide_weight(offset_N: float, options: GuardOptions, fit: FitOptions) -> bool:
    """Was the sensor zeroed, under a tool of whose mass the user has said nothing?"""
    unstated = options.max_tool_mass_kg == GuardOptions().max_tool_mass_kg
    return offset_N < ZEROED_N and unstated and not fit.preset_mass_kg


def _preset_change_kg(previous: Calibration, fit: FitOptions) -> float:
    """The mass that covers the change of the preset, at the longest lever.

    It counts as doubt and not as a known load, since the robot may have had the new preset before
    it was stated.
    """
    old = previous.precompensated
    old_kg, old_com_m = (old.mass_kg, old.com_sensor_m) if old else (0.0, np.zeros(3))
    moment_kgm = fit.preset_mass_kg * np.array(fit.preset_com_m) - old_kg * old_com_m
    return max(
        abs(fit.preset_mass_kg - old_kg), float(np.linalg.norm(moment_kgm)) / LONGEST_LEVER_M
    )


def from_poses(
    t: Floats, directions: Floats, wrench: Floats, options: GuardOptions, fit: FitOptions
) -> tuple[ToolEstimate, ToolEstimate]:
    """Fit the changes between two or more successive poses, which have no bias in them.

    Returns:
        A rigid tool of weight W = Σ Δu · Δf / Σ |Δu|², with each change weighted by 1 / e² for its
        error e. And the Bayesian linear regression of the whole load about that tool,
        D = (I / d² + Σ Δu Δuᵀ / e²)⁻¹ for the rigid tool's doubt d, which is sharp in the
        directions that the poses have visited.
    """
    tilts, changes = np.diff(directions, axis=0), np.diff(wrench, axis=0)
    errors = np.outer(1 + DRIFT_N_PER_S * np.diff(t) / POSE_ERROR[0], POSE_ERROR)
    x, y = tilts / errors[:, :1], changes[:, :3] / errors[:, :1]
    information = (x**2).sum() + options.max_force_N**-2
    interval_N = information**-0.5
    # |Δf| / |Δu| is the weight also if an axis is mirrored or the sensor is rotated.
    seen_N = np.sqrt((y**2).sum() / information)
    heaviest_N = options.max_tool_mass_kg * fit.gravity
    preset_N = heaviest_N if fit.preset_is_unknown else fit.preset_mass_kg * fit.gravity
    rigid_N = (x * y).sum() / information
    total_N = max(seen_N, preset_N + rigid_N)

    load = np.vstack([rigid_N * np.eye(3), np.zeros((3, 3))])
    widest_Nm = (max(total_N, heaviest_N) + interval_N) * LONGEST_LEVER_M
    doubts = np.array([UNVISITED_ERROR * total_N + interval_N, widest_Nm])
    refined, doubt = load.copy(), np.empty((2, 3, 3))
    for k, rows in enumerate((slice(0, 3), slice(3, 6))):
        x, y = tilts / errors[:, [k]], (changes - tilts @ load.T)[:, rows] / errors[:, [k]]
        covariance = np.linalg.inv(np.eye(3) / doubts[k] ** 2 + x.T @ x)
        correction = covariance @ x.T @ y
        refined[rows] += correction.T
        misfit = max(1.0, np.linalg.norm(y - x @ correction, axis=1).max())
        doubt[k] = misfit**2 * covariance

    # A preset that nobody has stated hides part of the mass, but none of its inertia.
    weight_N = max(total_N + interval_N, heaviest_N / 2)
    preset_Nm = preset_N * np.linalg.norm(fit.preset_com_m)
    moment_Nm = max(np.linalg.norm(refined[3:], 2) + preset_Nm, weight_N * SHORTEST_LEVER_M)
    weight = np.array([weight_N, moment_Nm])
    doubt += np.multiply.outer((VISITED_ERROR * np.array([total_N, moment_Nm])) ** 2, np.eye(3))
    return (
        ToolEstimate(load, np.multiply.outer(doubts**2, np.eye(3)), weight),
        ToolEstimate(refined, doubt, weight),
    )
