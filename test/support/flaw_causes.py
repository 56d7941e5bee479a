"""Whether the result of a run with one strong flaw misleads."""

import numpy as np

from auto_calibrate.sim.scenario import Flaws
from ft_payload_estimator import fit
from support.flawed_runs import flawed_run
from support.mistakes import codes

TRUE_CAUSES = {
    "warm_up": {"drift"},
    "walk": {"drift"},
    "kinematic_error": {"mounting_rotation", "base_tilt"},
    "cable": {"cable_drag"},
    "stiff_cable": {"cable_drag"},
    "loose_part": {"payload_changed"},
    "clipping": {"saturation"},
    "weak_channel": {"dead_channel", "gain_error"},
    "dead_channel": {"dead_channel"},
}
# These say that the fit is poor, or at which poses, and blame nothing.
SYMPTOMS = {"poor_fit", "validation_failed", "poor_poses", "outlier_pose"}


def judged(flaw, seed):
    """The calibration, whether it names the true cause, and how it misleads, if it does.

    It misleads if it names a cause that is neither true nor named without the flaw. It also does
    if it is accepted without the true cause, while the force error is over twice the stated one
    plus 0.1 N, or the centre is off by three intervals.
    """
    run = flawed_run(seed, flaw)
    calibration = fit(run.samples, run.options)
    true, found = TRUE_CAUSES.get(flaw, set()), set(codes(calibration))
    first, last = (run.still.sensor.bias(t)[:3] for t in run.samples.t[[0, -1]])
    drifts = {"drift"} if np.linalg.norm(last - first) > 0.1 else set()  # as some presets do
    if wrong := found - true - drifts - SYMPTOMS:
        wrong -= set(codes(fit(flawed_run(seed, Flaws()).samples, run.options)))
    fault = " ".join(sorted(wrong))
    if not fault and calibration.accepted and not found & true:
        off = np.abs(calibration.com_sensor_m - run.tool.com_sensor_m)
        if run.error(calibration)[0] > 2 * calibration.held_out["force_rmse_N"] + 0.1:
            fault = "force error"
        elif (off > 3 * calibration.ci95.com_sensor_m).any():
            fault = "centre"
    return calibration, bool(found & true), fault
