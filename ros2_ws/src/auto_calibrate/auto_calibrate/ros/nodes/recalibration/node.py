"""Put the service together, and keep it going until a signal."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rclpy.node import Node

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.poses import load_pose_set
from auto_calibrate.ros.attach import MoveItCell, open_cell
from auto_calibrate.ros.graph import spinning
from auto_calibrate.ros.nodes.calibrate import declare_settings, refuse_unknown_parameters
from auto_calibrate.ros.nodes.hooks import LauncherWatch, subscribe_permit
from auto_calibrate.ros.nodes.recalibration.action import CalibrateServer
from auto_calibrate.ros.nodes.recalibration.interface import Interface
from auto_calibrate.ros.options import SERVICE_GROUPS, CellOptions, parse_tool_shape
from auto_calibrate.routine import CombinedHooks
from auto_calibrate.service import (
    PermitOptions,
    Recalibrator,
    ServiceOptions,
    StopOnSignal,
    Tool,
    Toolbox,
    load_toolbox,
)
from auto_calibrate.store import Store, default_store_path
from ft_payload_estimator.nodes import declare, run_node

_IDLE_S = 0.05
_HANDOVER_S = 0.5  # for the result of an interrupted goal to reach its client


@dataclass
class SharedMoveItCell:
    """The service's `SharedCell`."""

    cell: MoveItCell

    def prepare(self, tool: Tool) -> None:
        """Check the controllers and the start, with the tool's shape in the scene."""
        self.cell.arm.prepare(tool.shape)

    def other_goal(self) -> str:
        return self.cell.arm.busy()


def serve() -> int:
    launcher, signals = LauncherWatch(), StopOnSignal()
    ending = CombinedHooks(launcher, signals)
    node = Node("recalibration", automatically_declare_parameters_from_overrides=True)
    refuse_unknown_parameters(node, SERVICE_GROUPS)
    options, cell_options = declare(node, ServiceOptions), declare(node, CellOptions)
    permit_options = declare(node, PermitOptions)
    options.require_permit(bool(permit_options.permit_topic))
    toolbox = _toolbox(node, options, cell_options)
    store = Store(options.store or default_store_path(), options.rehearsal)
    permit = subscribe_permit(node, permit_options)
    node.get_logger().info("Looking for the robot and its sensor")
    with open_cell(node, cell_options, toolbox.common.settings) as cell:
        service = Recalibrator(SharedMoveItCell(cell), store, toolbox, options, permit)
        Interface(node, service, ending)
        CalibrateServer(node, service)
        with signals, spinning(node):
            status = service.status()
            node.get_logger().info(f"Ready, with tool {status.tool}. {status.health()[1]}")
            while not ending.interrupt():
                service.step()
                time.sleep(_IDLE_S)
            time.sleep(_HANDOVER_S)
    return 0


def _toolbox(node: Any, options: ServiceOptions, cell_options: CellOptions) -> Toolbox:
    common = Tool(
        settings=declare_settings(node),
        gates=declare(node, GateOptions),
        pose_set=load_pose_set(options.pose_set) if options.pose_set else None,
        shape=cell_options.tool_shape,
    )
    toolbox = Toolbox(common)
    if options.tools_file:
        toolbox = load_toolbox(Path(options.tools_file).expanduser(), common, parse_tool_shape)
    if options.tool:
        toolbox.find(options.tool)
    return toolbox


def main() -> None:
    sys.exit(run_node(serve, own_signals=True))
