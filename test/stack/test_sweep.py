"""method:=sweep on real MoveIt and ros2_control: it is accepted, and it can be stopped."""

import numpy as np
import pytest
import yaml

from auto_calibrate.store import Store
from ft_payload_estimator import load_calibration
from support.motion_logs import inertia_error
from support.stack import LENIENT, Stack, read_run
from support.vendor_cells import UR, needs, start_ur5e

PAYLOAD = {
    "mass_kg": 1.5,
    "com_sensor_m": [0.012, -0.008, 0.075],
    "inertia_com_kgm2": [0.03, 0.024, 0.018, 0.002, -0.001, 0.003],
}
SENSOR = {"preset": "ideal", "rate_hz": 125.0}
SCENARIO = {"payload": PAYLOAD, "sensor": SENSOR}
# Slow enough for the wrenches that a busy machine delays to stay near their motion.
SWEEP = ("method:=sweep", "sweep_time_s:=8", "velocity_scaling:=0.2", "acceleration_scaling:=0.3")


def assert_finds_the_tool(folder, share):
    result = load_calibration(folder / "payload_estimate.yaml")
    assert result.diagnostics["model"] == "dynamic"
    assert result.mass_kg == pytest.approx(PAYLOAD["mass_kg"], rel=share)
    np.testing.assert_allclose(result.com_sensor_m, PAYLOAD["com_sensor_m"], atol=0.1 * share)
    return result


def test_sim_launch_gives_the_inertia_and_the_delay(tmp_path):
    late = SCENARIO | {"sensor": SENSOR | {"delay_s": 0.03}}
    (tmp_path / "late.yaml").write_text(yaml.safe_dump(late))
    files = f"scenario:={tmp_path / 'late.yaml'}", f"output_dir:={tmp_path / 'out'}"
    with Stack(tmp_path, follow_joints=False) as stack:
        run = stack.launch("auto_calibrate", "sim.launch.py", *SWEEP, *files, *LENIENT)
        assert run.wait() == 0, run.output
    result = assert_finds_the_tool(tmp_path / "out", 0.01)
    assert inertia_error(result.inertia_com_kgm2, np.array(PAYLOAD["inertia_com_kgm2"])) < 0.15
    assert result.wrench_delay_s == pytest.approx(0.03, abs=0.01)


@needs(UR)
def test_a_ur5e_sweeps_on_its_own_configuration(tmp_path):
    with Stack(tmp_path, follow_joints=False) as stack:
        start_ur5e(stack, SCENARIO)
        words = "tool_shape:=cylinder 0.04 0.12", "preset_is_zero:=true"
        run = stack.calibrate(*SWEEP, *words, attach=True)
        assert run.wait() == 0, run.output
    assert_finds_the_tool(run.folder, 0.02)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("sweep")) as stack:
        (stack.folder / "tool.yaml").write_text(yaml.safe_dump(SCENARIO))
        stack.demo_robot("scenario:=tool.yaml")
        yield stack


@pytest.mark.parametrize("cause", ["signal", "contact"])
def test_ctrl_c_and_a_contact_stop_it_in_flight(robot, cause):
    robot.push(0.0)
    robot.drive()
    run = robot.calibrate("method:=sweep", "sweep_time_s:=15")
    names, (_, sweep, _) = robot.planned_moves()
    robot.wait_until_moving(0.2)
    if cause == "signal":
        run.ctrl_c()
    else:
        robot.push(50.0)
    assert run.wait() != 0
    robot.wait_until_still(0.5)
    times = np.arange(0.0, sweep.duration_s, 0.002)
    distances = np.abs(sweep.at(times) - robot.joints(names)).max(axis=1)
    assert distances.min() < 0.005, "it has left the sweep that it showed"
    assert distances[-1] > 0.05 and times[distances.argmin()] < sweep.duration_s / 2
    assert read_run(run)["stop"]["cause"] == cause, run.output
    assert (Store(run.store).latch() is not None) == (cause == "contact")
    assert (run.folder / "samples.csv").exists() and "Traceback" not in run.output
    assert not (run.folder / "payload_estimate.yaml").exists()
