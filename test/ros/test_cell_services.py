"""Finding the wrench topic, the tare, the go-ahead and the permit. None of it needs tf2."""

import time
from threading import Timer

import pytest
from geometry_msgs.msg import WrenchStamped
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Float64
from std_srvs.srv import SetBool, Trigger

from auto_calibrate.ros.cell import SpeedScaling, Tare, TopicWrench
from auto_calibrate.ros.graph import LATCHED, Graph, spinning
from auto_calibrate.ros.nodes.hooks import GoAhead, subscribe_permit
from auto_calibrate.routine import CellError
from auto_calibrate.service import PermitOptions
from ft_payload_estimator import InputError
from support.driver import Driver
from support.ros import ros_node


@pytest.fixture
def driver():
    with Driver(topic="/left/wrench") as driver:
        yield driver


def impatient(driver):
    return Graph(driver.graph.node, 0.3)


def broadcast(driver, topic):
    publisher = driver.node.create_publisher(WrenchStamped, topic, 1)
    driver.node.create_timer(0.02, lambda: publisher.publish(WrenchStamped()))
    assert driver.graph.wait(lambda: driver.graph.node.count_publishers(topic))


def test_a_silent_or_filtered_or_estimated_wrench_is_no_candidate(driver):
    driver.node.create_publisher(WrenchStamped, "/left/unplugged", 1)
    for topic in ("/left/wrench_filtered", "/franka/external_wrench_in_stiffness_frame"):
        broadcast(driver, topic)
    assert TopicWrench(driver.graph, "", "/", time.monotonic).input.topic == "/left/wrench"
    with pytest.raises(InputError, match="estimated from joint torques"):
        TopicWrench(driver.graph, "", "/franka", time.monotonic)


def test_an_estimated_wrench_is_refused_though_its_sensors_name_is_found_late(driver):
    def answer(_, response):
        response.values = [
            Parameter("sensor_name", value="estimated_ft_sensor").get_parameter_value()
        ]
        return response

    with ros_node("broadcaster", start_parameter_services=False) as node, spinning(node):
        publisher = node.create_publisher(WrenchStamped, "~/wrench", 1)
        node.create_timer(0.02, lambda: publisher.publish(WrenchStamped()))
        late = Timer(2.5, node.create_service, (GetParameters, "~/get_parameters", answer))
        late.start()
        with pytest.raises(InputError, match="estimated_ft_sensor is estimated"):
            TopicWrench(driver.graph, "/broadcaster/wrench", "/", time.monotonic)
        late.join()


def test_the_speed_follows_a_urs_slider_and_its_program(driver):
    node = driver.node
    slider = node.create_publisher(Float64, "/ur/speed_scaling_state_broadcaster/speed_scaling", 1)
    program = node.create_publisher(Bool, "/ur/io/robot_program_running", LATCHED)
    graph = driver.graph
    assert graph.wait(lambda: all(map(graph.node.count_publishers, (slider.topic, program.topic))))
    ours, others = (SpeedScaling(graph, [name]) for name in ("/ur/arm", "/other/arm"))
    assert ours.factor() == 1.0
    assert graph.wait(lambda: slider.publish(Float64(data=2.0)) or ours.factor() == 0.02)
    program.publish(Bool(data=False))
    assert graph.wait(lambda: ours.factor() == 0.0)
    assert others.factor() == 1.0


def test_the_only_wrench_topic_is_taken_and_several_are_listed(driver):
    driver.node.create_publisher(WrenchStamped, "/left/payload_compensator/wrench", 1)
    stream = TopicWrench(driver.graph, "", "/", time.monotonic)
    assert stream.input.topic == "/left/wrench"
    assert stream.drain().wrench[0, 2] == pytest.approx(11.77, abs=0.2)
    broadcast(driver, "/right/wrench")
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


def test_a_tare_of_another_type_needs_its_request(driver):
    pytest.importorskip("rosidl_runtime_py")
    driver.node.create_service(
        SetBool, "/zero", lambda asked, _: SetBool.Response(success=asked.data)
    )
    Tare(driver.graph, "/zero", "{data: true}")()
    with pytest.raises(CellError, match="refused"):
        Tare(driver.graph, "/zero", "{data: false}")()
    for request in ("", "{command_id: 8}", "zero"):
        with pytest.raises(InputError, match=r"tare_request: .*SetBool.*fields \(data\)"):
            Tare(driver.graph, "/zero", request)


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
