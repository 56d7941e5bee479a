"""May a run start, as far as the store can tell, and what does it build on?"""

from dataclasses import replace

from auto_calibrate.acceptance.operations import change_advice
from auto_calibrate.acceptance.push_test import push_failures
from auto_calibrate.acceptance.set_payload import preset_change
from auto_calibrate.routine import Job, RunError
from auto_calibrate.store import History, Latch, Store, StoreDamaged
from ft_payload_estimator import Finding, FitOptions

CHECK_POSES = 4
_FULL_RUN = "Make a supervised full run."


class Refusal(RunError):
    """A run may not start."""

    def __init__(self, code: str, message: str, advice: str) -> None:
        super().__init__(Finding(code, message, advice))


def require_unlatched(store: Store, latch: Latch | None) -> None:
    """Raise Refusal, with the way out, if there is a ``latch``."""
    if latch:
        advice = (
            f"Look at the cell, then run {store.command('acknowledge')} or call the acknowledge "
            "service."
        )
        raise Refusal("latched", f"The cell is latched by {latch}.", advice)


def admit(
    store: Store,
    history: History,
    job: Job,
    fit_options: FitOptions,
    *,
    supervised: bool,
    accept_change: bool = False,
) -> Job:
    """``job`` with the tool's calibration and, if it replays one, its route. Changes nothing.

    Raises:
        Refusal: It may not start.
        StoreDamaged: It needs a file that is damaged.
    """
    require_unlatched(store, store.latch_file.read())
    store.mounted()  # an accepted result is recorded there, after all the moves
    starts_afresh = supervised and job.mode == "full"
    # A lost file has nothing in it to keep, and the gates still have the last good run.
    active = None if starts_afresh and not history.active_path.exists() else history.active()
    if active is None and job.mode in ("check", "bias"):
        message = f"The tool {history.tool!r} has no calibration for a {job.mode} run to build on."
        raise Refusal("no_calibration", message, _FULL_RUN)
    if not starts_afresh and job.mode != "return" and (failures := push_failures(active)):
        raise Refusal(failures[0].code, failures[0].message, failures[0].advice)
    if (job.mode == "bias" or not supervised) and (change := history.change()):
        message = f"Run {change.run} found a change. {change.message}"
        raise Refusal("tool_changed", message, change_advice(history, change))
    if job.mode in ("check", "bias") and (message := preset_change(active, fit_options)):
        raise Refusal("preset_changed", message, "Make a full run, or set the old payload again.")
    # After a change that the operator knows of, the old calibration explains nothing.
    job = replace(job, previous=None if accept_change and starts_afresh else active or job.previous)
    if job.mode == "return":
        if (route := history.way_back() or history.route()) is None:
            message = f"No route of the tool {history.tool!r} is stored."
            raise Refusal("no_way_back", message, "Jog the arm back to its start.")
        return replace(job, route=route)
    if supervised or job.mode == "bias":
        return job
    if (route := history.route()) is None:
        message = f"Nobody has seen the arm move with the tool {history.tool!r} as it is now."
        raise Refusal("no_supervised_run", message, _FULL_RUN)
    return replace(job, route=route.shortened(CHECK_POSES) if job.mode == "check" else route)


def damage_passed_over(history: History) -> tuple[Finding, ...]:
    """A warning for each damaged file that a run which was admitted has gone without."""
    warnings = []
    for read in (history.active, history.change):
        try:
            read()
        except StoreDamaged as error:
            advice = "An accepted result replaces it. The gates use the last good run."
            warnings.append(Finding("damaged_store", f"{error.where}: {error.problem}", advice))
    return tuple(warnings)
