"""Nodes that spin in threads of their own, and the ways in which we wait for the ROS graph."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from rclpy.exceptions import InvalidHandle, InvalidServiceNameException
from rclpy.node import Node
from rclpy.parameter import Parameter

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.nodes import LATCHED as LATCHED
from ft_payload_estimator.nodes import spinning as spinning

T = TypeVar("T")

DISCOVERY_S = 1.5  # before this, a list of candidates may lack some
_QUIET_S = 2.0  # a longer wait is announced
_POLL_S = 0.003
_LONGEST_BATCH = 200  # messages


def wait_for(probe: Callable[[], T], timeout_s: float) -> T:
    """Call ``probe`` until its value is true or the time is up, and return the last value."""
    deadline = time.monotonic() + timeout_s
    while not (value := probe()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return value


def call(client: Any, request: Any, timeout_s: float) -> Any:
    """A service's answer, or None. From Kilted on, rclpy raises where Jazzy's returns None."""
    try:
        return client.call(request, timeout_sec=timeout_s)
    except TimeoutError:
        return None


def resolve(namespace: str, name: str) -> str:
    """``name`` as a node in ``namespace`` would understand it."""
    return name if name.startswith("/") else f"{namespace.rstrip('/')}/{name}"


class Graph:
    """Our window on the ROS graph, for use from one thread while its nodes spin in others.

    Attributes:
        streams: The node for fast topics, which keeps ROS time. It serves only subscriptions.
    """

    def __init__(self, node: Any, timeout_s: float, streams: Any = None) -> None:
        self.node, self.timeout_s, self.streams = node, timeout_s, streams or node
        self._born = time.monotonic()

    def wait(self, probe: Callable[[], T], what: str = "") -> T:
        """`wait_for`, as long as the user lets ``what``, a part of the cell, take to appear."""
        if (value := wait_for(probe, min(_QUIET_S, self.timeout_s))) or self.timeout_s <= _QUIET_S:
            return value
        if what:
            print(f"Waiting up to {self.timeout_s:g} s for {what}", flush=True)
        return wait_for(probe, self.timeout_s - _QUIET_S)

    def discovered(self, probe: Callable[[], T]) -> T:
        """What ``probe`` finds once discovery has had its time."""
        time.sleep(max(0.0, self._born + DISCOVERY_S - time.monotonic()))
        return probe()

    def services(self, kind: str) -> list[str]:
        """The names of all services of a type that have a server."""
        named = self.node.get_service_names_and_types()
        return sorted(n for n, kinds in named if kind in kinds and self.node.count_services(n))

    def topics(self, kind: str) -> list[str]:
        """The names of all topics of a type that have a publisher."""
        named = self.node.get_topic_names_and_types()
        return sorted(n for n, kinds in named if kind in kinds and self.node.count_publishers(n))

    @contextmanager
    def client(self, kind: Any, name: str) -> Iterator[Any]:
        """A service client for a short while. Each one that is kept slows the executor."""
        try:
            client = self.node.create_client(kind, name)
        except InvalidServiceNameException:
            raise InputError("is no valid service name", where=repr(name)) from None
        try:
            yield client
        finally:
            self.node.destroy_client(client)

    def ask(self, client: Any, request: Any, timeout_s: float | None = None) -> Any:
        """The answer of a service that only reads, or None. DDS may lose a new client's first."""
        patience_s = 1.0
        deadline = time.monotonic() + (timeout_s or self.timeout_s)
        while wait_for(client.service_is_ready, deadline - time.monotonic()):
            response = call(client, request, patience_s)
            if response is not None or time.monotonic() > deadline:
                return response
            patience_s *= 2
        return None

    def latched(self, kind: Any, topic: str) -> Any:
        """The message that a latched topic holds, or None."""
        messages: list[Any] = []
        subscription = self.node.create_subscription(kind, topic, messages.append, LATCHED)
        self.wait(lambda: messages, topic)
        self.node.destroy_subscription(subscription)
        return messages[-1] if messages else None


@contextmanager
def open_graph(owner: Any, timeout_s: float) -> Iterator[Graph]:
    """A `Graph` on nodes beside ``owner``, so that no callback of the owner delays the sensor."""
    with (
        _node_beside(owner, "cell", simulated=False) as node,
        _node_beside(owner, "streams", owner.get_parameter("use_sim_time").value) as streams,
        spinning(node),
        _streaming(streams),
    ):
        yield Graph(node, timeout_s, streams)


@contextmanager
def _node_beside(owner: Any, suffix: str, simulated: bool) -> Iterator[Any]:
    name = f"{owner.get_name()}_{suffix}"
    node = Node(
        name,
        namespace=owner.get_namespace(),
        context=owner.context,
        cli_args=["--ros-args", "-r", f"__node:={name}"],  # over a launch file's name for owner
        start_parameter_services=False,
        enable_rosout=False,
        parameter_overrides=[
            Parameter("use_sim_time", value=simulated),
            Parameter("start_type_description_service", value=False),
        ],
    )
    try:
        yield node
    finally:
        node.destroy_node()


@contextmanager
def _streaming(node: Any) -> Iterator[None]:
    """Serve ``node``'s subscriptions by polling, as ``rclpy.wait_for_message`` takes a message.

    An executor spends 0.4 ms on each message. With a 1 kHz sensor beside a robot's joint states
    and tf it would fall behind, and so would the guard. Each subscription gets at most one queue
    of messages in a round, so that a flood or a slow callback does not starve the others.
    """
    done = threading.Event()

    def poll() -> None:
        while not done.wait(_POLL_S) and node.context.ok():
            for subscription in list(node.subscriptions):
                with suppress(InvalidHandle), subscription.handle:
                    for _ in range(min(subscription.qos_profile.depth, _LONGEST_BATCH)):
                        taken = subscription.handle.take_message(
                            subscription.msg_type, subscription.raw
                        )
                        if taken is None:
                            break
                        subscription.callback(taken[0])

    thread = threading.Thread(target=poll, name=node.get_name(), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
