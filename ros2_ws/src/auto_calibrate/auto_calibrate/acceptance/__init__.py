"""Whether a run may start, and whether its result may be trusted."""

from auto_calibrate.acceptance.admission import admit, require_unlatched
from auto_calibrate.acceptance.failures import Refusal, failed, refused
from auto_calibrate.acceptance.gates import CHANGES, GateOptions
from auto_calibrate.acceptance.operations import accept_change, roll_back
from auto_calibrate.acceptance.verdicts import (
    bias_step,
    judge_bias,
    judge_check,
    judge_full,
    within_bias_bound,
)

__all__ = [
    "CHANGES",
    "GateOptions",
    "Refusal",
    "accept_change",
    "admit",
    "bias_step",
    "failed",
    "judge_bias",
    "judge_check",
    "judge_full",
    "refused",
    "require_unlatched",
    "roll_back",
    "within_bias_bound",
]
