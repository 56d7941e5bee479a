"""A run's progress and its result, for the terminal and the launch log."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from rich.console import Console

from auto_calibrate.routine import Outcome, Progress, Route, RunHooks, RunResult
from auto_calibrate.service.status import check_summary
from auto_calibrate.store import describe_time
from ft_payload_estimator.report import print_calibration, print_findings


class ConsoleProgress(RunHooks):
    """One plain line for each step, which reads the same in a terminal and in a log."""

    def progress(self, progress: Progress) -> None:
        line = {
            "checking": "Checking the sensor, the arm and every pose",
            "moving": f"[{progress.done + 1}/{progress.total}] Moving to {progress.text}",
            "returning": f"Returning: {progress.text}",
            "fitting": f"Fitting {progress.text or f'{progress.done} poses'}",
            "paused": progress.text,
        }.get(progress.phase)
        if line:
            print(line, flush=True)

    def planned(self, route: Route) -> None:
        if sweep := route.sweep:
            print(f"Planned a sweep of {sweep.duration_s:.1f} s, clear of the scene", flush=True)
        else:
            print(f"Planned {route.poses} poses, all reachable", flush=True)

    def taring(self) -> None:
        print("Taring the sensor", flush=True)


def print_result(result: RunResult, console: Console | None = None) -> None:
    """Print the plan of a dry run or the values of a calibration, the findings and the outcome."""
    console = console or Console()

    def say(text: str, style: str = "") -> None:
        console.print(text, style=style, markup=False, highlight=False, soft_wrap=True)

    if result.outcome is Outcome.READY:
        for leg in result.route.legs if result.route else ():
            say(f"  {leg.role:<10} {leg.trajectory.duration_s:5.1f} s  {leg.label}")
        for name, value in result.checks.items():
            say(f"{name}: {_short(value)}")
        for sentence in _forecasts(result.checks):
            say(sentence, "bold")
    if result.calibration is not None:
        print_calibration(replace(result.calibration, findings=()), console)
    if checked := check_summary(result):
        say(checked)
    print_findings(result.findings, console)
    time = f"Robot time: {describe_time(result)}" if result.moved else "Nothing moved"
    style = "bold red" if result.outcome.exit_code else "bold green"
    say(f"Outcome: {result.outcome.value}. {time}.", style)


def _forecasts(checks: Mapping[str, Any]) -> Iterator[str]:
    sweep = checks.get("expected_of_sweep")
    if push := checks.get("noticed_push_N"):
        first = "at the sweep's start" if sweep else "in the first move"
        later = "in its second half" if sweep else "once the poses have weighed the tool"
        yield (
            f"The guard will notice a sudden push of {push['sudden']:.0f} N. A push that builds up "
            f"slowly needs {push['slow_first_move']:.0f} N {first}, and "
            f"{push['slow_later']:.0f} N {later}."
        )
        if "like_a_weight" in push:
            yield (
                "The sensor reads about zero, which can hide a heavy tool. A push that grows as "
                f"such a weight would can reach {push['like_a_weight']:.0f} N {first}. "
                "Set max_tool_mass_kg to rule that out."
            )
    if (expected := sweep or checks.get("expected_accuracy")) and "assumed_mass_kg" in expected:
        yield (
            f"For a tool of {expected['assumed_mass_kg']:.3g} kg, expect 95% intervals of about "
            f"±{expected['mass_kg']:.2g} kg and ±{1e3 * expected['com_m']:.2g} mm."
        )
    if sweep:
        needed, present = (
            f"{sweep[f'{which}speed_rad_s']:g} rad/s and "
            f"{sweep[f'{which}acceleration_rad_s2']:g} rad/s²"
            for which in ("needed_", "")
        )
        enough = sweep["needed_acceleration_rad_s2"] <= sweep["acceleration_rad_s2"]
        yield (
            f"An inertia of {1e3 * sweep['assumed_inertia_kgm2']:g} g·m² will be known to about "
            f"±{sweep['inertia_share']:.0%} at the wrist's present {present}. "
            + ("That is fast enough for ±10%." if enough else f"For ±10% it would need {needed}.")
        )


def _short(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_short(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_short, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
