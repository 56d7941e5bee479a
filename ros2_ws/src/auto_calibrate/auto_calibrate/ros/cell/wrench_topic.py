"""Which topic carries the sensor's raw wrench, and what kind of sensor is behind it."""

import re
from functools import partial
from typing import Any

from geometry_msgs.msg import WrenchStamped
from rcl_interfaces.srv import GetParameters
from rclpy.qos import qos_profile_sensor_data

from auto_calibrate.ros.graph import Graph, resolve, wait_for
from ft_payload_estimator.compensator import NODE_NAME as COMPENSATOR
from ft_payload_estimator.errors import InputError

_LISTEN_S = 1.0  # for a second topic to speak, once the first has
# On a busy machine, DDS finds a node's services seconds after its topics. But a driver may have no
# parameters, or never answer for them.
_PARAMETERS_S = 6.0
# KUKA's estimated_ft_sensor, and Franka's external_wrench_in_stiffness_frame and F_ext.
_ESTIMATED = re.compile(r"estimated?_(ft|wrench|force)|external_wrench_in_|\bF_ext\b")


def find_wrench_topic(graph: Graph, namespace: str) -> str:
    """The only topic in or below ``namespace`` on which a sensor's raw wrench arrives.

    Raises:
        InputError: There is none, or more than one. It lists the candidates.
    """

    def advertised() -> list[str]:
        topics = graph.topics("geometry_msgs/msg/WrenchStamped")
        return [topic for topic in topics if f"/{COMPENSATOR}/" not in topic]

    def nearby() -> list[str]:
        return [topic for topic in advertised() if topic.startswith(resolve(namespace, ""))]

    graph.wait(nearby, "a wrench topic")
    candidates = graph.discovered(nearby)
    if not candidates:
        problem = f"no topic below {namespace} carries geometry_msgs/WrenchStamped"
        advice = _choose(advertised()) if advertised() else "Start the sensor's driver."
        raise InputError(problem, where="wrench_topic", advice=advice)
    # A broadcaster always advertises ~/wrench_filtered beside ~/wrench.
    raw = [t for t in candidates if t.removesuffix("_filtered") not in set(candidates) - {t}]
    live = _speaking(graph, raw) if len(raw) > 1 else raw
    if not live:
        problem = f"nothing is sent on {', '.join(raw)}"
        raise InputError(problem, where="wrench_topic", advice="Start the sensor's driver.")
    if len(live) == 1:
        return live[0]
    measured = [topic for topic in live if not _is_estimated(topic, sensor_name(graph, topic))]
    if len(measured) > 1:
        problem = f"{len(measured)} topics below {namespace} carry geometry_msgs/WrenchStamped"
        raise InputError(problem, where="wrench_topic", advice=_choose(measured))
    return (measured or live)[0]


def sensor_name(graph: Graph, topic: str) -> str:
    """The ros2_control sensor that a force_torque_sensor_broadcaster puts on ``topic``, or ""."""

    def parameter_services() -> list[str]:
        served = graph.services("rcl_interfaces/srv/GetParameters")
        publishers = graph.node.get_publishers_info_by_topic(topic)
        names = (resolve(p.node_namespace, f"{p.node_name}/get_parameters") for p in publishers)
        return [name for name in names if name in served]

    patience_s = min(_PARAMETERS_S, graph.timeout_s)
    for service in wait_for(parameter_services, patience_s):
        with graph.client(GetParameters, service) as client:
            response = graph.ask(client, GetParameters.Request(names=["sensor_name"]), patience_s)
        if response and response.values:
            return str(response.values[0].string_value)
    return ""


def require_measured(topic: str, sensor: str) -> None:
    """Raise InputError if the names say that the wrench is estimated from joint torques."""
    if _is_estimated(topic, sensor):
        raise estimated_wrench(topic, sensor or "this topic")


def estimated_wrench(topic: str, source: str) -> InputError:
    """The refusal of a wrench that no wrist sensor has measured."""
    return InputError(
        f"the wrench of {source} is estimated from joint torques, not measured at the wrist",
        where=topic,
        advice="Its error follows the arm's joints, so no payload can be fitted to it. "
        "Set wrench_topic to a force/torque sensor's.",
    )


def _is_estimated(topic: str, sensor: str) -> bool:
    return bool(_ESTIMATED.search(f"{topic} {sensor}"))


def _speaking(graph: Graph, topics: list[str]) -> list[str]:
    heard: dict[str, Any] = {}
    subscriptions = [
        graph.node.create_subscription(
            WrenchStamped, t, partial(heard.__setitem__, t), qos_profile_sensor_data, raw=True
        )
        for t in topics
    ]
    if graph.wait(lambda: heard, "a wrench"):
        wait_for(lambda: len(heard) == len(topics), _LISTEN_S)
    for subscription in subscriptions:
        graph.node.destroy_subscription(subscription)
    return sorted(heard)


def _choose(topics: list[str]) -> str:
    return f"Set wrench_topic to the raw sensor's, one of: {', '.join(topics)}."
