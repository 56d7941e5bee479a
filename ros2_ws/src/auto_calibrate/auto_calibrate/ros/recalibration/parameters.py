"""Which parameters the recalibration node has. Imports no ROS."""

from auto_calibrate.ros.options import CellOptions
from auto_calibrate.routine.settings import Settings
from auto_calibrate.service.gates import GateOptions
from auto_calibrate.service.options import ServiceOptions
from auto_calibrate.service.permit import PermitOptions
from ft_payload_estimator.parameters import Parameters

SERVICE_GROUPS: tuple[type[Parameters], ...] = (
    ServiceOptions,
    CellOptions,
    PermitOptions,
    *Settings.GROUPS.values(),
    GateOptions,
)
