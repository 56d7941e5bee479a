"""The demo arm and a calibration of it, as compliance.launch.py would find them."""

import numpy as np

from auto_calibrate.compliance import Arm, Sensor
from auto_calibrate.sim import demo
from ft_payload_estimator.robot import Urdf
from support.calibrations import rigid

URDF_TEXT = demo.urdf_path().read_text()
URDF = Urdf(URDF_TEXT, "the demo arm")
START = np.array(demo.START_JOINTS["floor"])


def arm(command_interface="position", update_rate_hz=500.0, sensor=None):
    return Arm(
        urdf=URDF,
        urdf_text=URDF_TEXT,
        joints=demo.JOINT_NAMES,
        link="ft_sensor",
        link_T_sensor=np.eye(4),
        tool_frame="ft_sensor",
        sensor=sensor or Sensor("ft_sensor"),
        holders=("arm_controller",),
        command_interface=command_interface,
        reports_velocity=True,
        update_rate_hz=update_rate_hz,
    )


def calibration(provenance=(), **fields):
    frames = {"base_frame": "world", "sensor_frame": "ft_sensor", "flange_frame": "flange"}
    return rigid(provenance=frames | dict(provenance), **fields)
