"""The node of auto_calibrate.launch.py: one calibration, and an exit status."""

import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rich.console import Console

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.poses import load_pose_set
from auto_calibrate.ros.attach import MoveItCell, open_cell
from auto_calibrate.ros.graph import spinning
from auto_calibrate.ros.nodes.hooks import GoAhead, LauncherWatch, subscribe_permit
from auto_calibrate.ros.nodes.pendant import (
    TcpSpread,
    check_before_moving,
    offer,
    require_stated_tcp,
    send_and_verify,
)
from auto_calibrate.ros.nodes.preview import Preview
from auto_calibrate.ros.options import ONE_SHOT_GROUPS, CellOptions, OneShotOptions
from auto_calibrate.routine import CombinedHooks, Job, Outcome, RunHooks, RunResult, Settings
from auto_calibrate.service import (
    ConsoleProgress,
    PermitOptions,
    StopOnSignal,
    print_result,
    run_and_record,
)
from auto_calibrate.store import Store, check_tool_name, default_store_path
from ft_payload_estimator.errors import InputError, PayloadError
from ft_payload_estimator.nodes import declare, run_node
from ft_payload_estimator.parameters import Parameters, suggestion

_HANDOVER_S = 1.0  # for the preview to reach RViz before a dry run ends


def declare_settings(node: Any) -> Settings:
    """The routine's parameters, declared on ``node``."""
    groups: dict[str, Any] = {name: declare(node, group) for name, group in Settings.GROUPS.items()}
    return Settings(**groups)


def calibrate() -> int:
    """Check, calibrate, and say what came of it."""
    launcher = LauncherWatch()
    node = Node("auto_calibrate", automatically_declare_parameters_from_overrides=True)
    refuse_unknown_parameters(node, ONE_SHOT_GROUPS)
    options, cell_options = declare(node, OneShotOptions), declare(node, CellOptions)
    settings, gates = declare_settings(node), declare(node, GateOptions)
    job = Job(
        pose_set=load_pose_set(options.pose_set) if options.pose_set else None,
        dry_run=options.dry_run,
    )
    tool, store, folder = check_tool_name(options.tool), _store(options), _folder(options)
    permit = subscribe_permit(node, declare(node, PermitOptions))
    hooks: list[RunHooks] = [GoAhead(node)] if options.confirm else []
    print("Looking for the robot and its sensor", flush=True)
    with spinning(node), open_cell(node, cell_options, settings) as cell:
        hooks += [ConsoleProgress(), Preview(node, cell)]
        cell.arm.prepare()
        _describe(cell)
        check_before_moving(cell, settings.fit, options.send_payload)
        if options.send_payload and settings.tour.method == "sweep":
            require_stated_tcp(cell_options)
        if permit and not job.dry_run:
            if not permit.wait(min(cell_options.startup_timeout_s, 5.0)):
                advice = "Keep its heartbeat true for the whole run."
                raise InputError(permit.missing(), where="permit_topic", advice=advice)
            hooks.append(permit)
        with StopOnSignal() as signals:
            watching = CombinedHooks(launcher, signals, *hooks)

            def run(folder: Path) -> RunResult:
                result = run_and_record(
                    cell,
                    settings,
                    job,
                    CombinedHooks(watching, TcpSpread(cell)),
                    folder,
                    store,
                    tool,
                    gates=gates,
                    accept_change=options.accept_change,
                )
                launcher.interrupt()
                print_result(result, Console(width=100))
                print(f"Files: {folder}", flush=True)
                return result

            result = run(folder)
            if result.outcome is Outcome.ACCEPTED and result.calibration is not None:
                if not options.send_payload:
                    offer(cell, result.calibration)
                elif stop := watching.interrupt():
                    raise PayloadError(f"the payload was not sent. {stop.message}")
                else:
                    again = partial(run, folder / "after_sending")
                    result = send_and_verify(cell, result.calibration, store, again)
        if result.outcome is Outcome.READY:
            time.sleep(_HANDOVER_S)
    return int(result.outcome.exit_code)


def refuse_unknown_parameters(node: Any, groups: Sequence[type[Parameters]]) -> None:
    """Raise InputError for one that no group declares: a misspelt dry_run must not move the arm.

    ``node`` must have declared its parameters from the overrides.
    """
    known = [name for group in groups for name in group.declarations()]
    builtin = ("use_sim_time", "start_type_description_service", "qos_overrides.")
    for name in node.get_parameters_by_prefix(""):
        if name not in known and not name.startswith(builtin):
            raise InputError(f"unknown parameter {name!r}", advice=suggestion(name, known))


def _store(options: OneShotOptions) -> Store | None:
    if options.rehearsal:
        return Store(options.store, rehearsal=True) if options.store else None
    return Store(options.store or default_store_path())


def _folder(options: OneShotOptions) -> Path:
    default = f"calibration_runs/{time.strftime('%Y-%m-%d_%H-%M-%S')}"
    return Path(options.output_dir or default).expanduser().absolute()


def _describe(cell: MoveItCell) -> None:
    """What was inferred, so that a wrong guess is seen before the arm moves."""
    facts, arm = cell.provenance, cell.arm
    gravity = ", ".join(f"{value:.3f}" for value in cell.gravity_base.round(3) + 0.0)
    lines = [
        f"Group {facts['group']} on {', '.join(c.name for c in arm.controllers)}",
        f"Wrench {facts['wrench_topic']} in {facts['sensor_frame']}",
        f"Gravity ({gravity}) m/s² in {facts['base_frame']}",
        f"Tool's collision shape: {', '.join(arm.tool_parts) or 'NONE, so it is not checked'}",
    ]
    if label := facts.get("wrench_frame_id"):
        lines[1] += f", although its frame_id is {label}"
    print(*lines, sep="\n", flush=True)


def main() -> None:
    sys.exit(run_node(calibrate, own_signals=True))
