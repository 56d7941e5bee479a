"""One run: move, settle, collect, guard and fit. It stores nothing and gives no verdict."""

from auto_calibrate.routine.job import CombinedHooks, Job, Mode, Progress, RunHooks
from auto_calibrate.routine.protocols import (
    ArmStatus,
    Cell,
    CellError,
    JointSamples,
    Latest,
    Motion,
    PlanningError,
    Readings,
)
from auto_calibrate.routine.result import Outcome, RunResult
from auto_calibrate.routine.route import Route
from auto_calibrate.routine.run import run
from auto_calibrate.routine.settings import GuardOptions, RunOptions, Settings
from auto_calibrate.routine.stops import RunError, Stop, finding_for
from auto_calibrate.routine.trajectory import Trajectory, distance, joint_distance

__all__ = [
    "ArmStatus",
    "Cell",
    "CellError",
    "CombinedHooks",
    "GuardOptions",
    "Job",
    "JointSamples",
    "Latest",
    "Mode",
    "Motion",
    "Outcome",
    "PlanningError",
    "Progress",
    "Readings",
    "Route",
    "RunError",
    "RunHooks",
    "RunOptions",
    "RunResult",
    "Settings",
    "Stop",
    "Trajectory",
    "distance",
    "finding_for",
    "joint_distance",
    "run",
]
