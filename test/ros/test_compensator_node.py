"""The compensator over real rclpy, with the orientation from its topic."""

import signal
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Empty, Float64MultiArray, String
from std_srvs.srv import Trigger

from ft_payload_estimator.io import calibration_to_yaml, save_calibration
from ft_payload_estimator.nodes import LATCHED
from support.calibrations import BIAS, random_corrections, reading, rigid
from support.live import CompensatorProbe
from support.ros import node_command, values, wrench_message

FZ = np.array([0.0, 0.0, 1.0, 0.0, 0.0, 0.0])
TILTED, TURNED = [0.8, 0.0, 0.0, 0.6], [0.0, 0.6, 0.0, 0.8]


class Cell(CompensatorProbe):
    def __enter__(self):
        super().__enter__()
        self.q, self.extra, self.oriented, self.truth, self.stamps = TILTED, 0.0, True, reading, []
        self._orientation = self.node.create_publisher(Float64MultiArray, "orientation", 10)
        self._active, self.late_s = None, 0.0
        return self

    def compensator(self, **parameters):
        usual = {"wrench_topic": "wrench", "orientation_topic": "orientation"}
        return self.start(node_command("compensator", **usual | parameters))

    def activate(self, calibration, topic="active_calibration"):
        self._active = self._active or self.node.create_publisher(String, topic, LATCHED)
        self._active.publish(String(data=calibration_to_yaml(calibration)))

    def feed(self):
        if self.oriented:
            self._orientation.publish(Float64MultiArray(data=self.q))
        message = wrench_message(self.truth(self.q) + self.extra, time.time() - self.late_s, "ft")
        self.stamps.append(message.header.stamp)
        self.sensor.publish(message)


@pytest.fixture
def cell(tmp_path):
    with Cell(tmp_path) as cell:
        yield cell


def test_wrench_contact_and_a_stale_orientation(cell):
    calibration = rigid(corrections=random_corrections(np.random.default_rng(0)))
    save_calibration(calibration, cell.folder / "cal.yaml")
    cell.truth = calibration.predict
    process = cell.compensator(calibration_file="cal.yaml")
    assert cell.says("no wrench arrives").level == DiagnosticStatus.ERROR
    output = cell.publishes(0.0, cell.feed)
    assert output.header.stamp in cell.stamps
    assert output.header.frame_id == "ft"
    cell.flags(cell.valid, True, cell.feed)

    for cell.extra, touched in ((10 * FZ, True), (0 * FZ, False)):
        cell.publishes(cell.extra, cell.feed)
        cell.flags(cell.contact, touched, cell.feed)

    cell.oriented = False
    assert cell.says("orientation is stale", cell.feed).level == DiagnosticStatus.ERROR
    cell.stamps.clear()
    cell.flags(cell.valid, False, cell.feed)
    cell.during(0.5, cell.feed)
    assert not [message for message in cell.wrenches if message.header.stamp in cell.stamps]
    cell.oriented, cell.q = True, TURNED
    cell.publishes(0.0, cell.feed)

    process.send_signal(signal.SIGINT)
    cell.until(lambda: process.poll() is not None, cell.feed)
    assert (process.returncode, "context is invalid" in cell.output) == (0, False), cell.output


def test_a_latched_calibration_its_successor_and_a_tare(cell):
    cell.activate(rigid(bias=BIAS - FZ))
    cell.compensator()
    cell.extra = 10 * FZ
    cell.publishes(11 * FZ, cell.feed)
    cell.activate(rigid())
    cell.says("waits until the arm is at rest and out of contact", cell.feed)
    cell.during(1.0, cell.feed)
    assert values(cell.wrenches[-1]) == pytest.approx(11 * FZ)
    cell.extra = 0.0
    cell.publishes(0.0, cell.feed)

    cell.extra = 15 * FZ  # a power cycle
    cell.activate(rigid(bias_valid=False))
    cell.says("the bias is invalid", cell.feed)
    cell.flags(cell.valid, False, cell.feed)
    tare = cell.node.create_client(Trigger, "payload_compensator/tare")
    cell.until(lambda: cell.call(tare, cell.feed).success)
    cell.publishes(0.0, cell.feed)
    cell.q, cell.extra = TURNED, 16 * FZ
    cell.publishes(FZ, cell.feed)


