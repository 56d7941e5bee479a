"""A run's progress and its result, for the terminal and the launch log."""

from collections.abc import Mapping

from rich.console import Console

from auto_calibrate.routine import Outcome, Progress, Route, RunHooks, RunResult
from auto_calibrate.store import describe_time
from ft_payload_estimator.report import calibration_table, print_findings


class ConsoleProgress(RunHooks):
    """One plain line for each step, which reads the same in a terminal and in a log."""

    def progress(self, progress: Progress) -> None:
        line = {
            "checking": "Checking the sensor, the arm and every pose",
            "moving": f"[{progress.done + 1}/{progress.total}] Moving to {progress.text}",
            "returning": f"Returning: {progress.text}",
            "fitting": f"Fitting {progress.done} poses",
        }.get(progress.phase)
        if line:
            print(line, flush=True)

    def planned(self, route: Route) -> None:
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
    if result.calibration is not None:
        console.print(calibration_table(result.calibration))
    print_findings(result.findings, console)
    time = f"Robot time: {describe_time(result)}" if result.moved else "Nothing moved"
    style = "bold red" if result.outcome.exit_code else "bold green"
    say(f"Outcome: {result.outcome.value}. {time}.", style)


def _short(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name} {_short(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_short, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
