"""Run a calibration on a simulated arm and sensor, without ROS.

The estimate is printed beside the truth. Everything is written to --out, unless --store names a
history.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console

from auto_calibrate.poses import load_pose_set
from auto_calibrate.routine import CombinedHooks, Job, RunResult
from auto_calibrate.service import ConsoleProgress, StopOnSignal, print_result, run_and_record
from auto_calibrate.sim import Truth, build_cell, comparison_table, settings_for
from auto_calibrate.sim.arm import load_description
from auto_calibrate.sim.scenario import Scenario, load_scenario
from auto_calibrate.store import DEFAULT_TOOL, REPORT, Store
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import parse_yaml

NAME = "sim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the run's folder")
    add("--pose-set", metavar="SET", help="a name or a file (default: designed for the arm)")
    add("--scenario", type=Path, metavar="FILE", help="the tool, sensor, obstacles and faults")
    add("--seed", type=int, default=0, metavar="N", help="picks the sensor and its noise")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a parameter of the run")
    add("--dry-run", action="store_true", help="check and plan, but move nothing")
    add = parser.add_argument_group("your own robot").add_argument
    add("--urdf", type=Path, metavar="FILE", help="in place of the demo arm")
    add("--sensor-frame", metavar="NAME", help="the link in which the sensor measures")
    add("--srdf", type=Path, metavar="FILE", help="says which links may touch")
    add = parser.add_argument_group("a history of runs").add_argument
    add("--store", type=Path, metavar="DIR", help="keep a history, with its gates and latch")
    add("--tool", metavar="NAME", help="the tool's name in the store")
    add("--accept-change", action="store_true", help="the tool is known to have changed")


def run(args: argparse.Namespace) -> int:
    """Rehearse one run and return its exit status."""
    _check(args)
    scenario = Scenario() if args.scenario is None else load_scenario(args.scenario)
    settings = settings_for(scenario, dict(map(_assignment, args.set)))
    pose_set = None if args.pose_set is None else load_pose_set(args.pose_set)
    reference = settings.tour.reference if pose_set is None else pose_set.reference
    arm = args.urdf and load_description(args.urdf, args.sensor_frame, args.srdf)
    simulation = build_cell(scenario, args.seed, arm, "up" if reference == "up" else "down")
    store = None if args.store is None else Store(args.store, rehearsal=True)
    # A full disk would swallow the progress too, where that is sent to a file.
    quiet = any(fault.kind == "disk_full" for fault in scenario.faults)
    with StopOnSignal() as signals, simulation:
        result = run_and_record(
            simulation.cell,
            settings,
            Job(pose_set=pose_set, dry_run=args.dry_run),
            CombinedHooks(signals, simulation.hooks, *([] if quiet else [ConsoleProgress()])),
            args.out,
            store,
            args.tool or DEFAULT_TOOL,
            accept_change=args.accept_change,
        )
    _print(result, simulation.truth, settings.tour.max_tilt_deg, args.out)
    return int(result.outcome.exit_code)


def _check(args: argparse.Namespace) -> None:
    if args.seed < 0:
        raise InputError(f"must be 0 or more, not {args.seed}", where="--seed")
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"{args.out} is a file", where="--out", advice="Name a folder.")
    needs = [("urdf", "sensor_frame"), ("sensor_frame", "urdf"), ("srdf", "urdf")]
    for given, needed in [*needs, ("tool", "store"), ("accept_change", "store")]:
        if getattr(args, given) and not getattr(args, needed):
            raise InputError(f"--{given} needs --{needed}".replace("_", "-"))


def _assignment(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        advice = "Write NAME=VALUE, as in max_tilt_deg=45."
        raise InputError(f"{text!r} has no value", where="--set", advice=advice)
    name = name.strip().removesuffix(":")  # as on a launch file's command line
    return name, parse_yaml(value, f"--set {name}") if value else ""


def _print(result: RunResult, truth: Truth, max_tilt_deg: float, out: Path) -> None:
    console = Console()
    if result.calibration is not None:
        console.print(comparison_table(result.calibration, truth))
        force, torque = truth.error(result.calibration, max_tilt_deg)
        print(f"Error at fresh orientations: {force:.3f} N and {1e3 * torque:.1f} mN·m RMS")
    print_result(replace(result, calibration=None), console)
    if result.moved and (out / REPORT).exists():
        print(f"Report: {out / REPORT}")
