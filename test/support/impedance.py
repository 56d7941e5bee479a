"""The ImpedanceController on a `MujocoCell`, and what is measured of it."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.robot import impedance_parameters
from support.mujoco_model import MODES

PLUGIN = "ft_payload_control/ImpedanceController"
NAME = "spring"
# The arm at its start, reaching out with a level tool, and with every joint askew.
POSES = {
    "start": (0.0, -np.pi / 2, np.pi / 2, -np.pi / 2, -np.pi / 2, 0.0),
    "stretched": (0.5, -0.5, 0.7, -0.2, 1.5, 1.0),
    "askew": (-1.0, -2.0, 1.9, -0.8, -0.9, 2.2),
}
LOAD = np.array([8.0, -10.0, 12.0, 0.5, 1.0, -1.5])
FLOAT = {"joint.damping": [2.0]}
CARTESIAN = {
    "cartesian.stiffness": [200.0, 500.0, 1000.0, 10.0, 20.0, 40.0],
    "cartesian.damping": [90.0, 140.0, 200.0, 2.0, 3.0, 4.0],
}
JOINT = {
    "joint.stiffness": [200.0, 300.0, 100.0, 20.0, 30.0, 10.0],
    "joint.damping": [40.0, 50.0, 20.0, 3.0, 3.0, 2.0],
}


def start(cell, calibration, settings, pose="start", gravity_compensation="whole_arm", speed=20):
    """Reset the cell, and hand its arm to a new controller. Returns the row before that."""
    cell.reset(POSES[pose])
    cell.own_gravity(gravity_compensation == "tool_only")
    cell.unload(NAME)
    tool = impedance_parameters(calibration, cell.urdf, gravity_compensation)
    cell.load(NAME, PLUGIN, tool | settings)
    before = cell.now()
    cell.switch(activate=[NAME], deactivate=["arm_controller"])
    cell.speed(speed)
    return before


def drift_rad(cell, before, seconds=5.0):
    """The farthest that a joint goes in the first ``seconds`` on effort."""
    cell.run(seconds)
    rows = cell.since(before.t)
    rows = rows[rows.mode == MODES.index("effort")]
    assert rows.t[-1] - rows.t[0] > seconds - 0.01
    return np.abs(rows.q[rows.t <= rows.t[0] + seconds] - before.q).max()


def displacement(row, before):
    """Of the sensor frame, with its rotation vector, along the world's axes."""
    rotation = Rotation.from_quat(row.quaternion) * Rotation.from_quat(before.quaternion).inv()
    return np.r_[row.position - before.position, rotation.as_rotvec()]


def cartesian_stiffness(cell, before):
    cell.push(LOAD[:3], LOAD[3:])
    return LOAD / displacement(cell.settle(), before)


def joint_stiffness(cell, before):
    cell.push(LOAD[:3], LOAD[3:])
    pushed = cell.settle()
    return LOAD @ cell.jacobian(pushed.q) / (pushed.q - before.q)
