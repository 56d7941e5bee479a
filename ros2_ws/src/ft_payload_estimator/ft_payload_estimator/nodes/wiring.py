"""What every node needs: its subscriptions, its parameters, its thread and its exit status."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import InvalidHandle, InvalidTopicNameException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from ft_payload_estimator.cli import reporting_failures
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters

P = TypeVar("P", bound=Parameters)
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


def declare(node: Any, group: type[P]) -> P:
    """Declare each of ``group``'s parameters on ``node``, read-only, and return their values.

    Typing is ours, not ROS's, so that ``60`` serves as well as ``60.0``.

    Raises:
        InputError: A value has the wrong type or is out of range.
    """
    values = {}
    for name, declaration in group.declarations().items():
        if not node.has_parameter(name):
            descriptor = ParameterDescriptor(
                description=declaration.doc, read_only=True, dynamic_typing=True
            )
            default = declaration.default
            if isinstance(default, tuple):
                default = list(default) or None  # ROS has no empty list
            node.declare_parameter(name, default, descriptor)
        if (value := node.get_parameter(name).value) is not None:
            values[name] = declaration.from_ros(value)
    return group.from_mapping(values, where="parameter")


def run_node(
    main: Callable[[], int | None], args: Sequence[str] | None = None, *, own_signals: bool = False
) -> int:
    """Call ``main`` with rclpy running, and return the exit status.

    A node that moves an arm passes ``own_signals``: rclpy's handlers would shut the context down
    before the stop is sent. For any other node, Ctrl-C is the normal end.
    """
    signals = rclpy.SignalHandlerOptions.NO if own_signals else rclpy.SignalHandlerOptions.ALL
    if not own_signals:
        signal.signal(signal.SIGINT, _interrupt_once)

    def until_shutdown() -> int | None:
        try:
            rclpy.init(args=None if args is None else list(args), signal_handler_options=signals)
        except RuntimeError as error:
            problem = str(error).partition(", at ")[0]
            advice = "Check each flag and parameter file."
            raise InputError(problem, where="--ros-args", advice=advice) from None
        try:
            return main()
        except (KeyboardInterrupt, Exception) as error:
            # A signal shuts the context down under a busy node, whose next call then fails.
            if own_signals or (rclpy.ok() and not isinstance(error, KeyboardInterrupt)):
                raise
            return 0

    try:
        return reporting_failures(until_shutdown)
    finally:
        rclpy.try_shutdown()
        if not own_signals:
            signal.signal(signal.SIGINT, signal.SIG_IGN)


def _interrupt_once(*_: object) -> None:
    """Under ros2 launch one Ctrl-C arrives twice: from the terminal, and from the launcher."""
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt


@contextmanager
def spinning(node: Any) -> Iterator[None]:
    """Run ``node``'s callbacks in the background."""
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    done = threading.Event()
    bell = node.create_guard_condition(done.set)  # executor.wake() does not end spin_once()

    def spin() -> None:
        try:
            while not done.is_set() and node.context.ok():
                with suppress(InvalidHandle):  # another thread has just destroyed an entity
                    executor.spin_once()
        except Exception:
            if node.context.ok():  # or else a signal has shut it down under the executor
                raise

    thread = threading.Thread(target=spin, name=node.get_name(), daemon=True)
    thread.start()
    try:
        yield
    finally:
        bell.trigger()
        thread.join()
        executor.shutdown()
        node.destroy_guard_condition(bell)
