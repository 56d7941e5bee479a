"""How the estimator is measured. The benchmarks run these in full, and the tests a slice."""

from dataclasses import replace

import numpy as np

from auto_calibrate.sim.scenario import Flaws
from auto_calibrate.sim.sensor import resting_load
from ft_payload_estimator import FitOptions, Samples, fit
from ft_payload_estimator.io.samples import read_samples
from support.flawed_runs import MILD, flawed_run
from support.mistakes import WARNINGS, mistaken
from support.pose_runs import DOWN, random_tool, scattered, typical_run

STATED = {"tiago-21": FitOptions(reaction_sign=True)}
MODELS = ("auto", "rigid")
VALUES = ("mass", "com x", "com y", "com z", "fx", "fy", "fz", "tx", "ty", "tz")
FLAWED = {
    "mild": {"flaws": MILD},
    "hysteresis": {"flaws": Flaws(hysteresis=0.01), "preset": "industrial", "gain_error": 0.005},
    "clean": {"flaws": Flaws()},
}


def rms(errors):
    """Per axis, of the force and of the torque."""
    return np.sqrt(np.square(errors).reshape(-1, 2, 3).mean(axis=(0, 2)))


def recording(folder, name):
    """The samples of a recording, and the options that state its conventions."""
    return read_samples(folder / name / "samples.csv"), STATED.get(name, FitOptions())


def cross_validated(samples, options):
    """The RMS of `unseen_errors`."""
    return rms(unseen_errors(samples, options))


def unseen_errors(samples, options):
    """Row i is in fold i mod 5, or in its own below ten rows. Each fold is fitted from scratch."""
    folds = 5 if len(samples) >= 10 else len(samples)
    errors = np.empty(samples.wrench.shape)
    for fold in range(folds):
        held = np.arange(len(samples)) % folds == fold
        calibration = fit(samples[~held], options)
        errors[held] = calibration.compensate(samples.wrench[held], samples.orientation[held])
    return errors


def cost_on_rigid_data(poses, seeds):
    """Pooled held-out error of auto over rigid, where the rigid model is the whole truth.

    The scatter runs from 0.005 to 0.3 N, tools from 0.1 to 10 kg, and tilts from 45° to 180°.
    Errors are pooled in units of each run's scatter.
    """
    errors = {model: [] for model in MODELS}
    for seed in seeds:
        random = np.random.default_rng([seed, poses])
        turns = scattered(random, poses + 50, random.choice([45.0, 60.0, 90.0, 180.0]))
        scatter = np.repeat([1.0, 0.025], 3) * np.exp(random.uniform(np.log(0.005), np.log(0.3)))
        wrench = resting_load(random_tool(random), turns.apply(DOWN, inverse=True))
        wrench += random.normal(0.0, scatter, wrench.shape) + random.normal(0.0, 1.0, 6)
        samples = Samples(wrench, turns.as_quat())
        for model in MODELS:
            calibration = fit(samples[:poses], FitOptions(model=model))
            held = samples[poses:]
            errors[model].append(calibration.compensate(held.wrench, held.orientation) / scatter)
    return rms(np.vstack(errors["auto"])) / rms(np.vstack(errors["rigid"]))


def ten(values):
    return np.r_[values.mass_kg, values.com_sensor_m, values.force_bias_N, values.torque_bias_Nm]


def coverage(preset, seeds, model="auto"):
    """The share of typical runs in which each of the ten intervals holds the truth, and the
    share that is accepted. A rejected run counts as a miss."""
    held, accepted = [], []
    for seed in seeds:
        run = typical_run(seed, preset)
        calibration = fit(run.samples, replace(run.options, model=model))
        truth = np.r_[run.tool.mass_kg, run.tool.com_sensor_m, run.bias]
        accepted.append(calibration.accepted)
        widths = ten(calibration.ci95) if calibration.accepted else -1.0
        held.append(np.abs(ten(calibration) - truth) <= widths)
    return np.mean(held, axis=0), float(np.mean(accepted))


def honesty(name, seeds):
    """As `coverage`, for the runs of FLAWED[name]; and the share whose force or torque error at
    fresh orientations is over twice the stated one."""
    held, accepted, understated = [], [], []
    for seed in seeds:
        run = flawed_run(seed, **FLAWED[name])
        calibration = fit(run.samples, run.options)
        accepted.append(calibration.accepted)
        widths = ten(calibration.ci95) if calibration.accepted else -1.0
        held.append(np.abs(ten(calibration) - run.truth) <= widths)
        stated = [calibration.held_out.get(key, 0) for key in ("force_rmse_N", "torque_rmse_Nm")]
        understated.append((run.error(calibration) > 2 * np.array(stated)).any())
    return np.mean(held, axis=0), float(np.mean(accepted)), float(np.mean(understated))


def diagnosed(code, seed):
    """Was the mistake named, with the right verdict? And was it named first?"""
    calibration = fit(mistaken(code, seed))
    codes = [finding.code for finding in calibration.findings]
    right = code in codes and calibration.accepted == (code in WARNINGS)
    return right, right and codes[0] == code
