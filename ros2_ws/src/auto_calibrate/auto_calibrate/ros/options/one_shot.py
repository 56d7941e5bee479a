"""Which parameters a calibrating node has. Imports no ROS."""

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.ros.options.declarations import CellOptions, OneShotOptions
from auto_calibrate.routine import Settings
from auto_calibrate.service import PermitOptions
from ft_payload_estimator.parameters import Parameters

ONE_SHOT_GROUPS: tuple[type[Parameters], ...] = (
    OneShotOptions,
    CellOptions,
    PermitOptions,
    *Settings.GROUPS.values(),
    GateOptions,
)
