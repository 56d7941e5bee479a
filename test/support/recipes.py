"""Three ways to calibrate on the embedded cell: two that are in common use, and ours."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from auto_calibrate.planner import TourOptions
from auto_calibrate.planner.bounded_ik import BoundedIK
from auto_calibrate.planner.ordering import Ordering
from auto_calibrate.planner.placing import place_poses, place_reference
from auto_calibrate.planner.state_graph import StateGraph
from auto_calibrate.poses import Pose
from auto_calibrate.routine import Job, Motion, run
from auto_calibrate.sim import build_cell, settings_for
from ft_payload_estimator import FitOptions, Samples, fit
from ft_payload_estimator.model import roll_pitch_deg

TILT_DEG = 60.0


@dataclass(frozen=True)
class Score:
    """Seconds of robot time, and the RMS error per axis that the calibration leaves."""

    moving_s: float
    settling_s: float
    sampling_s: float
    force_N: float
    torque_Nm: float

    @property
    def time_s(self):
        return self.moving_s + self.settling_s + self.sampling_s


def ours(scenario, seed, changes=None, pose_set=None):
    """The real routine. A run that is not accepted leaves an infinite error."""
    simulation = build_cell(scenario, seed)
    result = run(simulation.cell, settings_for(scenario, changes), Job(pose_set=pose_set))
    errors = np.inf, np.inf
    if result.calibration and result.calibration.accepted:
        errors = simulation.truth.error(result.calibration, TILT_DEG)
    return Score(*(result.times_s.get(p, 0.0) for p in ("moving", "settling", "sampling")), *errors)


def force_torque_tools(scenario, seed):
    """30 random poses, a fixed 4 s wait, 100 samples at 650 Hz, and the rigid fit."""
    return _fixed_recipe(build_cell(scenario, seed), _random_poses(seed), 4.0, 100 / 650)


def manual(scenario, seed):
    """The reference and a ring of six, a 2 s wait, 2000 samples, and the rigid fit."""
    simulation = build_cell(scenario, seed)
    return _fixed_recipe(simulation, _ring(), 2.0, 2000 / simulation.world.sensor.rate_hz)


@cache
def _random_poses(seed):
    random = np.random.default_rng([seed, 30])
    tilt = np.arccos(random.uniform(np.cos(np.radians(TILT_DEG)), 1.0, 30))
    return _joints(np.maximum(tilt, 0.02), random.uniform(0, 2 * np.pi, 30))[1:]


@cache
def _ring():
    return _joints(np.full(6, np.radians(TILT_DEG)), np.radians(np.arange(0, 360, 60)))


def _joints(tilt, azimuth):
    """The reference, then the poses in order. Each has the yaw that makes the tour quickest."""
    unit = np.column_stack(
        [np.sin(tilt) * np.cos(azimuth), np.sin(tilt) * np.sin(azimuth), np.cos(tilt)]
    )
    poses = list(map(Pose, *roll_pitch_deg(unit)))
    cell = build_cell().cell
    arm = cell.arm
    graph = StateGraph(
        BoundedIK(TourOptions(), arm.chain, arm.joints().value, cell.gravity_base), arm.is_free
    )
    home = place_reference(graph, None)
    states = [graph.states(pose)[0] for pose in place_poses(graph, poses, home)]
    tour = Ordering(graph, arm.travel_time).quickest_states(np.array([home, *states, home]))
    return graph.joints[tour[:-1]]


def _fixed_recipe(simulation, stops, wait_s, sample_s):
    cell = simulation.cell
    start, means, orientations = cell.arm.joints().value, [], []
    here, moving_s = start, 0.0
    for joints in stops:
        moving_s += _move(cell, here, joints)
        here = joints
        cell.clock.sleep(wait_s)
        cell.wrench.drain()
        readings = []
        for part_s in np.diff([*np.arange(0.0, sample_s), sample_s]):
            cell.clock.sleep(part_s)
            readings.append(cell.wrench.drain().wrench)
        means.append(np.vstack(readings).mean(axis=0))
        orientations.append(cell.orientation.latest().value)
    moving_s += _move(cell, here, start)
    calibration = fit(Samples(np.array(means), np.array(orientations)), FitOptions(model="rigid"))
    errors = simulation.truth.error(calibration, TILT_DEG)
    return Score(moving_s, wait_s * len(stops), sample_s * len(stops), *errors)


def _move(cell, start, goal):
    if np.allclose(start, goal):
        return 0.0
    trajectory = cell.arm.plan(start, goal)
    cell.arm.start(trajectory)
    cell.clock.sleep(trajectory.duration_s + 1e-9)
    assert cell.arm.status().motion is Motion.DONE
    return trajectory.duration_s
