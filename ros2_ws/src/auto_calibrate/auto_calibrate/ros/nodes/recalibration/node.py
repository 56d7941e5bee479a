"""Put the service together, and keep it going until a signal."""

import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rclpy.node import Node

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.poses import load_pose_set
from auto_calibrate.ros.attach import MoveItCell, open_cell
from auto_calibrate.ros.graph import spinning
from auto_calibrate.ros.nodes.calibrate import declare_settings, refuse_unknown_parameters
from auto_calibrate.ros.nodes.hooks import LauncherWatch, subscribe_permit
from auto_calibrate.ros.nodes.pendant import TcpSpread
from auto_calibrate.ros.nodes.recalibration.action import CalibrateServer
from auto_calibrate.ros.nodes.recalibration.controller_switch import ControllerSwitch
from auto_calibrate.ros.nodes.recalibration.interface import Interface
from auto_calibrate.ros.options import SERVICE_GROUPS, CellOptions, parse_tool_shape
from auto_calibrate.ros.options.recalibration import SwitchOptions
from auto_calibrate.routine import CombinedHooks, RunHooks, Settings
from auto_calibrate.service import (
    PermitOptions,
    Recalibrator,
    ServiceOptions,
    Status,
    StopOnSignal,
    Tool,
    Toolbox,
    load_toolbox,
)
from auto_calibrate.store import Store, default_store_path
from ft_payload_estimator import InputError
from ft_payload_estimator.nodes import declare, run_node

_IDLE_S = 0.05
_HANDOVER_S = 0.5  # for the result of an interrupted goal to reach its client


class SharedMoveItCell:
    """The service's `SharedCell`. It has its ``cell`` once the robot has been found."""

    cell: MoveItCell
    status: Callable[[], Status]

    def __init__(self, switch: ControllerSwitch | None) -> None:
        self._switch = switch

    def prepare(self, tool: Tool) -> RunHooks:
        """Check the controllers and the start, with the tool's shape in the scene."""
        if self._switch:
            self._switch.take()
        self.cell.arm.prepare(tool.shape)
        return TcpSpread(self.cell)

    def release(self) -> None:
        if self._switch:  # what the monitor has seen dates from before the run
            self._switch.give_back(replace(self.status(), doubt=None, cell_down="").distrust())

    def other_goal(self) -> str:
        return self.cell.arm.busy()


def serve() -> int:
    launcher, signals = LauncherWatch(), StopOnSignal()
    ending = CombinedHooks(launcher, signals)
    node = Node("recalibration", automatically_declare_parameters_from_overrides=True)
    refuse_unknown_parameters(node, SERVICE_GROUPS)
    options, cell_options = declare(node, ServiceOptions), declare(node, CellOptions)
    permit_options, switching = declare(node, PermitOptions), declare(node, SwitchOptions)
    options.require_permit(bool(permit_options.permit_topic))
    toolbox = _toolbox(node, options, cell_options)
    store = Store(options.store or default_store_path(), options.rehearsal)
    shared = SharedMoveItCell(
        ControllerSwitch(node, switching) if switching.force_controller else None
    )
    service = Recalibrator(shared, store, toolbox, options, subscribe_permit(node, permit_options))
    shared.status = service.status
    Interface(node, service, ending)
    with ExitStack() as stack:
        with spinning(node):
            cell = _wait_for_cell(stack, node, cell_options, toolbox.common.settings, ending)
        if cell is None:
            return 0
        shared.cell = cell
        CalibrateServer(node, service)
        with signals, spinning(node):
            service.look()
            status = service.status()
            node.get_logger().info(f"Ready, with tool {status.tool}. {status.health()[1]}")
            while not ending.interrupt():
                service.step()
                time.sleep(_IDLE_S)
            time.sleep(_HANDOVER_S)
    return 0


def _wait_for_cell(
    stack: ExitStack, node: Any, options: CellOptions, settings: Settings, ending: RunHooks
) -> MoveItCell | None:
    """The cell, however late its parts come up; None if the service is to end first."""
    node.get_logger().info("Looking for the robot and its sensor")
    said = ""
    while not ending.interrupt():
        deadline = time.monotonic() + options.startup_timeout_s
        try:
            return stack.enter_context(open_cell(node, options, settings))
        except InputError as error:
            if time.monotonic() < deadline:  # no wait ran out, so it is a mistake
                raise
            if str(error) != said:
                said = str(error)
                node.get_logger().warning(f"Still waiting: {said}")
    return None


def _toolbox(node: Any, options: ServiceOptions, cell_options: CellOptions) -> Toolbox:
    common = Tool(
        settings=declare_settings(node),
        gates=declare(node, GateOptions),
        pose_set=load_pose_set(options.pose_set) if options.pose_set else None,
        shape=cell_options.tool_shape,
    )
    if options.tools_file:
        return load_toolbox(Path(options.tools_file).expanduser(), common, parse_tool_shape)
    return Toolbox(common)


def main() -> None:
    sys.exit(run_node(serve, own_signals=True))
