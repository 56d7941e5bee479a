"""Zeroing the sensor through its driver's service."""

from typing import Any

from std_srvs.srv import Trigger

from auto_calibrate.ros.graph import Graph, call, wait_for
from auto_calibrate.routine import CellError
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import parse_yaml

TARE_TIMEOUT_S = 10.0
_TRIGGER = "std_srvs/srv/Trigger"


class Tare:
    """Calls a service of any type. The type is read from the ROS graph.

    Args:
        request: The request's fields as YAML, as for ``ros2 service call``.

    Raises:
        InputError: Nothing serves ``service``, or the request does not suit it. This is found out
            before anything moves.
    """

    def __init__(
        self, graph: Graph, service: str, request: str = "", timeout_s: float = TARE_TIMEOUT_S
    ) -> None:
        self._timeout_s = timeout_s

        def served_as() -> list[str]:
            kinds = dict(graph.node.get_service_names_and_types()).get(service, [])
            return list(kinds) if kinds and graph.node.count_services(service) else []

        if not (kinds := graph.wait(served_as, service)):
            offered = ", ".join(graph.services(_TRIGGER))
            advice = f"Set tare_service to one of: {offered}." if offered else "Leave it empty."
            raise InputError(f"nothing serves {service}", where="tare_service", advice=advice)
        kind = Trigger if kinds[0] == _TRIGGER else _service_type(kinds[0])
        self._request = _filled(kind.Request(), request, kinds[0])
        self._client = graph.node.create_client(kind, service)

    def __call__(self) -> None:
        """Raises CellError if the driver refuses or does not answer."""
        response = None
        if wait_for(self._client.service_is_ready, 1.0):
            response = call(self._client, self._request, self._timeout_s)
        if response is None:
            problem = "got no answer"
        elif not getattr(response, "success", True) or getattr(response, "ret", None):  # xArm's
            problem = f"was refused ({getattr(response, 'message', '') or response})"
        else:
            return
        advice = "Read the driver's log, or leave tare_service empty."
        raise CellError(f"the tare {problem}", where=self._client.service_name, advice=advice)


def _service_type(name: str) -> Any:
    from rosidl_runtime_py.utilities import get_service

    try:
        return get_service(name)
    except (ImportError, AttributeError):
        advice = "Source the workspace that has the driver's interfaces."
        raise InputError(f"{name} is not installed", where="tare_service", advice=advice) from None


def _filled(request: Any, text: str, kind: str) -> Any:
    fields = ", ".join(request.get_fields_and_field_types())
    advice = f"Write its fields ({fields or 'it has none'}) as for `ros2 service call`."
    if not text:
        if fields:  # with their defaults the call may do something else, or nothing
            raise InputError(f"is needed for a {kind}", where="tare_request", advice=advice)
        return request
    from rosidl_runtime_py import set_message_fields

    values = parse_yaml(text, "tare_request")
    try:
        set_message_fields(request, values)
    except (AttributeError, TypeError, ValueError, AssertionError) as error:
        raise InputError(f"is no {kind}: {error}", where="tare_request", advice=advice) from None
    return request
