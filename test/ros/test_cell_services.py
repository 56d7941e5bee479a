"""Finding the wrench topic, the tare, the go-ahead and the permit. None of it needs tf2."""

import time

import pytest
from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from auto_calibrate.ros.cell import Tare, TopicWrench
from auto_calibrate.ros.graph import Graph
from auto_calibrate.ros.nodes.hooks import GoAhead, subscribe_permit
from auto_calibrate.routine import CellError
from auto_calibrate.service import PermitOptions
from ft_payload_estimator import InputError
from support.driver import Driver


@pytest.fixture
def driver():
    with Driver(topic="/left/wrench") as driver:
        yield driver


def impatient(driver):
    return Graph(driver.graph.node, 0.3)


def test_the_only_wrench_topic_is_taken_and_several_are_listed(driver):
    driver.node.create_publisher(WrenchStamped, "/left/payload_compensator/wrench", 1)
    stream = TopicWrench(driver.graph, "", "/", time.monotonic)
    assert stream.input.topic == "/left/wrench"
    assert stream.drain().wrench[0, 2] == pytest.approx(11.77, abs=0.2)
    driver.node.create_publisher(WrenchStamped, "/right/wrench", 1)
    with pytest.raises(InputError, match="one of: /left/wrench, /right/wrench"):
        TopicWrench(driver.graph, "", "/", time.monotonic)
    assert TopicWrench(driver.graph, "", "/left", time.monotonic).input.topic == "/left/wrench"


def test_a_silent_topic_is_named_with_those_that_carry_a_wrench(driver):
    with pytest.raises(InputError, match=r"nothing publishes /cell/ft;.* on /left/wrench"):
        TopicWrench(impatient(driver), "ft", "/cell", time.monotonic)


def test_a_tare_works_or_says_why_not(driver):
    answers = [Trigger.Response(success=True), Trigger.Response(message="not in remote control")]
    driver.node.create_service(Trigger, "/zero", lambda *_: answers.pop(0))
    tare = Tare(driver.graph, "/zero")
    tare()
    with pytest.raises(CellError, match="not in remote control"):
        tare()
    with pytest.raises(InputError, match="one of: /zero"):
        Tare(impatient(driver), "/zreo")


def test_a_tare_that_hangs_ends_in_an_error(driver):
    driver.node.create_service(Trigger, "/zero", lambda _, response: time.sleep(1.0) or response)
    with pytest.raises(CellError, match="no answer"):
        Tare(driver.graph, "/zero", timeout_s=0.2)()


def test_each_move_needs_its_own_go_ahead_and_none_is_kept_for_later(driver):
    gate = GoAhead(driver.node)
    with driver.graph.client(Trigger, "/driver/go_ahead") as client:

        def go_ahead():
            return driver.graph.ask(client, Trigger.Request()).success

        assert not go_ahead()
        assert not gate.may_move("pose 1")
        assert go_ahead()
        assert not go_ahead()
        assert gate.may_move("pose 1")
        assert not gate.may_move("pose 2")


def test_the_permit_follows_its_topic(driver):
    assert subscribe_permit(driver.graph.node, PermitOptions()) is None
    permit = subscribe_permit(driver.graph.node, PermitOptions("/permit", 30.0))
    assert not permit.wait(0.1)
    publisher = driver.node.create_publisher(Bool, "/permit", 1)
    assert driver.graph.wait(lambda: publisher.publish(Bool(data=True)) or not permit.missing())
    publisher.publish(Bool(data=False))
    assert driver.graph.wait(permit.interrupt).cause == "permit_withdrawn"
