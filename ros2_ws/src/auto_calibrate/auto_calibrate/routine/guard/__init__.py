"""The guard, which ends a run on contact, overload or stale data."""

from auto_calibrate.routine.guard.contact_model import ContactModel
from auto_calibrate.routine.guard.excitation import Excitation
from auto_calibrate.routine.guard.guarded_loop import GuardedLoop
from auto_calibrate.routine.guard.tool_estimate import DRIFT_N_PER_S

__all__ = ["DRIFT_N_PER_S", "ContactModel", "Excitation", "GuardedLoop"]
