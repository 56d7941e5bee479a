"""The service's topics and Triggers over real rclpy, with the embedded cell behind them."""

import shutil
import threading
from itertools import count

import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger

from auto_calibrate.cli.main import main
from auto_calibrate.ros.graph import Graph, spinning
from auto_calibrate.ros.nodes.hooks import subscribe_permit
from auto_calibrate.ros.nodes.recalibration.interface import Interface
from auto_calibrate.service import PermitOptions
from ft_payload_estimator.io import calibration_from_yaml
from ft_payload_estimator.nodes import LATCHED
from support.mistakes import codes
from support.service_site import Site
from support.waiting import wait_until

PATIENCE_S = 30.0
IN_FLIGHT_S = 2.0
_cells = count()


class Controller:
    """The cell's controller, which joins after the service has started."""

    def __init__(self, node):
        self.node = node
        self.states, self.calibrations, self.diagnoses, self.trust = [], [], [], []
        node.create_subscription(
            DiagnosticStatus, "calibration_trusted", self.trust.append, LATCHED
        )
        node.create_subscription(String, "recalibration/state", self._state, LATCHED)
        node.create_subscription(String, "active_calibration", self._calibration, LATCHED)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._diagnosis, 10)

    def call(self, name):
        graph = Graph(self.node, PATIENCE_S)
        with graph.client(Trigger, f"recalibration/{name}") as client:
            wait_until(client.service_is_ready)
            return client.call(Trigger.Request(), timeout_sec=PATIENCE_S)

    def publisher(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        wait_until(publisher.get_subscription_count)
        return publisher

    def _state(self, message):
        if self.states[-1:] != [message.data]:
            self.states.append(message.data)

    def _calibration(self, message):
        self.calibrations.append(message.data and calibration_from_yaml(message.data, "topic"))

    def _diagnosis(self, message):
        self.diagnoses += message.status


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("first_run"), tare=True)
    site.run()
    return site.store.path


@pytest.fixture
def site(first_run, tmp_path):
    return Site(shutil.copytree(first_run, tmp_path / "store"), tare=True)


@pytest.fixture
def nodes():
    context, namespace = rclpy.Context(), f"cell_{next(_cells)}"
    context.init()
    pair = [Node(n, namespace=namespace, context=context) for n in ("recalibration", "controller")]
    with spinning(pair[0]), spinning(pair[1]):
        yield pair
    for node in pair:
        node.destroy_node()
    context.shutdown()


@pytest.fixture
def controller(site, nodes):
    service = site.start()
    site.clock.sleep(0.1)
    service.look()
    Interface(nodes[0], service)
    controller = Controller(nodes[1])
    wait_until(lambda: controller.states and controller.calibrations and controller.diagnoses)
    return controller


def test_a_late_joiner_gets_the_calibration_the_state_and_diagnostics(site, controller):
    (calibration,) = controller.calibrations
    assert calibration.mass_kg == site.store.active().mass_kg
    assert controller.states == ["idle"]
    diagnosis = controller.diagnoses[-1]
    assert (diagnosis.level, diagnosis.hardware_id) == (DiagnosticStatus.OK, "default")
    assert {value.key: value.value for value in diagnosis.values}["bias_valid"] == "true"


def test_the_trust_is_latched_and_an_announced_tare_ends_it(site, controller):
    wait_until(lambda: controller.trust)
    assert (controller.trust[0].level, controller.trust[0].name) == (DiagnosticStatus.OK, "trusted")
    controller.publisher(Empty, "sensor_zeroed").publish(Empty())
    wait_until(lambda: controller.trust[-1].name == "bias_invalid")
    assert controller.trust[-1].level == DiagnosticStatus.ERROR
    assert not site.store.active().bias_valid
    site.ask("bias")
    wait_until(lambda: controller.trust[-1].level == DiagnosticStatus.OK)


