"""The guard, which ends a run on contact, overload or stale data."""

from auto_calibrate.routine.guard.contact_model import LONGEST_LEVER_M
from auto_calibrate.routine.guard.guarded_loop import GuardedLoop

__all__ = ["LONGEST_LEVER_M", "GuardedLoop"]
