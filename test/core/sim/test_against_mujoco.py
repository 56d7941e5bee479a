"""The cell's wrench beside that of MuJoCo's own force and torque sensors."""

from xml.etree import ElementTree

import numpy as np
import pytest

from auto_calibrate.sim import build_cell, demo
from auto_calibrate.sim.scenario import ArmSpec, Payload, Scenario, SensorSpec

mujoco = pytest.importorskip("mujoco")

PAYLOAD = Payload(2.5, (0.03, -0.04, 0.11), (0.02, 0.03, 0.015, 0.003, -0.002, 0.004))
MOVE = np.array([0.9, -0.3, 0.4, 0.8, -0.9, 1.0])


def mujoco_arm(gravity):
    """The demo arm's URDF as MuJoCo reads it, with the true tool and a sensor at its mount."""
    robot = ElementTree.parse(demo.urdf_path()).getroot()
    inertial = robot.find("link[@name='tool']/inertial")
    inertial.find("origin").set("xyz", " ".join(map(str, PAYLOAD.com_sensor_m)))
    inertial.find("mass").set("value", str(PAYLOAD.mass_kg))
    names = ("ixx", "iyy", "izz", "ixy", "ixz", "iyz")
    entries = zip(names, map(str, PAYLOAD.inertia_com_kgm2), strict=True)
    inertial.find("inertia").attrib.update(entries)
    ElementTree.SubElement(ElementTree.SubElement(robot, "mujoco"), "compiler", fusestatic="false")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.body("tool").add_site(name="mount")
    for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="mount")
    model = spec.compile()
    model.opt.gravity[:] = gravity
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    return model, mujoco.MjData(model)


def mujoco_reading(model, data, joints, velocity, acceleration):
    data.qpos[:], data.qvel[:], data.qacc[:] = joints, velocity, acceleration
    mujoco.mj_inverse(model, data)
    return -data.sensordata  # MuJoCo gives what the arm exerts on the tool


def trapezoid(t):
    """The share of MOVE, whose longest joint goes 1 rad, and its derivatives, by hand."""
    if t < 0.5:
        return t * t / 2, t, 1.0
    if t < 2.0:
        return t / 2 - 0.125, 0.5, 0.0
    return (1 - (2.5 - t) ** 2 / 2, 2.5 - t, -1.0) if t < 2.5 else (1.0, 0.0, 0.0)


@pytest.mark.parametrize("mount", ["floor", "wall", "ceiling"])
def test_a_move_reads_as_in_mujoco(mount):
    def cell_carrying(payload):
        cell = build_cell(Scenario(payload, SensorSpec("ideal"), ArmSpec(mount))).cell
        cell.arm.start(cell.arm.plan(start, start + MOVE))
        cell.clock.sleep(3.0)
        return cell

    start = np.array(demo.START_JOINTS[mount])
    cell, empty = cell_carrying(PAYLOAD), cell_carrying(Payload(0.0))
    readings = cell.wrench.drain()
    wrench = readings.wrench - empty.wrench.drain().wrench  # the same bias and noise
    # The cell spreads each step of the acceleration over two of its 20 ms knots.
    rows = np.flatnonzero(abs(readings.t[:, None] - [0.5, 2.0, 2.5]).min(axis=1) > 0.021)[::5]
    model, data = mujoco_arm(cell.gravity_base)
    moving, static = [], []
    for share, speed, acceleration in map(trapezoid, readings.t[rows]):
        joints = start + share * MOVE
        moving.append(mujoco_reading(model, data, joints, speed * MOVE, acceleration * MOVE))
        static.append(mujoco_reading(model, data, joints, 0.0, 0.0))
    difference = abs(wrench[rows] - moving)
    assert difference[:, :3].max() < 0.005
    assert difference[:, 3:].max() < 0.0005
    assert difference[-1].max() < 1e-9
    assert abs(np.subtract(moving, static)).max() > 0.5, "the move must have an inertial load"