def test_the_tool_centre_point_and_a_file_that_changes(cell):
    save_calibration(rigid(), cell.folder / "cal.yaml")
    pose = [0.0, 0.0, 0.2, 0.0, 0.0, 0.0]
    # With no /clock, ROS time stands still. The heartbeat, which watches the file, must not.
    process = cell.compensator(
        calibration_file="cal.yaml", output_frame="tcp", output_pose=pose, use_sim_time=True
    )
    cell.extra = np.array([2.0, 0.0, 0.0, 0.0, 0.4, 0.0])
    assert cell.publishes([2, 0, 0, 0, 0, 0], cell.feed).header.frame_id == "tcp"
    save_calibration(rigid(bias=BIAS + FZ), cell.folder / "cal.yaml")
    cell.publishes([2, 0, -1, 0, 0, 0], cell.feed)
    process.terminate()
    assert process.wait(90) == 0, cell.output


def test_a_missing_file_is_bad_input(cell):
    assert cell.compensator(calibration_file="none.yaml").wait(90) == 2
    assert "error: none.yaml" in cell.output


def test_it_finds_a_service_in_a_namespace_and_heeds_its_word(cell):
    trust = cell.node.create_publisher(DiagnosticStatus, "/arm/calibration_trusted", LATCHED)
    zeroed = cell.node.create_publisher(Empty, "/arm/sensor_zeroed", 10)
    cell.activate(
        rigid(mass=0.9, provenance={"wrench_topic": "/wrench"}), "/arm/active_calibration"
    )
    changed = {"name": "tool_changed", "message": "The mass is 1.2 kg."}
    trust.publish(DiagnosticStatus(level=DiagnosticStatus.ERROR, **changed))
    cell.start(node_command("compensator", orientation_topic="orientation"))
    assert cell.says("The mass is 1.2 kg.", cell.feed).level == DiagnosticStatus.ERROR
    assert not cell.wrenches
    assert not any(message.data for message in cell.valid)

    cell.activate(rigid(provenance={"wrench_topic": "/wrench"}))
    trust.publish(DiagnosticStatus(level=DiagnosticStatus.OK, name="trusted"))
    cell.until(lambda: cell.wrenches, cell.feed)
    assert values(cell.wrenches[0]) == pytest.approx(0.0, abs=1e-9)
    cell.until(zeroed.get_subscription_count, cell.feed)
    zeroed.publish(Empty())
    cell.says("the sensor has been zeroed", cell.feed)
    cell.flags(cell.valid, False, cell.feed)


def test_it_finds_the_store_and_drops_what_is_too_old(cell):
    active = cell.folder / "ros_home/auto_calibrate/tools/default/active.yaml"
    active.parent.mkdir(parents=True)
    save_calibration(rigid(provenance={"wrench_topic": "/wrench"}), active)
    process = cell.start(node_command("compensator", orientation_topic="orientation"))
    cell.publishes(0.0, cell.feed)

    cell.late_s, cell.extra = 1.0, FZ
    cell.says("too old", cell.feed)
    cell.flags(cell.valid, False, cell.feed)
    cell.late_s = 0.0
    process.send_signal(signal.SIGSTOP)  # as a starved machine does
    cell.during(0.3, cell.feed)
    cell.extra = 0.0
    cell.during(1.0, cell.feed)
    process.send_signal(signal.SIGCONT)
    cell.extra = 0.5 * FZ
    cell.publishes(0.5 * FZ, cell.feed)
    assert max(values(message)[2] for message in cell.wrenches) < 0.6
