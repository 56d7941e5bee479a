"""The long-running recalibrator: its modes, schedule, drift watch and permit."""

from auto_calibrate.service.console import ConsoleProgress, print_result
from auto_calibrate.service.options import Request, ServiceOptions
from auto_calibrate.service.permit import Permit, PermitOptions
from auto_calibrate.service.recalibrator import Goal, Listener, Recalibrator
from auto_calibrate.service.signals import SignalWatch
from auto_calibrate.service.status import Status, summary
from auto_calibrate.service.supervised import supervised_run
from auto_calibrate.service.tools import Tool, Toolbox, load_toolbox

__all__ = [
    "ConsoleProgress",
    "Goal",
    "Listener",
    "Permit",
    "PermitOptions",
    "Recalibrator",
    "Request",
    "ServiceOptions",
    "SignalWatch",
    "Status",
    "Tool",
    "Toolbox",
    "load_toolbox",
    "print_result",
    "summary",
    "supervised_run",
]
