"""The example package builds against the installed header, and compensates as Python does."""

import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Float64MultiArray

from ft_payload_estimator.export import export
from support.calibrations import random_corrections, reading, rigid
from support.live import Probe
from support.ros import values, wrench_message

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "cpp_compensator"
TURN = [0.48, 0.0, 0.64, 0.6]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    done = subprocess.run(
        ["colcon", "build", "--paths", EXAMPLE], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return folder / "install/cpp_compensator/lib/cpp_compensator/compensator"


@pytest.mark.parametrize("whole", [True, False], ids=["whole", "four values"])
def test_it_loads_the_export(program, tmp_path, whole):
    calibration = rigid(corrections=random_corrections(np.random.default_rng(0)))
    text = export(calibration, "ros-params").text
    if not whole:
        parameters = yaml.safe_load(text)
        del parameters["/**"]["ros__parameters"]["payload"]["affine"]
        text, calibration = yaml.safe_dump(parameters), rigid()
    (tmp_path / "payload.yaml").write_text(text)
    with Probe(tmp_path) as probe:
        probe.start([program, "--ros-args", "--params-file", "payload.yaml"])
        heard = probe.listen(WrenchStamped, "cpp_compensator/wrench")
        turns = probe.node.create_publisher(Float64MultiArray, "orientation", 10)
        wrenches = probe.node.create_publisher(WrenchStamped, "wrench", 10)
        raw = reading(TURN) + 1.0

        def feed():
            turns.publish(Float64MultiArray(data=TURN))
            wrenches.publish(wrench_message(raw, time.time()))

        probe.until(lambda: heard, feed)
    assert np.abs(values(heard[0]) - calibration.compensate(raw, TURN)).max() < 1e-9


def test_it_does_not_run_without_a_calibration(program):
    done = subprocess.run([program], capture_output=True, text=True, timeout=90)
    assert done.returncode == 2
    assert "payload.mass" in done.stderr
