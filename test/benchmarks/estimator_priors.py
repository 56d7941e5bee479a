"""The held-out error on real recordings, with priors that were chosen without that recording.

A candidate multiplies the typical sizes of the sensor's priors by one factor, and those of the
run's (drift, cable, hysteresis, nonlinearity) by another. Each recording is scored with the
candidate that is best on all the others. FT_RECORDINGS names the folder of recordings.
"""

import itertools
import os
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.signal import detrend

from ft_payload_estimator import FitOptions, Samples
from ft_payload_estimator.estimation import DRIFTS, pose_means
from ft_payload_estimator.estimation.sensor_errors import LASTING, PRIORS
from support.estimator_scores import recording, rms, unseen_errors

RUN = (*DRIFTS, *LASTING, "hysteresis")
CANDIDATES = list(itertools.product((0.5, 1.0, 2.0), repeat=2))


def static_recordings(folder):
    """One row a pose. Of the recording that drifts, only the half in which it has settled."""
    names = ("gamma-24", "yumi-32", "tiago-21", "axia80-7", "lwr-24", "axia80-100-drift")
    found = {name: recording(folder, name) for name in names}
    log = np.loadtxt(folder / "axia80-10hz" / "original.txt", delimiter=",")
    found["axia80-10hz"] = Samples(log[:, 1:7], log[:, 7:], log[:, 0]), FitOptions()
    for name, (samples, options) in found.items():
        yield name, pose_means(samples)[50 if "drift" in name else 0 :], options


def scaled(sensor, run):
    return {
        name: replace(prior, typical=prior.typical * (run if name in RUN else sensor))
        for name, prior in PRIORS.items()
    }


def errors(poses, options):
    """A calibration has the bias of the run's end, so a real drift counts against it at earlier
    poses. The second pair of figures takes a straight line in time out of the errors."""
    unseen = unseen_errors(poses, options)
    return np.r_[rms(unseen), rms(detrend(unseen, axis=0))]


def main():
    if not (folder := os.environ.get("FT_RECORDINGS")):
        print("FT_RECORDINGS is not set, so there is nothing to measure.")
        return True
    names, logs = [], []
    for name, poses, options in static_recordings(Path(folder)):
        rigid, row = errors(poses, replace(options, model="rigid")), []
        for candidate in CANDIDATES:
            with patch.dict(PRIORS, scaled(*candidate)):
                row.append(np.log(errors(poses, options) / rigid))
        names.append(name)
        logs.append(row)
    logs, unseen = np.array(logs), []
    print("Held-out error of auto over rigid: force, torque; and both without their trend in time")
    for index, name in enumerate(names):
        best = np.delete(logs, index, axis=0)[..., :2].sum(axis=(0, 2)).argmin()
        unseen.append(logs[index, best])
        print(f"{name:17} factors {CANDIDATES[best]}: {np.exp(unseen[-1]).round(2)}")
    left_out, shipped = np.mean(unseen, axis=0), logs[:, CANDIDATES.index((1.0, 1.0))].mean(axis=0)
    print(f"geometric mean, each left out in turn {np.exp(left_out).round(3)}")
    print(f"geometric mean, the priors as they are {np.exp(shipped).round(3)} (target: within 2%)")
    print(f"best on all recordings: factors {CANDIDATES[logs[..., :2].sum(axis=(0, 2)).argmin()]}")
    return (shipped < left_out + 0.02)[:2].all()


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
