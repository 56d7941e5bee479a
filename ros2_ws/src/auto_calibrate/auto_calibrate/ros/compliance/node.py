"""The node of compliance.launch.py: find the cell, take the arm, and give it back."""

import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rclpy.logging import get_logging_directory
from rclpy.node import Node
from rclpy.parameter import Parameter

from auto_calibrate.acceptance import Refusal
from auto_calibrate.compliance import (
    COMPENSATOR,
    NO_PUSH_TEST,
    Arm,
    ComplianceOptions,
    ControllerSpec,
    ModeStopped,
    parameter_file,
    plan_controllers,
    require_idle_store,
    require_usable,
)
from auto_calibrate.ros.cell import JointStates
from auto_calibrate.ros.cell.controller_manager import ControllerManager
from auto_calibrate.ros.compliance.calibration import ActiveCalibration
from auto_calibrate.ros.compliance.controllers import Controllers
from auto_calibrate.ros.compliance.discovery import find_arm, find_manager, require_available
from auto_calibrate.ros.compliance.mode import Mode
from auto_calibrate.ros.compliance.servo import NODE, Servo, find_servo_setup
from auto_calibrate.ros.graph import Graph, open_graph, resolve, spinning
from auto_calibrate.ros.nodes.calibrate import refuse_unknown_parameters
from auto_calibrate.ros.nodes.hooks import LauncherWatch
from auto_calibrate.routine import CombinedHooks, RunHooks
from auto_calibrate.service import StopOnSignal
from ft_payload_estimator import InputError, PayloadError
from ft_payload_estimator.nodes import declare, run_node

Specs = tuple[ControllerSpec, ControllerSpec]


def comply() -> None:
    """Run a mode until a signal ends it. Raises PayloadError for anything else that does."""
    launcher = LauncherWatch()
    node = Node("compliance", automatically_declare_parameters_from_overrides=True)
    refuse_unknown_parameters(node, [ComplianceOptions])
    options = declare(node, ComplianceOptions)
    require_idle_store(options)
    source = ActiveCalibration(node, options)
    print("Looking for the calibration, the robot and its sensor", flush=True)
    with spinning(node), open_graph(node, options.startup_timeout_s) as graph, ExitStack() as stack:
        calibration = source.require(options.startup_timeout_s)
        require_usable(calibration, options)
        manager = find_manager(graph, options, calibration)
        namespace = manager.namespace
        source.expect_trust_in(resolve(namespace, "calibration_trusted"))
        if manager.get_parameters(manager.name, ["use_sim_time"]) == [True]:
            graph.streams.set_parameters([Parameter("use_sim_time", value=True)])
        arm = find_arm(graph, manager, options, calibration)
        specs = plan_controllers(options, arm, calibration)
        require_available(graph, manager, arm, specs)
        nodes = {spec.name: {"type": spec.plugin, **spec.parameters} for spec in specs}
        setup = None
        if options.mode == "servo":
            setup = find_servo_setup(graph, options, calibration, arm, namespace)
            nodes[NODE] = setup.parameters
        _describe(manager, arm, calibration.total_mass_kg)
        if not calibration.push_test:
            print(NO_PUSH_TEST, flush=True)
        if options.dry_run:
            return _print_dry_run(nodes)
        joint_states = JointStates(graph, resolve(namespace, "joint_states"), time.monotonic)
        joint_states.require(arm.joints)
        folder, servo = _folder(), None
        if setup:
            servo = stack.enter_context(Servo(graph, options, arm, joint_states, setup))
            servo.start(folder)
        controllers = Controllers(graph, manager, arm, folder)
        mode = Mode(options, arm, calibration, source, manager, controllers, joint_states, servo)
        with StopOnSignal() as signals:
            return _take_and_give_back(graph, mode, specs, CombinedHooks(launcher, signals))


def _take_and_give_back(graph: Graph, mode: Mode, specs: Specs, hooks: RunHooks) -> None:
    taken = False
    try:
        if taken := _take(graph, mode, specs, hooks):
            mode.run(specs[1].name, hooks)
    except PayloadError as error:
        if not hooks.interrupt():  # Ctrl-C also ends a robot that was launched together with us
            raise (ModeStopped if taken else InputError)(str(error)) from None
    finally:
        try:
            mode.controllers.give_back()
            if taken:
                print(f"The mode has ended. {_holding(mode)}", flush=True)
        except Refusal as error:
            print(
                f"{error.problem} If it still runs, it gives the arm back when our heartbeat ends.",
                flush=True,
            )


def _take(graph: Graph, mode: Mode, specs: Specs, hooks: RunHooks) -> bool:
    compensator, mover = specs
    controllers, manager, options = mode.controllers, mode.manager, mode.options
    controllers.unload()
    controllers.load(compensator)
    controllers.load(mover)
    try:
        manager.switch([COMPENSATOR], [])
        if options.tare:
            mode.check_rest(before_tare=True)
            controllers.tare()
        force, torque = mode.check_rest()
        print(f"At rest {force:.2f} N and {torque:.3f} N·m are left", flush=True)
        require_available(graph, manager, mode.arm, specs)
        if isinstance(newest := mode.source.newest, str):
            raise InputError(newest)
        if hooks.interrupt():
            return False
        controllers.take(mover.name)
    except Refusal:
        mode.refuse_a_fault(within_s=1.0)
        raise
    if servo := mode.servo:
        servo.listen()
        controllers.on_wrench = servo.follow
        print(f"Publish geometry_msgs/TwistStamped on {servo.topic}, at 20 Hz or more", flush=True)
    print(f"The arm is compliant: {options.mode}. Ctrl-C gives it back", flush=True)
    return True


def _holding(mode: Mode) -> str:
    states = mode.manager.states()
    if all(states.get(name) == "active" for name in mode.arm.holders):
        return f"{', '.join(mode.arm.holders)} holds the arm"
    return "Another controller has the arm"


def _describe(manager: ControllerManager, arm: Arm, mass_kg: float) -> None:
    """What was inferred, so that a wrong guess is seen before the arm moves."""
    print(
        f"Manager {manager.name} at {arm.update_rate_hz:g} Hz, with {', '.join(arm.holders)}",
        f"Joints {', '.join(arm.joints)}, by {arm.command_interface}",
        f"Sensor {arm.sensor.name} on {arm.link}, with {mass_kg:.3f} kg",
        f"Tool frame {arm.tool_frame}",
        sep="\n",
        flush=True,
    )


def _print_dry_run(nodes: dict[str, dict[str, Any]]) -> None:
    brief = {
        name: {key: v for key, v in values.items() if not key.startswith("robot_description")}
        for name, values in nodes.items()
    }
    print(f"{parameter_file(brief)}Dry run: nothing was loaded", flush=True)


def _folder() -> Path:
    """For the parameter files and Servo's log. The manager must be able to read it."""
    logs = Path(get_logging_directory())
    logs.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="compliance_", dir=logs))
    folder.chmod(0o755)
    return folder


def _until_interrupted() -> None:
    try:
        with suppress(KeyboardInterrupt):  # nothing was loaded yet
            comply()
    except Refusal as error:
        raise InputError(str(error)) from None


def main() -> None:
    sys.exit(run_node(_until_interrupted, own_signals=True))
