"""The compensator's services for what a gripper picks up."""

import json
import time
from typing import Any

from geometry_msgs.msg import InertiaStamped
from std_srvs.srv import Trigger

from ft_payload_estimator.compensator import Compensator, Weighing
from ft_payload_estimator.errors import PayloadError
from ft_payload_estimator.estimation import Workpiece
from ft_payload_estimator.nodes.wiring import LATCHED
from ft_payload_estimator.nodes.wrench_stream import WrenchStream


class WorkpieceServices:
    """``~/weigh``, ``~/release`` and the latched ``~/workpiece``."""

    def __init__(self, node: Any, compensator: Compensator, stream: WrenchStream) -> None:
        self._node, self._compensator, self._stream = node, compensator, stream
        self._asked: list[tuple[Weighing, Any]] = []
        self._publisher = node.create_publisher(InertiaStamped, "~/workpiece", LATCHED)
        node.create_service(Trigger, "~/release", self._release)
        service = node.create_service(Trigger, "~/weigh", lambda _request, response: response)
        # The answer waits for wrenches, and the events executor runs no coroutine as a service.
        # So the weighing begins where the executor would send the answer.
        self._send, service.send_response = service.send_response, self._weigh
        self._announce()

    def poll(self) -> None:
        """Call after each tick of the compensator."""
        if self._compensator.workpiece is not self._announced:
            self._announce()
        while self._asked and (self._asked[0][0].result or self._asked[0][0].refusal):
            weighing, header = self._asked.pop(0)
            self._answer(header, weighing.result, weighing.refusal)

    def _weigh(self, _response: Any, header: Any) -> None:
        try:
            self._asked.append((self._compensator.weigh(time.monotonic()), header))
        except PayloadError as error:
            self._answer(header, None, str(error))

    def _answer(self, header: Any, piece: Workpiece | None, refusal: str) -> None:
        text = self._as_json(piece) if piece else f"not weighed: {self._stream.explained(refusal)}"
        self._node.get_logger().info(text)
        self._send(Trigger.Response(success=piece is not None, message=text), header)

    def _release(self, _request: Any, response: Any) -> Any:
        piece = self._compensator.workpiece
        self._compensator.release()
        self.poll()
        response.success = True
        response.message = f"released {piece.mass_kg:.3f} kg" if piece else "nothing was carried"
        self._node.get_logger().info(response.message)
        return response

    def _announce(self) -> None:
        self._announced = piece = self._compensator.workpiece
        message = InertiaStamped()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.header.frame_id = self._stream.sensor_frame
        if piece:
            message.inertia.m, centre = piece.mass_kg, message.inertia.com
            centre.x, centre.y, centre.z = (
                self._compensator.output_R_sensor @ piece.com_m
            ).tolist()
        self._publisher.publish(message)

    def _as_json(self, piece: Workpiece) -> str:
        piece = piece.rotated(self._compensator.output_R_sensor)
        return json.dumps(
            {
                "mass_kg": round(piece.mass_kg, 4),
                "mass_ci95_kg": round(piece.mass_ci95_kg, 4),
                "com_m": (piece.com_m.round(4) + 0.0).tolist(),
                "com_ci95_m": piece.com_ci95_m.round(4).tolist(),
                "unseen_axes": (piece.unseen_axes.round(3) + 0.0).tolist(),
                "frame_id": self._stream.sensor_frame,
            }
        )
