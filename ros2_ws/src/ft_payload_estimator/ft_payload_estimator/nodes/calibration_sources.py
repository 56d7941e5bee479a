"""Where the compensator's calibration comes from, and the word that it no longer holds."""

import posixpath
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from std_msgs.msg import Empty, String

from ft_payload_estimator.compensator import (
    CALIBRATION_TOPIC,
    Compensator,
    CompensatorOptions,
    Updates,
    store_path,
)
from ft_payload_estimator.nodes.wiring import LATCHED, subscribe

DISCOVERY_S = 2.0  # a running service has been seen by then
SEARCH_S = 0.5


class CalibrationSources:
    """The named file and the recalibration service, or without either the store.

    A node with no namespace and no source named also follows the only service in any namespace.
    """

    def __init__(
        self, node: Any, options: CompensatorOptions, compensator: Compensator, wrench_topic: str
    ) -> None:
        """``wrench_topic`` is the resolved name that the user has chosen, if any."""
        self._node, self._options, self._compensator = node, options, compensator
        self._updates = Updates(compensator, options.calibration_file, wrench_topic)
        self._started = self._searched = time.monotonic()
        self._topic, self._served, self._trust_heard = "", False, False
        self._services: list[str] = []
        self._may_search = (
            node.get_namespace() == "/"
            and options.calibration_topic == CALIBRATION_TOPIC
            and not (options.calibration_file or options.store)
        )
        self._hear_zeroing("sensor_zeroed")
        if options.calibration_topic:
            self._follow(options.calibration_topic, chosen=True)

    @property
    def problem(self) -> str:
        """Why the newest calibration is not in use, or an empty string."""
        if len(self._services) > 1:
            return f"services publish {' and '.join(self._services)}; choose with the namespace"
        return self._updates.problem

    def poll(self) -> None:
        """Call several times a second."""
        self._updates.poll()
        options, now = self._options, time.monotonic()
        if options.calibration_file or (self._topic and self._node.count_publishers(self._topic)):
            return
        if self._may_search and now - self._searched >= SEARCH_S:
            self._searched = now
            self._search()
        # A service that has ended may have had another store: its last word stands.
        if not self._served and not self._services and now - self._started >= DISCOVERY_S:
            self._updates.poll_store(store_path(options.store), chosen=bool(options.store))

    def _search(self) -> None:
        self._services = [
            name
            for name, _ in self._node.get_topic_names_and_types()
            if posixpath.basename(name) == CALIBRATION_TOPIC and self._node.count_publishers(name)
        ]
        if len(self._services) == 1 and self._services != [self._topic]:
            self._node.get_logger().info(f"following {self._services[0]}")
            self._may_search = False
            self._follow(self._services[0], chosen=False)

    def _follow(self, topic: str, *, chosen: bool) -> None:
        def receive(message: Any) -> None:
            if not self._trust_heard and self._node.count_publishers(trust.topic_name):
                self._compensator.distrust("unheard", f"{trust.topic_name} has not arrived yet")
            self._served, self._may_search = True, False
            self._updates.receive(message.data, topic, chosen=chosen)

        self._topic = subscribe(self._node, String, topic, receive, LATCHED).topic_name
        folder = posixpath.dirname(self._topic)
        name = posixpath.join(folder, "calibration_trusted")
        trust = subscribe(self._node, DiagnosticStatus, name, self._trust, LATCHED)
        if folder != self._node.get_namespace():
            self._hear_zeroing(posixpath.join(folder, "sensor_zeroed"))

    def _trust(self, status: Any) -> None:
        self._trust_heard = True
        code = "" if status.level == DiagnosticStatus.OK else status.name or "untrusted"
        self._compensator.distrust(code, status.message)

    def _hear_zeroing(self, topic: str) -> None:
        subscribe(self._node, Empty, topic, lambda _: self._compensator.sensor_zeroed(), 10)
