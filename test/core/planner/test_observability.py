"""What the default tour lets a fit see, beyond mass and centre of mass."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.planner import TourOptions, plan_tour
from auto_calibrate.sim import build_cell
from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import fit
from support.mistakes import MISTAKES
from support.pose_runs import DOWN, record

CONVENTIONS = [
    "inverted_orientation",
    "quaternion_order",
    "mounting_rotation",
    "base_tilt",
    "mirrored_axis",
    "wrench_in_base_frame",
]


@pytest.fixture(scope="module")
def turns():
    arm = build_cell().cell.arm
    start = arm.joints().value
    tour = plan_tour(TourOptions(), None, arm.chain, start, DOWN, arm.is_free, arm.travel_time)
    joints = np.array([waypoint.joints for waypoint in tour.remaining])
    return Rotation.from_matrix(arm.chain.base_T_sensor(joints)[:, :3, :3])


@pytest.mark.parametrize("code", CONVENTIONS)
def test_a_mistake_in_the_set_up_is_named(turns, code):
    random = np.random.default_rng(0)
    samples = MISTAKES[code](record(random, turns, Payload()), random)
    assert code in [finding.code for finding in fit(samples).findings if finding.blocking]


def test_a_small_base_tilt_is_compensated_at_any_yaw(turns):
    run = record(np.random.default_rng(0), turns, Payload())
    stated = Rotation.from_euler("x", 2.0, degrees=True).apply(DOWN)  # worth 0.4 N
    options = replace(run.options, gravity_base=tuple(stated.tolist()))
    assert run.error(fit(run.samples, options))[0] < 0.08
