"""The long-running recalibrator: its modes, schedule, drift monitor and permit."""

from auto_calibrate.service.console import ConsoleProgress, print_result
from auto_calibrate.service.goal import Goal, Listener
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.permit import Permit, PermitOptions
from auto_calibrate.service.recalibrator import Recalibrator
from auto_calibrate.service.recorded_run import run_and_record
from auto_calibrate.service.signals import StopOnSignal
from auto_calibrate.service.status import Level, Status, summary
from auto_calibrate.service.tools import Tool, Toolbox, load_toolbox

__all__ = [
    "ConsoleProgress",
    "Goal",
    "Level",
    "Listener",
    "Permit",
    "PermitOptions",
    "Recalibrator",
    "Request",
    "ServiceOptions",
    "Status",
    "StopOnSignal",
    "Tool",
    "Toolbox",
    "load_toolbox",
    "print_result",
    "run_and_record",
    "summary",
]
supervised_run, SignalWatch = run_and_record, StopOnSignal
