"""sim.launch.py from start to end, under launch_testing."""

import tempfile
import unittest
from pathlib import Path

import launch_testing
import numpy as np
import pytest
from ament_index_python.packages import get_package_share_path
from launch.actions import IncludeLaunchDescription, SetEnvironmentVariable
from launch_testing.actions import ReadyToTest
from launch_testing.markers import keep_alive

from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator.io import load_calibration
from launch import LaunchDescription
from support.stack import FAST, LENIENT, PATIENCE_S, next_domain


@pytest.mark.launch_test
@keep_alive
def generate_test_description():
    temporary = tempfile.TemporaryDirectory()
    words = ("preset:=ideal", f"output_dir:={temporary.name}", *FAST, *LENIENT)
    sim = IncludeLaunchDescription(
        str(get_package_share_path("auto_calibrate") / "launch" / "sim.launch.py"),
        launch_arguments=[word.split(":=") for word in words],
    )
    domain = SetEnvironmentVariable("ROS_DOMAIN_ID", str(next_domain()))
    return LaunchDescription([domain, sim, ReadyToTest()]), {"temporary": temporary}


class TestWhileItRuns(unittest.TestCase):
    def test_it_shows_its_progress_and_its_result(self, proc_output):
        for text in ("Moving to", "Files: "):
            proc_output.assertWaitFor(text, timeout=2 * PATIENCE_S, stream="stdout")


@launch_testing.post_shutdown_test()
class TestOnceItHasEnded(unittest.TestCase):
    def test_the_ideal_sensor_gives_the_true_payload(self, temporary):
        with temporary as folder:
            result, truth = load_calibration(Path(folder) / "payload_estimate.yaml"), Payload()
        assert result.mass_kg == pytest.approx(truth.mass_kg, rel=0.005)
        assert np.linalg.norm(np.subtract(result.com_sensor_m, truth.com_sensor_m)) < 0.0005
        frames = [result.provenance[f"{part}_frame"] for part in ("base", "flange", "sensor")]
        assert frames == ["world", "flange", "ft_sensor"]
        assert result.provenance["flange_T_sensor"][2] == pytest.approx([0, 0, 1, 0.033])
