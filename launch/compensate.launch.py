"""Publish the wrench without the tool's weight and the sensor's bias."""

from typing import Any

from auto_calibrate.ros.launch import bound_node, launch_description
from ft_payload_estimator.compensator import CompensatorOptions

HELP = {
    "namespace": "The node's namespace, in which relative topic names are resolved.",
    "use_sim_time": "true to follow /clock.",
}


def generate_launch_description() -> Any:
    """Each of the node's parameters is an argument."""
    return launch_description([CompensatorOptions], _compensator, HELP)


def _compensator(parameters: dict[str, Any], texts: dict[str, str]) -> list[Any]:
    values = {name: value for name, value in parameters.items() if value != []}
    options = {"output": "screen", "on_exit": _fail_with_node}
    return [bound_node("ft_payload_estimator", "compensate_payload", texts, [values], **options)]


def _fail_with_node(event: Any, context: Any) -> None:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"the compensator ended with status {event.returncode}")
