"""compensate.launch.py, with the orientation from real tf2."""

import numpy as np
import pytest
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from ft_payload_estimator.io import save_calibration
from support.calibrations import reading, rigid
from support.live import CompensatorProbe
from support.ros import stamp, transform_message, values, wrench_message

MOUNTING = Rotation.from_euler("xyz", [0.2, -0.3, 1.0])
PUSH_N, TIP_M = np.array([2.0, 0.0, 0.0]), np.array([0.0, 0.0, 0.2])
AT_SENSOR = np.concatenate([PUSH_N, np.cross(TIP_M, PUSH_N)])


def flange(seconds):
    """Fast enough that one millisecond of misalignment is 0.02 N."""
    return Rotation.from_euler("x", 2.0 * (seconds % 1000 / 1000 * 320 * np.pi))


class Arm(CompensatorProbe):
    """world → flange → ft → tcp. tf comes at a third of the wrench's rate, and after it."""

    def __enter__(self):
        super().__enter__()
        self.on_tf, self.count, self.now = True, 0, 1e9  # a clock of its own
        self._static = StaticTransformBroadcaster(self.node)
        self._moving = TransformBroadcaster(self.node)
        quarter = Rotation.from_euler("z", np.pi / 2)
        self._static.sendTransform(
            [
                transform_message("flange", "ft", MOUNTING),
                transform_message("ft", "tcp", quarter, TIP_M),
            ]
        )
        return self

    def launch(self, calibration, *arguments):
        save_calibration(calibration, self.folder / "cal.yaml")
        command = ["ros2", "launch", "auto_calibrate", "compensate.launch.py"]
        return self.start(
            [*command, "wrench_topic:=wrench", "calibration_file:=cal.yaml", *arguments]
        )

    def feed(self):
        self.count, self.now = self.count + 1, self.now + 2**-7
        raw = reading((flange(self.now) * MOUNTING).as_quat()) + AT_SENSOR
        self.sensor.publish(wrench_message(raw, self.now, "ft"))
        if self.on_tf and self.count % 3 == 0:
            self._moving.sendTransform(
                transform_message("world", "flange", flange(self.now), seconds=self.now)
            )

    def outputs(self, count=50):
        self.wrenches.clear()
        self.until(lambda: len(self.wrenches) >= count, self.feed)
        return np.array([values(message) for message in self.wrenches])


@pytest.fixture
def arm(tmp_path):
    with Arm(tmp_path) as arm:
        yield arm


def test_a_turning_arm_at_the_tool_centre_point_until_tf_stops(arm):
    arm.launch(rigid(provenance={"sensor_frame": "ft", "base_frame": "world"}), "output_frame:=tcp")
    assert np.abs(arm.outputs() - [0, -2, 0, 0, 0, 0]).max() < 1e-3
    assert arm.wrenches[-1].header.frame_id == "tcp"
    arm.on_tf, last = False, arm.now
    arm.says("orientation is stale", arm.feed)
    arm.flags(arm.valid, False, arm.feed)
    arm.during(0.5, arm.feed)
    assert Time.from_msg(arm.wrenches[-1].header.stamp) <= Time.from_msg(stamp(last))


def test_frames_are_found_and_the_static_part_alone_is_not_trusted(arm):
    arm.on_tf = False
    arm.launch(rigid(), "output_frame:=world")
    arm.says("nothing moves 'ft'", arm.feed)
    assert not arm.wrenches
    arm.on_tf = True
    for external, message in zip(arm.outputs(), arm.wrenches, strict=True):
        sensor = flange(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec) * MOUNTING
        assert external == pytest.approx(sensor.apply(AT_SENSOR.reshape(2, 3)).ravel(), abs=1e-3)


def test_the_launch_fails_with_its_node(arm):
    assert arm.launch(rigid(), "calibration_file:=none.yaml").wait(90) != 0
    assert "error: none.yaml" in arm.output


def test_a_sensor_frame_that_is_not_on_tf_hangs_on_the_flange(arm):
    flange_T_sensor = np.eye(4)
    flange_T_sensor[:3, :3] = MOUNTING.as_matrix()
    frames = {"sensor_frame": "own", "base_frame": "world", "flange_frame": "flange"}
    off_tf = {"sensor_frame_on_tf": False, "flange_T_sensor": flange_T_sensor.tolist()}
    arm.launch(rigid(provenance=frames | off_tf), "output_frame:=tcp")
    assert np.abs(arm.outputs() - [0, -2, 0, 0, 0, 0]).max() < 1e-3
