"""How the world outside a node watches over a run: the permit, the go-ahead and the launcher."""

import os
import sys
import threading
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from auto_calibrate.routine import RunHooks, Stop
from auto_calibrate.service import Permit, PermitOptions
from ft_payload_estimator.nodes import subscribe


def subscribe_permit(node: Any, options: PermitOptions) -> Permit | None:
    """The configured permit, fed by its topic; None if there is none."""
    if not options.permit_topic:
        return None
    permit = Permit(options.permit_timeout_s)
    # Volatile, so that a latched "true" from long ago is no heartbeat.
    qos = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
    subscribe(node, Bool, options.permit_topic, lambda message: permit.beat(message.data), qos)
    return permit


class GoAhead(RunHooks):
    """Holds each move back until ``~/go_ahead`` is called. A call that comes early is refused."""

    def __init__(self, node: Any) -> None:
        self._lock = threading.Lock()
        self._waiting: str | None = None
        self._granted = False
        node.create_service(Trigger, "~/go_ahead", self._answer)
        self._service = f"{node.get_fully_qualified_name()}/go_ahead"

    def may_move(self, text: str) -> bool:
        with self._lock:
            if self._granted:
                self._granted, self._waiting = False, None
                return True
            announce, self._waiting = self._waiting is None, text
        if announce:
            print(
                f"To go ahead: ros2 service call {self._service} std_srvs/srv/Trigger", flush=True
            )
        return False

    def _answer(self, _request: Any, response: Any) -> Any:
        with self._lock:
            response.success = self._waiting is not None and not self._granted
            response.message = f"Moving to {self._waiting}" if response.success else "No move waits"
            self._granted |= response.success
        return response


class LauncherWatch(RunHooks):
    """Stops the run when the process that started us dies. SIGTERM ends ``ros2 launch`` alone."""

    def __init__(self) -> None:
        self._launcher = os.getppid()

    def interrupt(self) -> Stop | None:
        if os.getppid() == self._launcher:
            return None
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            for stream in (sys.stdout, sys.stderr):  # nobody reads them, and files are still due
                os.dup2(nowhere.fileno(), stream.fileno())
        return Stop("signal", "The launcher has ended.")
