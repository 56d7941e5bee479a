"""The estimator on real sensors."""

from dataclasses import replace

import numpy as np
import pytest

from ft_payload_estimator import FitOptions, fit
from ft_payload_estimator.io.samples import read_samples
from support.estimator_scores import MODELS, cross_validated, recording


@pytest.mark.parametrize(
    ("name", "mass_kg", "com_mm"),
    [
        ("gamma-24", 0.93366, [0.28, 0.05, 43.90]),
        ("axia80-7", 1.10169, [-0.10, -0.35, 51.92]),
        ("yumi-32", 0.22207, [-5.92, 5.88, 27.55]),
        ("tiago-21", 1.36666, [0.39, 0.88, 58.80]),
    ],
)
def test_the_rigid_fit_gives_the_reference_values(recordings, name, mass_kg, com_mm):
    samples, options = recording(recordings, name)
    calibration = fit(samples, replace(options, model="rigid"))
    assert round(calibration.mass_kg, 5) == mass_kg
    assert np.round(1e3 * calibration.com_sensor_m, 2).tolist() == com_mm
    assert calibration.accepted
    assert fit(samples, options).accepted


def test_auto_beats_the_rigid_fit_on_held_out_poses(recordings):
    ratios = []
    for name in ("gamma-24", "yumi-32", "tiago-21", "axia80-7"):
        samples, options = recording(recordings, name)
        ratios.append(
            np.divide(*(cross_validated(samples, replace(options, model=m)) for m in MODELS))
        )
    assert (np.cbrt(np.prod(ratios[:3], axis=0)) <= [0.65, 0.72]).all()
    assert (ratios[3] <= 1.0).all()


def test_drift_does_not_pass_for_mass(recordings):
    calibration = fit(*recording(recordings, "axia80-100-drift"))
    assert calibration.accepted
    assert calibration.mass_kg == pytest.approx(1.167, rel=0.015)
    assert [finding.code for finding in calibration.findings] == ["drift"]


@pytest.mark.parametrize(
    ("path", "code", "mass_kg"),
    [
        ("yumi-32/samples_flange.csv", "mounting_rotation", 0.222),
        ("tiago-21/samples.csv", "reaction_sign", 1.367),
    ],
)
def test_real_mistakes_are_named_and_fixed(recordings, path, code, mass_kg):
    samples = read_samples(recordings / path)
    refused, fixed = fit(samples), fit(samples, FitOptions(fix_conventions=True))
    assert (refused.accepted, refused.findings[0].code) == (False, code)
    if code == "reaction_sign":  # a ceiling or a heavy preset reads the same, so it must be stated
        assert not fixed.accepted
        fixed = fit(samples, FitOptions(reaction_sign=True))
    assert fixed.accepted
    assert fixed.mass_kg == pytest.approx(mass_kg, rel=0.01)