def test_a_tare_is_announced_at_once_and_the_result_when_it_is_accepted(site, controller):
    def meanwhile():
        wait_until(
            lambda: controller.states[-1] == "busy" and not controller.calibrations[-1].bias_valid
        )

    site.later(4.0, meanwhile)
    assert site.ask("full").result.outcome == "accepted"
    wait_until(lambda: controller.states[-1] == "idle" and controller.calibrations[-1].bias_valid)
    assert [c.provenance["history"]["run"] for c in controller.calibrations] == [1, 1, 2]


def test_stop_ends_a_run_that_cannot_be_acknowledged_meanwhile(site, controller):
    answers = []
    site.later(IN_FLIGHT_S, lambda: answers.extend(map(controller.call, ("acknowledge", "stop"))))
    assert site.ask("check").result.stop.cause == "cancelled"
    assert [answer.success for answer in answers] == [False, True]


def test_a_contact_shows_as_latched_until_acknowledged(site, controller):
    site.fault("contact", IN_FLIGHT_S)
    site.ask("check")
    wait_until(lambda: controller.states[-1] == "latched")
    wait_until(lambda: controller.diagnoses[-1].level == DiagnosticStatus.ERROR)
    assert "contact" in controller.diagnoses[-1].message
    answer = controller.call("acknowledge")
    assert answer.success
    assert "contact" in answer.message
    wait_until(lambda: controller.states[-1] == "idle")


def test_a_changed_tool_is_published_only_once_it_is_accepted(site, controller):
    assert not controller.call("accept_change").success
    site.fault("tool_swap", mass_kg=2.0)
    assert codes(site.ask("full", supervised=True).result) == ["tool_changed"]
    wait_until(lambda: "change waits" in controller.diagnoses[-1].message)
    assert controller.calibrations[-1].mass_kg == pytest.approx(1.2, abs=0.01)
    assert controller.call("accept_change").success
    wait_until(lambda: abs(controller.calibrations[-1].mass_kg - 2.0) < 0.01)


def test_a_rollback_from_the_command_line_reaches_the_topic(site, controller):
    site.ask("bias", accept_change=True)
    assert main(["rollback", "--store", str(site.store.path)]) == 0
    wait_until(lambda: not controller.calibrations[-1].bias_valid)
    assert controller.calibrations[-1].provenance["history"]["run"] == 1


def test_the_topic_selects_the_tool(controller):
    tool = controller.publisher(String, "mounted_tool")
    tool.publish(String(data="drill"))
    wait_until(lambda: controller.calibrations[-1] == "")
    tool.publish(String(data="default"))
    wait_until(lambda: controller.calibrations[-1] != "")
    assert not controller.calibrations[-1].bias_valid


def test_a_tool_that_was_latched_before_the_start_is_heard(site, nodes):
    nodes[1].create_publisher(String, "mounted_tool", LATCHED).publish(String(data="drill"))
    Interface(nodes[0], site.start())
    wait_until(lambda: site.service.status().tool == "drill")


def test_the_permit_is_a_heartbeat_and_an_old_latched_true_is_none(site, nodes):
    heartbeat = nodes[1].create_publisher(Bool, "permit", LATCHED)
    heartbeat.publish(Bool(data=True))
    site.granted = None  # the topic takes the place of the site's own heartbeat
    site.permit = subscribe_permit(nodes[0], PermitOptions("permit", permit_timeout_s=5.0))
    site.start()
    wait_until(heartbeat.get_subscription_count)
    assert not site.permit.wait(0.5)
    assert codes(site.ask("check").result) == ["no_permit"]
    withdrawn = threading.Event()
    nodes[1].create_timer(0.05, lambda: heartbeat.publish(Bool(data=not withdrawn.is_set())))
    assert site.permit.wait(PATIENCE_S)
    site.later(IN_FLIGHT_S, lambda: (withdrawn.set(), wait_until(site.permit.missing)))
    result = site.ask("check").result
    assert (result.stop.cause, result.moved) == ("permit_withdrawn", True)
