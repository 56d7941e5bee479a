"""The wrench and orientation subscriptions, against publishers with the habits of real drivers."""

import time

import pytest
from geometry_msgs.msg import Wrench, WrenchStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Float64MultiArray

from ft_payload_estimator import FitOptions
from ft_payload_estimator.nodes import LATCHED, WrenchInput, declare
from ft_payload_estimator.nodes.orientation import TopicOrientation
from support.ros import ros_node
from support.waiting import wait_until


@pytest.fixture
def node():
    with ros_node() as node:
        yield node


def publish_until(node, publisher, message, condition):
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)

    def step():
        publisher.publish(message)
        executor.spin_once(timeout_sec=0.02)

    wait_until(condition, step)
    executor.remove_node(node)
    executor.shutdown()


@pytest.mark.parametrize(("qos", "sec"), [(10, 1234), (qos_profile_sensor_data, 0), (LATCHED, -5)])
def test_any_qos_is_heard_and_a_missing_stamp_is_replaced(node, qos, sec):
    wrenches = WrenchInput(node, "wrench", clock=lambda: 7.0)
    message = WrenchStamped()
    message.header.stamp.sec, message.header.frame_id, message.wrench.torque.y = sec, "/ft", 0.5
    publisher = node.create_publisher(WrenchStamped, "wrench", qos)
    publish_until(node, publisher, message, lambda: wrenches.last_arrival)
    arrival, stamp, wrench = wrenches.drain()
    assert (arrival[0], wrenches.frame_id) == (7.0, "ft")
    assert stamp[0] == (sec if sec > 0 else pytest.approx(time.time(), abs=30))
    assert wrench[0].tolist() == [0, 0, 0, 0, 0.5, 0]
    assert wrenches.drain()[2].shape == (0, 6)


def test_another_message_type_is_named(node):
    wrenches = WrenchInput(node, "unstamped")
    with ros_node() as driver:
        publisher = driver.create_publisher(Wrench, "unstamped", 10)
        publish_until(node, publisher, Wrench(), lambda: node.count_publishers("/unstamped"))
        assert "carries geometry_msgs/msg/Wrench, not" in wrenches.why_silent()


def test_the_orientation_topic_is_checked_and_ages(node):
    orientation = TopicOrientation(node, "orientation")
    publisher = node.create_publisher(Float64MultiArray, "orientation", 10)
    for data in ([0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0]):
        message = Float64MultiArray(data=data)
        publish_until(node, publisher, message, lambda d=data: str(d) in orientation.why_silent())
        assert orientation.latest() is None
    message = Float64MultiArray(data=[0.0, 1.01, 0.0, 0.0, 99.0])
    publish_until(node, publisher, message, orientation.latest)
    time.sleep(0.1)
    quaternion, age_s = orientation.latest()
    assert quaternion.tolist() == [0, 1, 0, 0]
    assert 0.1 <= age_s < 60


def test_a_bare_y_is_an_axis_and_not_true():
    with ros_node(cli_args=["--ros-args", "-p", "mirrored_axis:=y"]) as node:
        assert declare(node, FitOptions).mirrored_axis == "y"
