"""Which parameters the recalibration node has. Imports no ROS."""

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.ros.options.declarations import CellOptions
from auto_calibrate.routine import Settings
from auto_calibrate.service import PermitOptions, ServiceOptions
from ft_payload_estimator.parameters import Parameters

SERVICE_GROUPS: tuple[type[Parameters], ...] = (
    ServiceOptions,
    CellOptions,
    PermitOptions,
    *Settings.GROUPS.values(),
    GateOptions,
)
