"""What outlives a run: its folder, the history of each tool, and the latch."""

from auto_calibrate.store.documents import StoreBusy, StoreDamaged, timestamp
from auto_calibrate.store.history import Change, History
from auto_calibrate.store.history_view import (
    describe_check,
    describe_mass,
    plot_history,
    tool_lines,
)
from auto_calibrate.store.latch import Latch
from auto_calibrate.store.records import Lineage, Record
from auto_calibrate.store.run_folder import REPORT, RunFolder, describe_time
from auto_calibrate.store.store import (
    DEFAULT_TOOL,
    Store,
    check_tool_name,
    default_store_path,
)

__all__ = [
    "DEFAULT_TOOL",
    "REPORT",
    "Change",
    "History",
    "Latch",
    "Lineage",
    "Record",
    "RunFolder",
    "Store",
    "StoreBusy",
    "StoreDamaged",
    "check_tool_name",
    "default_store_path",
    "describe_check",
    "describe_mass",
    "describe_time",
    "plot_history",
    "timestamp",
    "tool_lines",
]
