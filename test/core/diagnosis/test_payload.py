"""A result that no tool can have, or that is only a difference, is named."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.sim.scenario import Payload
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import FitOptions, InputError, Samples, fit
from support.mistakes import codes, simple
from support.pose_runs import DOWN, scattered, typical_run

FIX = FitOptions(fix_conventions=True)


def with_tool(tool):
    random = np.random.default_rng(0)
    rotations = scattered(random, 12)
    wrench = resting_load(tool, rotations.apply(DOWN, inverse=True))
    return Samples(
        wrench + random.normal(0.0, [0.02] * 3 + [5e-4] * 3, (12, 6)), rotations.as_quat()
    )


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


@pytest.mark.parametrize(("mass_kg", "seed"), [(1.2, 10), (1.2, 12), (1.4, 10), (0.8, 10)])
def test_a_sound_sensor_with_a_stated_preset_is_not_blamed_for_its_sign(mass_kg, seed):
    run, centre = typical_run(seed, "builtin", Payload(mass_kg, (0.005, -0.01, 0.06))), (0, 0, 0.05)
    preset = resting_load(Payload(1.0, centre), run.turns.apply(DOWN, inverse=True))
    options = FitOptions(sensor_compensates=True, preset_mass_kg=1.0, preset_com_m=centre)
    calibration = fit(run.changed(wrench=run.samples.wrench - preset), options)
    assert calibration.accepted
    assert calibration.total_mass_kg == pytest.approx(mass_kg, rel=0.03)


def test_a_sign_that_leaves_less_than_nothing_of_a_stated_preset_is_named():
    samples = compensated_for(0.3)
    options = FitOptions(sensor_compensates=True, preset_mass_kg=0.3, preset_com_m=(0, 0, 0.05))
    calibration = fit(replace(samples, wrench=-samples.wrench), options)
    assert (calibration.accepted, codes(calibration)[0]) == (False, "reaction_sign")


def test_a_preset_cannot_be_both_zero_and_not():
    with pytest.raises(InputError, match="preset_is_zero"):
        FitOptions(preset_is_zero=True, preset_mass_kg=1.0)


@pytest.mark.parametrize("scale", [1e3, 1e6, [1e3] * 3 + [1] * 3, [-1e4] * 3 + [1e6] * 3])
def test_raw_counts_are_no_tool(scale):
    run = simple()
    calibration = fit(run.changed(wrench=run.samples.wrench * scale), FIX)
    assert (calibration.accepted, codes(calibration)) == (False, ["implausible_scale"])


def test_whole_numbers_are_taken_for_counts_at_a_lower_mass():
    run = simple()
    scaled = run.samples.wrench * 80
    for wrench, accepted in ((scaled, True), (scaled.round(), False)):
        calibration = fit(run.changed(wrench=wrench))
        assert (calibration.accepted, codes(calibration)[-1]) == (accepted, "implausible_scale")


def test_torques_that_are_far_too_small_are_named_and_a_centre_at_the_origin_is_not():
    assert codes(fit(simple().samples, FitOptions(torque_unit="Nmm"))) == ["implausible_scale"]
    assert codes(fit(with_tool(Payload(1.0, (0.0, 0.0, 0.0))))) == []


def test_a_centre_behind_the_tcp_of_a_sensor_that_compensates_is_as_expected():
    samples = with_tool(Payload(1.0, (0.01, 0.0, -0.1)))
    assert codes(fit(samples, FitOptions(sensor_compensates=True, preset_is_zero=True))) == []


def test_a_tool_that_really_is_heavy_can_be_stated():
    samples = with_tool(Payload(300.0, (0.0, 0.0, 0.3)))
    assert codes(fit(samples)) == ["implausible_scale"]
    assert codes(fit(samples, FitOptions(heaviest_tool_kg=2000.0))) == []


@pytest.mark.parametrize(
    ("z_m", "unit", "accepted", "found"),
    [
        (0.4, "", True, []),
        (0.8, "", True, ["torque_units"]),
        (0.8, "Nm", True, []),
        (1.7, "", False, ["torque_units"]),
        (4.0, "Nm", False, ["implausible_scale"]),
        (-0.002, "", True, []),
        (-0.1, "", True, ["com_behind_sensor"]),
    ],
)
def test_a_centre_far_away_or_behind_the_sensor_is_named(z_m, unit, accepted, found):
    calibration = fit(with_tool(Payload(1.0, (0.01, 0.0, z_m))), FitOptions(torque_unit=unit))
    assert (calibration.accepted, codes(calibration)) == (accepted, found)
