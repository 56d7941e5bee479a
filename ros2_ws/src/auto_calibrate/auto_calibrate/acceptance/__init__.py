"""Whether a run may start, and whether its result may be trusted."""

from auto_calibrate.acceptance.admission import (
    Refusal,
    admit,
    damage_passed_over,
    require_unlatched,
)
from auto_calibrate.acceptance.bias_updates import bias_step, within_bias_bound
from auto_calibrate.acceptance.gates import CHANGES, GateOptions
from auto_calibrate.acceptance.operations import accept_change, change_advice, roll_back
from auto_calibrate.acceptance.push_test import carry_push_test, with_push_test
from auto_calibrate.acceptance.set_payload import preset_change
from auto_calibrate.acceptance.verdict import failed, judge, refused

__all__ = [
    "CHANGES",
    "GateOptions",
    "Refusal",
    "accept_change",
    "admit",
    "bias_step",
    "carry_push_test",
    "change_advice",
    "damage_passed_over",
    "failed",
    "judge",
    "preset_change",
    "refused",
    "require_unlatched",
    "roll_back",
    "with_push_test",
    "within_bias_bound",
]
