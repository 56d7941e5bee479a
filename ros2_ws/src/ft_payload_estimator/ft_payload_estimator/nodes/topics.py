"""Subscribing to a topic that a user named, and saying why it is silent."""

from collections.abc import Callable
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ft_payload_estimator.errors import InputError

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def any_publisher(depth: int) -> Any:
    """The QoS of a subscription that hears reliable and best-effort publishers alike."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def subscribe(node: Any, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> Any:
    """``node.create_subscription``, raising InputError for a name that ROS does not allow."""
    try:
        return node.create_subscription(kind, topic, callback, qos)
    except InvalidTopicNameException:
        advice = "Use letters, digits, underscores and slashes."
        raise InputError(
            "is no valid topic name", where=f"topic {topic!r}", advice=advice
        ) from None


def silence(node: Any, topic: str, kind: str) -> str:
    """Why no message of ``kind`` may be arriving on ``topic``, with the topics that have one."""
    published = {info.topic_type for info in node.get_publishers_info_by_topic(topic)}
    if kind in published:
        return f"{topic} has a publisher, but it sends nothing"
    problem = f"nothing publishes {topic}"
    if published:
        problem = f"{topic} carries {', '.join(sorted(published))}, not {kind}"
    others = [
        name
        for name, kinds in node.get_topic_names_and_types()
        if kind in kinds and name != topic and node.count_publishers(name)
    ]
    return f"{problem}; {kind} is published on {', '.join(others)}" if others else problem
