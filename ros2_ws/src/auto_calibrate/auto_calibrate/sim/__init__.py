"""The embedded cell: an arm, a sensor and their faults on a virtual clock."""

from auto_calibrate.sim.cell import build_cell
from auto_calibrate.sim.demo import SENSOR_FRAME, urdf_path
from auto_calibrate.sim.rehearsal import comparison_table, settings_for
from auto_calibrate.sim.truth import Truth

__all__ = ["SENSOR_FRAME", "Truth", "build_cell", "comparison_table", "settings_for", "urdf_path"]
