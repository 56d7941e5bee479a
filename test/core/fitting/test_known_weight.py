"""A gain error that all axes share, removed with a weight of known mass."""

from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.sim.scenario import Payload
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import (
    Calibration,
    FitOptions,
    InputError,
    Samples,
    fit,
    fit_with_weight,
    load_calibration,
)
from support.pose_runs import DOWN, tour
from support.sample_files import table, text_of

GAIN = 1.025
TOOL, WEIGHT = Payload(1.2, (0.01, -0.02, 0.06)), Payload(2.0, (0.03, 0.0, 0.11))
ROTATIONS = tour(np.random.default_rng(0), 12)
PUSH = np.array([3.0, 0.0, 20.0, 0.0, 1.0, 0.0])


def recording(*bodies, seed=0, preset=None, sign=1.0):
    random, gravity = np.random.default_rng(seed), ROTATIONS.apply(DOWN, inverse=True)
    wrench = GAIN * sum(resting_load(body, gravity) for body in bodies) + random.normal(0, 1, 6)
    wrench += random.normal(0.0, np.repeat([0.03, 0.001], 3), wrench.shape)
    if preset:
        wrench -= resting_load(preset, gravity)
    return Samples(sign * wrench, ROTATIONS.as_quat())


@pytest.mark.parametrize(
    ("options", "sensor"),
    [
        (FitOptions(), {}),
        (FitOptions(model="rigid", reaction_sign=True, wrench_gain=0.97), {"sign": -1.0}),
        (FitOptions(model="rigid", preset_mass_kg=1.0), {"preset": Payload(1.0, (0, 0, 0))}),
    ],
)
def test_the_mass_and_a_push_come_out_true(options, sensor):
    alone, loaded = recording(TOOL, **sensor), recording(TOOL, WEIGHT, seed=1, **sensor)
    calibration = Calibration.from_mapping(fit_with_weight(alone, loaded, 2, options).to_mapping())
    tolerance = calibration.provenance["wrench_gain_tolerance"]
    assert abs(calibration.conventions.wrench_gain / GAIN - 1) < tolerance < 0.005
    assert abs(calibration.total_mass_kg - 1.2) < calibration.ci95.mass_kg < 0.01
    pushed = alone.wrench + sensor.get("sign", 1.0) * GAIN * PUSH
    external = calibration.compensate(pushed, alone.orientation)
    assert external.mean(axis=0) == pytest.approx(PUSH, abs=0.08)
    assert external.std(axis=0).max() < 0.05


def test_without_the_weight_the_gain_stays_in_the_mass():
    assert fit(recording(TOOL)).mass_kg == pytest.approx(1.2 * GAIN, abs=0.005)


@pytest.mark.parametrize(
    ("weight", "stated_kg", "words"),
    [
        (WEIGHT, 2000.0, "reads as 2.0"),
        (WEIGHT, -2.0, "above 0"),
        (Payload(0.04), 0.04, "heavier"),
    ],
)
def test_a_weight_that_cannot_give_the_gain_is_refused(weight, stated_kg, words):
    with pytest.raises(InputError, match=words):
        fit_with_weight(recording(TOOL), recording(TOOL, weight, seed=1), stated_kg)


def test_a_spoiled_second_recording_rejects_the_result():
    loaded = recording(TOOL, WEIGHT, seed=1)
    tared = replace(loaded, wrench=loaded.wrench - np.outer(np.arange(12) > 5, loaded.wrench[6]))
    calibration = fit_with_weight(recording(TOOL), tared, 2.0)
    assert not calibration.accepted
    assert calibration.findings[0].code == "bias_step"
    assert calibration.findings[0].message.startswith("With the weight")


@pytest.mark.parametrize(("stated_kg", "codes"), [(2.0, []), (2.2, ["gain_error"])])
def test_a_gain_beyond_the_data_sheet_casts_doubt_on_the_weight(stated_kg, codes):
    calibration = fit_with_weight(recording(TOOL), recording(TOOL, WEIGHT, seed=1), stated_kg)
    assert [finding.code for finding in calibration.findings] == codes


def test_the_command_prints_flags_that_correct_another_tool(ft_payload, file):
    alone = file(text_of(recording(TOOL)), "alone.csv")
    loaded = file(text_of(recording(TOOL, WEIGHT, seed=1)), "loaded.csv")
    command = ("fit", alone, "--weight-samples", loaded, "--weight-kg", "2", "-o")
    status, said = ft_payload(*command, "cal.yaml")
    assert status == 0
    assert load_calibration("cal.yaml").mass_kg == pytest.approx(1.2, abs=0.004)
    flags = said[said.index("--wrench-gain") :].split()[:4]
    assert ft_payload("fit", loaded, *flags, "-o", "other.yaml")[0] == 0
    other = load_calibration("other.yaml")
    assert abs(other.mass_kg - 3.2) < other.ci95.mass_kg < 0.03
    assert ft_payload(*command, loaded)[0] == 2  # an input is never overwritten
    status, said = ft_payload("fit", alone, "--weight-kg", "2")
    assert (status, "--weight-samples" in said) == (2, True)


def test_each_recording_needs_its_own_file_of_orientations(ft_payload, file):
    for name, bodies in (("alone", [TOOL]), ("loaded", [TOOL, WEIGHT])):
        file(table("fx,fy,fz,tx,ty,tz", recording(*bodies).wrench), name)
    file(table("qx,qy,qz,qw", ROTATIONS.as_quat()), "poses")
    command = [
        "fit",
        "alone",
        "--orientation-file",
        "poses",
        "--weight-samples",
        "loaded",
        "--weight-kg",
        "2",
    ]
    status, said = ft_payload(*command)
    assert (status, "--weight-orientation-file" in said) == (2, True)
    status, said = ft_payload(*command, "--weight-orientation-file", "poses")
    assert (status, "reads 1.0250 N" in said) == (0, True)
