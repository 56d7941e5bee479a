"""What happens to some poses of a run is named."""

import numpy as np
import pytest

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator import FitOptions, fit
from support.flaw_causes import judged
from support.mistakes import codes, simple
from support.pose_runs import REALISTIC, scattered, tour, typical_run


def test_spoiled_poses_are_named_and_left_out_even_under_a_wrong_sign():
    run = simple(count=16)
    wrench = run.samples.wrench.copy()
    wrench[[3, 9]] += [[4.0, 0, 1.0, 0, 0.3, 0], [0, -3.0, 2.0, 0.2, 0, 0]]
    calibration = fit(run.changed(wrench=-wrench), FitOptions(reaction_sign=True))
    assert calibration.accepted
    assert calibration.diagnostics["left_out"] == [4, 10]
    assert "Poses 4 and 10" in fit(run.changed(wrench=-wrench)).findings[-1].message
    assert calibration.mass_kg == pytest.approx(fit(run.samples).mass_kg, rel=0.01)


@pytest.mark.parametrize("first_after", [1, 13])
@pytest.mark.parametrize("poses", [tour, scattered])
def test_a_tare_next_to_either_end_is_no_mere_outlier(poses, first_after):
    run = simple(poses)
    wrench = run.samples.wrench.copy()
    wrench[first_after:] -= wrench[first_after - 1]
    calibration = fit(run.changed(wrench=wrench))
    assert not calibration.accepted
    assert codes(calibration)[0] == "bias_step"


def test_a_touch_at_the_last_of_a_list_of_poses_is_an_outlier():
    run = simple(scattered)
    wrench = run.samples.wrench + np.outer(np.arange(14) == 13, [3.0, 2.0, 0, 0, 0.2, 0])
    calibration = fit(run.changed(wrench=wrench))
    assert calibration.accepted
    assert calibration.diagnostics["left_out"] == [14]


def test_a_steady_sideways_cable_is_no_base_tilt():
    run = simple()
    force = run.turns.apply([1.5, 0.0, 0.0], inverse=True)
    pull = np.hstack([force, np.cross([0.04, 0.0, 0.02], force)])
    calibration = fit(run.changed(wrench=run.samples.wrench + pull))
    assert codes(calibration) == ["cable_drag"]
    off = np.abs(calibration.com_sensor_m - run.tool.com_sensor_m)
    assert (off < calibration.ci95.com_sensor_m).all()


@pytest.mark.parametrize("channel", range(3))
def test_a_large_step_in_one_channel_is_not_taken_for_its_noise(channel):
    run = simple(count=12)
    step = 9.0 * np.outer(np.arange(12) > 5, np.eye(6)[channel])
    calibration = fit(run.changed(wrench=run.samples.wrench + step, validation=None))
    assert (calibration.accepted, codes(calibration)[0]) == (False, "bias_step")


def test_a_part_lost_before_the_last_pose_of_a_run_is_no_mere_outlier():
    run = simple(scattered)
    lost = np.r_[run.turns[13].apply([0.0, 0.0, 2.0], inverse=True), np.zeros(3)]
    wrench = run.samples.wrench + np.outer(np.arange(14) == 13, lost)
    calibration = fit(run.changed(wrench=wrench, validation=np.arange(14) == 5))
    assert (calibration.accepted, codes(calibration)[0]) == (False, "bias_step")


@pytest.mark.parametrize("preset", REALISTIC)
def test_a_balanced_part_lost_on_the_way_home_is_not_taken_for_noise_in_fz(preset):
    for seed in range(6):
        run = typical_run(seed, preset, Payload(0.7, [0.0, 0.0, 0.06]))
        run.samples.wrench[-1, 2] -= 2.0
        calibration = fit(run.samples)
        assert (calibration.accepted, codes(calibration)[0]) == (False, "bias_step"), seed


@pytest.mark.parametrize("flaw", ["warm_up", "stiff_cable", "loose_part", "weak_channel"])
@pytest.mark.parametrize("seed", [2, 3])
def test_a_strong_flaw_gets_its_own_cause_and_no_other(flaw, seed):
    _, named, fault = judged(flaw, seed)
    assert (named, fault) == (True, "")
