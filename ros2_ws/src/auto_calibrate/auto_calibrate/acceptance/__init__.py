"""Whether a run may start, and whether its result may be trusted."""

from auto_calibrate.acceptance.admission import Refusal, admit, require_unlatched
from auto_calibrate.acceptance.bias_updates import bias_step, within_bias_bound
from auto_calibrate.acceptance.gates import CHANGES, GateOptions
from auto_calibrate.acceptance.operations import accept_change, roll_back
from auto_calibrate.acceptance.verdict import failed, judge, refused

__all__ = [
    "CHANGES",
    "GateOptions",
    "Refusal",
    "accept_change",
    "admit",
    "bias_step",
    "failed",
    "judge",
    "refused",
    "require_unlatched",
    "roll_back",
    "within_bias_bound",
]
