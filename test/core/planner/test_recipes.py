"""The benchmark's recipes get a fair run, and ours beats them on one cell."""

import pytest

from auto_calibrate.sim.scenario import Scenario, SensorSpec
from support.recipes import force_torque_tools, manual, ours


@pytest.mark.parametrize(("recipe", "resting_s"), [(force_torque_tools, 124.6), (manual, 42.0)])
def test_a_recipe_is_right_on_an_ideal_sensor(recipe, resting_s):
    score = recipe(Scenario(sensor=SensorSpec("ideal")), 0)
    assert score.force_N < 0.002
    assert score.torque_Nm < 5e-5
    assert score.time_s - score.moving_s == pytest.approx(resting_s, abs=0.1)


def test_ours_is_quicker_and_better():
    theirs, mine = force_torque_tools(Scenario(), 0), ours(Scenario(), 0)
    assert mine.time_s < 0.25 * theirs.time_s
    assert mine.force_N < 0.6 * theirs.force_N
    assert mine.torque_Nm < theirs.torque_Nm
