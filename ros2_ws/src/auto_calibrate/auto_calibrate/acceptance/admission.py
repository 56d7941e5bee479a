"""May a run start, as far as the store can tell, and what does it build on?"""

from dataclasses import replace

from auto_calibrate.routine import Job, RunError
from auto_calibrate.store import History, Latch, Store
from ft_payload_estimator import Finding

CHECK_POSES = 4


class Refusal(RunError):
    """A run may not start."""

    def __init__(self, code: str, message: str, advice: str) -> None:
        super().__init__(Finding(code, message, advice))


def require_unlatched(store: Store, latch: Latch | None) -> None:
    """Raise Refusal, with the way out, if there is a ``latch``."""
    if latch:
        advice = (
            f"Look at the cell, then run `auto-calibrate acknowledge --store {store.path}` or "
            "call the acknowledge service."
        )
        raise Refusal("latched", f"The cell is latched by {latch}.", advice)


def admit(
    store: Store, history: History, job: Job, *, supervised: bool, accept_change: bool
) -> Job:
    """``job`` with the tool's calibration and, if nobody watches, its route.

    The caller holds the store's lock.

    Raises:
        Refusal: It may not start.
        InputError: A file of the store is damaged.
    """
    require_unlatched(store, store.latch_file.read())
    active, change = history.active(), history.change()
    if active is None and job.mode != "full":
        message = f"The tool {history.tool!r} has no calibration for a {job.mode} run to build on."
        raise Refusal("no_calibration", message, "Make a supervised full run.")
    if change and (job.mode == "bias" or not supervised):
        advice = "Run `auto-calibrate accept`, or make a supervised check or full run."
        raise Refusal("tool_changed", f"Run {change.run} found a change. {change.message}", advice)
    # After a change that the operator knows of, the old calibration explains nothing.
    known_change = accept_change and supervised and job.mode == "full"
    job = replace(job, previous=None if known_change else active or job.previous)
    if supervised or job.mode == "bias":
        return job
    if (route := history.route()) is None:
        message = f"Nobody has seen the arm move with the tool {history.tool!r} as it is now."
        raise Refusal("no_supervised_run", message, "Make a supervised full run.")
    return replace(job, route=route.shortened(CHECK_POSES) if job.mode == "check" else route)
