"""Teaching a pose set by jogging the embedded arm."""

import numpy as np
import pytest

from auto_calibrate.planner import Teacher, teach
from auto_calibrate.poses import load_pose_set
from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, settings_for
from auto_calibrate.sim.scenario import Scenario, SensorSpec
from ft_payload_estimator import InputError
from ft_payload_estimator.io import parse_yaml

WRISTS = [(0, 0, 0), (1.2, 0, 0), (0.5, 0.8, 0), (-0.6, 0.5, 0.3), (-0.4, -0.7, 0), (0.6, -0.6, 0)]
IDEAL = Scenario(sensor=SensorSpec("ideal"))


def taught(path, wrists, commands):
    cell = build_cell(IDEAL).cell
    jogs = iter(cell.arm.joints().value + np.pad(wrists, ((0, 0), (3, 0))))
    return teach(Teacher(cell.arm.chain, cell.gravity_base), lambda: next(jogs), commands, path)


def test_a_taught_set_calibrates_with_the_parameters_that_it_names(tmp_path, capsys):
    path = tmp_path / "mine.yaml"
    assert taught(path, [*WRISTS, (0.2, 0.2, 0)], ["\n"] * 6 + ["V\r\n", "q\n", "\n"]) == 0
    words = capsys.readouterr().out.splitlines()[-1].split()
    needs = parse_yaml("\n".join(w.replace(":=", ": ") for w in words if "max_" in w), "needs")
    assert needs == {"max_tilt_deg": 69.0}
    job = Job(pose_set=load_pose_set(path))
    assert (len(job.pose_set.poses), len(job.pose_set.validation)) == (6, 1)
    result = run(build_cell(IDEAL).cell, settings_for(IDEAL, needs), job)
    assert result.calibration.mass_kg == pytest.approx(1.2, rel=0.001)


def test_a_repeated_pose_is_not_kept_and_the_last_can_be_undone(tmp_path, capsys):
    path = tmp_path / "mine.yaml"
    wrists = [WRISTS[0], (0, 0, 1), *WRISTS[1:5]]
    assert taught(path, wrists, ["u", "", "", "", "u", "what", "", "", ""]) == 0
    assert "same direction as in pose 1" in capsys.readouterr().out
    moves = np.array([pose.joints for pose in load_pose_set(path).poses])[:, 3:]
    np.testing.assert_allclose(moves - moves[0], [WRISTS[0], *WRISTS[2:5]], atol=2e-5)


def test_too_few_poses_are_named_and_still_written(tmp_path):
    with pytest.raises(InputError, match=r"cannot calibrate.*two directions"):
        taught(tmp_path / "mine.yaml", WRISTS, ["", ""])
    assert (tmp_path / "mine.yaml").read_text().count("wrist_1_joint") == 2
