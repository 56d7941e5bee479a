"""A result that no tool can have, or that is only a difference, is named."""

import pytest

from auto_calibrate.sim.scenario import Payload
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import FitOptions, InputError, fit
from support.mistakes import codes, simple
from support.pose_runs import DOWN


def compensated_for(preset_kg):
    run = simple(preset="ideal")
    preset = resting_load(Payload(preset_kg, (0, 0, 0.05)), run.turns.apply(DOWN, inverse=True))
    return run.changed(wrench=run.samples.wrench - preset)


@pytest.mark.parametrize("preset_kg", [0.7, 1.2, 1.5])
def test_an_unknown_preset_is_named_whatever_it_leaves(preset_kg):
    calibration = fit(compensated_for(preset_kg), FitOptions(sensor_compensates=True))
    assert "unknown_preset" in codes(calibration)
    assert calibration.accepted == (preset_kg <= 1.2)


def test_a_stated_preset_gives_the_total_even_if_it_is_zero():
    some = FitOptions(sensor_compensates=True, preset_mass_kg=0.7, preset_com_m=(0, 0, 0.05))
    none = FitOptions(sensor_compensates=True, preset_is_zero=True)
    for calibration in (fit(compensated_for(0.7), some), fit(simple(preset="ideal").samples, none)):
        assert codes(calibration) == []
        assert calibration.precompensated is not None
        assert calibration.total_mass_kg == pytest.approx(1.2, rel=0.001)


def test_a_preset_cannot_be_both_zero_and_not():
    with pytest.raises(InputError, match="preset_is_zero"):
        FitOptions(preset_is_zero=True, preset_mass_kg=1.0)
