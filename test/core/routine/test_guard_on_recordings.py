from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.routine import GuardOptions, JointSamples, Readings
from auto_calibrate.routine.guard.contact_model import ContactModel
from auto_calibrate.routine.stops import Stopped
from ft_payload_estimator import FitOptions, fit, read_samples
from ft_payload_estimator.estimation import pose_means
from support.motion_recordings import gamma_motion, ticks


def first_stop(recordings, run, model):
    """When and why the default guard stops a recorded run, given the tool's calibration."""
    samples = read_samples(recordings / "gamma-24" / "samples.csv")
    previous = fit(samples, FitOptions(model=model)) if model else None
    contact_model = ContactModel(GuardOptions(), FitOptions(), previous)
    t, wrench, quaternions = gamma_motion(recordings, run)
    for rows in ticks(t):
        try:
            contact_model.check(t[rows], wrench[rows], quaternions[rows][-1])
        except Stopped as stopped:
            return t[rows][-1], stopped.stop.cause
    return None


@pytest.mark.parametrize("model", ["auto", "rigid", None])
@pytest.mark.parametrize("run", ["baseline", "vibrations"])
def test_free_motion_and_hammer_taps_pass(recordings, run, model):
    assert first_stop(recordings, run, model) is None


@pytest.mark.parametrize("model", ["auto", "rigid"])
def test_the_contact_stops_the_run_in_time(recordings, model):
    when, cause = first_stop(recordings, "vibrations-contact", model)
    assert cause == "contact"
    assert 0.7 < when <= 0.90


@pytest.mark.parametrize(
    "path",
    [
        "gamma-24/samples.csv",
        "axia80-7/samples.csv",
        "axia80-100-drift/samples.csv",
        "tiago-21/samples.csv",
        "yumi-32/samples_flange.csv",
    ],
)
def test_real_poses_are_no_contact_on_a_first_run_but_a_held_push_is(recordings, path):
    poses = pose_means(read_samples(recordings / path))

    def visit(push_N):
        contact_model = ContactModel(GuardOptions(), FitOptions())
        for i, (wrench, quaternion) in enumerate(zip(poses.wrench, poses.orientation, strict=True)):
            push = np.array([[push_N * (i >= 5), 0, 0, 0, 0, 0]])
            contact_model.learn(3.0 * i, wrench + push, quaternion)

    visit(0.0)
    with pytest.raises(Stopped, match="more than the tool can explain"):
        visit(10.0)


def first_stop_in_motion(samples, push_N):
    """On a first run, with the sensor's position and rotation vector in the place of joints."""
    t, rotations = samples.t, Rotation.from_quat(samples.orientation)
    states = np.hstack([samples.position, (rotations[0].inv() * rotations).as_rotvec()])

    def base_T_sensor(joints):
        poses = np.tile(np.eye(4), (len(joints), 1, 1))
        poses[:, :3, :3] = (rotations[0] * Rotation.from_rotvec(joints[:, 3:])).as_matrix()
        poses[:, :3, 3] = joints[:, :3]
        return poses

    def joint_samples(since):
        known = slice(t.searchsorted(since), rows.stop)
        return JointSamples(t[known], states[known], np.nan * states[known])

    chain = SimpleNamespace(base_T_sensor=base_T_sensor)
    arm = SimpleNamespace(chain=chain, joint_samples=joint_samples)
    contact_model = ContactModel(GuardOptions(), FitOptions(), arm=arm)
    contact_model.expect(SimpleNamespace(accelerations=np.zeros((1, 2)), brisk=True))
    wrench = samples.wrench + np.outer(t > 8.0, [push_N, 0, 0, 0, 0, 0])
    for rows in ticks(t[t < 12.0]):
        try:
            contact_model.check_motion(Readings(t[rows], t[rows], wrench[rows]))
        except Stopped:
            return t[rows][-1]
    return None


@pytest.mark.parametrize("log", "ab")
def test_a_real_arms_motion_is_no_contact_but_a_push_of_8_N_in_it_is(recordings, log):
    samples = read_samples(recordings / "panda-motion" / f"samples_{log}.csv")
    assert first_stop_in_motion(samples, 0.0) is None
    assert 8.0 < first_stop_in_motion(samples, 8.0) < 8.25
