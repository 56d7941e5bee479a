"""Declared parameters as ROS parameters."""

from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor

from ft_payload_estimator.parameters import Parameters

P = TypeVar("P", bound=Parameters)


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
