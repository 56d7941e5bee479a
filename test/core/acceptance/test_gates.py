from dataclasses import replace

import numpy as np
import pytest

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.acceptance.gates import apply, changes
from ft_payload_estimator import Calibration
from ft_payload_estimator.model import Conventions, Finding, Precompensated, Values

ZERO = np.zeros(3)


def tool(mass_kg=1.0, com_z_m=0.05, mass_ci=0.02, com_ci=0.001, **more):
    widths = Values(mass_ci, np.full(3, com_ci), ZERO, ZERO)
    return Calibration(mass_kg, np.array([0, 0, com_z_m]), ZERO, ZERO, ci95=widths, **more)


def on_preset(mass_kg, preset_kg):
    com_m = tool().com_sensor_m
    return tool(mass_kg, precompensated=Precompensated(preset_kg, com_m, com_m))


@pytest.mark.parametrize(
    ("calibration", "failed"),
    [
        (tool(), []),
        (tool(mass_ci=0.3), ["wide_interval"]),
        (tool(com_ci=0.02), ["wide_interval"]),
        (replace(tool(), ci95=None), ["wide_interval"]),
        (tool(mass_kg=0.002, com_z_m=0.0, mass_ci=0.01, com_ci=1.0), []),  # a bare sensor
        (tool(com_z_m=0.0, com_ci=0.004), []),
    ],
)
def test_quality(calibration, failed):
    assert [finding.code for finding in apply(calibration, [], GateOptions())] == failed


@pytest.mark.parametrize(
    ("held_out", "failures"),
    [((0.1, 0.001), 0), ((0.3, 0.001), 1), ((0.1, 0.02), 1), ((np.nan, 0.001), 1), ((), 2)],
)
def test_held_out_error(held_out, failures):
    gates = GateOptions(max_held_out_force_N=0.2, max_held_out_torque_Nm=0.01)
    errors = dict(zip(("force_rmse_N", "torque_rmse_Nm"), held_out, strict=False))
    assert len(apply(tool(held_out=errors), [], gates)) == failures


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (tool(), tool(1.04, 0.054), None),
        (tool(), replace(tool(), force_bias_N=np.full(3, 15.0)), None),
        (tool(), tool(1.06), "tool_changed"),
        (tool(), tool(0.94), "tool_changed"),
        (tool(), tool(com_z_m=0.056), "tool_changed"),
        (tool(10.0), tool(10.2), None),
        (tool(10.0), tool(10.4), "tool_changed"),
        (tool(0.01, 0.0), tool(0.02, 0.1), None),
        (tool(), tool(conventions=Conventions(reaction_sign=True)), "conventions_changed"),
        (tool(), tool(conventions=Conventions(quaternion_order="wxyz")), "conventions_changed"),
        (tool(), tool(conventions=Conventions(mounting_rpy_deg=(0, 0, 60))), "conventions_changed"),
        (tool(), tool(conventions=Conventions(gravity_base=(9.8, 0, 0))), "conventions_changed"),
        (tool(), tool(conventions=Conventions(mounting_rpy_deg=(0, 0, 1))), None),
        (tool(), tool(conventions=Conventions(wrench_gain=1.02)), "conventions_changed"),
        (tool(1.5), on_preset(0.5, 1.0), None),
        (on_preset(0.5, 1.0), on_preset(0.0, 1.5), None),
        (on_preset(0.5, 1.0), on_preset(0.5, 1.5), "tool_changed"),
        (tool(0.5, findings=(Finding("unknown_preset", ""),)), on_preset(0.5, 1.0), None),
    ],
)
def test_changes(old, new, code):
    assert [f.code for f in changes(new, old, GateOptions())] == ([code] if code else [])
