"""The parameters of the nodes and launch files. Imports no ROS."""

from auto_calibrate.ros.options.arguments import as_text, declarations_of, parameter_values
from auto_calibrate.ros.options.declarations import (
    ONE_SHOT_GROUPS,
    CellOptions,
    OneShotOptions,
    SimulatedSensorOptions,
)
from auto_calibrate.ros.options.recalibration import SERVICE_GROUPS
from auto_calibrate.ros.options.tool_shape import EXAMPLES, WAIVED, ToolShape, parse_tool_shape

__all__ = [
    "EXAMPLES",
    "ONE_SHOT_GROUPS",
    "SERVICE_GROUPS",
    "WAIVED",
    "CellOptions",
    "OneShotOptions",
    "SimulatedSensorOptions",
    "ToolShape",
    "as_text",
    "declarations_of",
    "parameter_values",
    "parse_tool_shape",
]
