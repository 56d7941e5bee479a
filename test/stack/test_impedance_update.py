"""The ImpedanceController's update() on its own, for a robot that is nothing like the demo arm."""

from copy import deepcopy

import numpy as np
import pinocchio as pin
import pytest
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import JointState

from ft_payload_estimator.model import Conventions, Precompensated
from ft_payload_estimator.robot import impedance_parameters
from ft_payload_estimator.robot.holding import HoldingModel
from support.calibrations import COM, rigid
from support.hosted_plugins import HostedPlugins
from support.impedance import CARTESIAN, PLUGIN

# Name, kind, parent and axis. The camera is off the chain, and the tool replaces the finger.
TREE = [
    ("rail", "prismatic", "base", "0.6 0 0.8"),
    ("turret", "continuous", "rail", "0 0 -1"),
    ("camera", "revolute", "turret", "0 1 0"),
    ("spacer", "fixed", "turret", "1 0 0"),
    ("wrist", "revolute", "spacer", "0 0.8 0.6"),
    ("ft", "fixed", "wrist", "1 0 0"),
    ("finger", "prismatic", "ft", "1 0 0"),
]
PART = """
<link name="{0}"><inertial><origin xyz="0.02 0.05 -0.03" rpy="0.4 0.1 -0.2"/><mass value="1.1"/>
  <inertia ixx="0.02" iyy="0.03" izz="0.04" ixy="0.003" ixz="-0.002" iyz="0.001"/></inertial></link>
<joint name="{0}_joint" type="{1}"><parent link="{2}"/><child link="{0}"/><axis xyz="{3}"/>
  <origin xyz="0.1 -0.05 0.2" rpy="0.3 -0.5 0.7"/>
  <limit lower="-2" upper="2" effort="500" velocity="3"/></joint>"""
ROBOT = '<robot name="odd"><link name="base"/>{}</robot>'
URDF = ROBOT.format("".join(PART.format(*part) for part in TREE))
JOINTS = ["rail_joint", "turret_joint", "wrist_joint"]
CALIBRATION = rigid(
    0.7,
    precompensated=Precompensated(0.5, np.array([0.0, 0.0, 0.1]), COM),
    inertia_com_kgm2=np.array([0.03, 0.04, 0.05, 0.001, 0.002, 0.003]),
    conventions=Conventions(gravity_base=(0.0, -9.80665, 0.0)),
    provenance={"sensor_frame": "ft"},
)
UNLIMITED = {"limits.torque_rate": [1e9], "limits.joint_speed": 0.0, "limits.speed_m_s": 0.0}


def states(q, v):
    kinds = (("position", q), ("velocity", v))
    return {f"{name}/{kind}": x[i] for kind, x in kinds for i, name in enumerate(JOINTS)}


def hosted(folder, settings):
    """A controller for each name of ``settings``, with its choice of gravity and its parameters."""
    controllers = {}
    for name, (choice, values) in settings.items():
        parameters = impedance_parameters(CALIBRATION, URDF, choice) | UNLIMITED | values
        controllers[name] = (PLUGIN, deepcopy(parameters))  # ROS reads no YAML aliases
    return HostedPlugins(folder, URDF, controllers, states(np.zeros(3), np.zeros(3)))


def parsed_by_pinocchio():
    """With the camera fixed, and the tool in place of the finger."""
    parts = [(name, "fixed" if name == "camera" else kind, *rest) for name, kind, *rest in TREE]
    model = pin.buildModelFromXML(ROBOT.format("".join(PART.format(*p) for p in parts[:-1])))
    model.gravity = pin.Motion(np.array([0.0, -9.80665, 0.0]), np.zeros(3))
    inertia = np.array([[0.03, 0.001, 0.002], [0.001, 0.04, 0.003], [0.002, 0.003, 0.05]])
    ft = model.frames[model.getFrameId("ft")].placement
    model.appendBodyToJoint(
        model.getJointId("wrist_joint"), pin.Inertia(1.2, np.array(COM), inertia), ft
    )
    return model


def torques(rows):
    return np.column_stack([rows[f"{name}/effort"] for name in JOINTS])


def test_its_model_is_that_of_pinocchios_own_parser(tmp_path):
    offset, damping = np.array([0.03, 0.0, 0.1]), np.arange(1.0, 7.0)
    damped = {"cartesian.damping": damping.tolist(), "cartesian.offset_m": offset.tolist()}
    settings = {
        "whole_arm": ("whole_arm", {}),
        "tool_only": ("tool_only", {}),
        "coriolis": ("whole_arm", {"feed_forward.coriolis": True}),
        "damped": ("whole_arm", damped),
    }
    q, v = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 20, 3))
    with hosted(tmp_path, settings) as host:
        got = {name: torques(rows) for name, rows in host.run(states(q.T, v.T)).items()}

    for choice in ("tool_only", "whole_arm"):
        holding = HoldingModel(CALIBRATION, URDF, gravity_compensation=choice)
        gravity = np.array([holding.torques(dict(zip(JOINTS, row, strict=True))) for row in q])
        assert got[choice] == pytest.approx(gravity, abs=1e-9)
    model = parsed_by_pinocchio()
    data, frame = model.createData(), model.getFrameId("ft")
    for i, (rail, turret, wrist) in enumerate(q):
        at = np.array([rail, np.cos(turret), np.sin(turret), wrist])
        assert got["coriolis"][i] == pytest.approx(pin.rnea(model, data, at, v[i], np.zeros(3)))
        jacobian = pin.computeFrameJacobian(model, data, at, frame, pin.LOCAL_WORLD_ALIGNED)
        pin.framesForwardKinematics(model, data, at)
        jacobian[:3] -= pin.skew(data.oMf[frame].rotation @ offset) @ jacobian[3:]
        braking = jacobian.T @ (damping * (jacobian @ v[i]))
        assert got["damped"][i] == pytest.approx(gravity[i] - braking)


def test_it_neither_allocates_nor_locks_with_targets_new_gains_or_a_fault(tmp_path):
    everything = CARTESIAN | {
        "cartesian.axes": "tool",
        "joint.stiffness": [10.0],
        "joint.damping": [1.0],
        "null_space.stiffness": 1.0,
        "null_space.damping": 1.0,
        "feed_forward.inertia": True,
        "feed_forward.coriolis": True,
    }
    pose = PoseStamped()
    pose.header.frame_id = "base"
    targets = {"pose": pose, "joints": JointState(name=JOINTS, position=[1.0] * 3)}
    settings = dict.fromkeys([*targets, "gains"], ("tool_only", everything))
    seen = []

    def run(*arguments):
        seen.append(host.run(*arguments, cycles=20))
        return seen[-1]

    def follows(name, act):
        """Whether that controller's torque changes although the joints stand still."""
        act()
        return np.ptp(torques(run()[name]), axis=0).max() > 1e-3

    with hosted(tmp_path, settings) as host:
        run(states(np.full(3, 0.01), np.zeros(3)))
        assert not any(follows(name, lambda: None) for name in settings)
        for name, message in targets.items():
            publisher = host.node.create_publisher(type(message), f"{name}/target_{name}", 1)
            host.wait(lambda: follows(name, lambda: publisher.publish(message)))  # noqa: B023
        assert follows("gains", lambda: host.set_parameters("gains", {"joint.stiffness": [99.0]}))
        run(states(np.full(3, 1.95), np.zeros(3)))
        assert not run(states(np.full(3, np.nan), np.zeros(3)))["pose"]["error"].any()
        run(states(np.zeros(3), np.zeros(3)))
        host.wait(lambda: run(states(np.full(3, np.inf), np.zeros(3)))["pose"]["error"].any())

    for rows in (rows for cycles in seen for rows in cycles.values()):
        assert not rows["heap_calls"].any() and not rows["lock_calls"].any()
        assert np.isfinite(torques(rows)).all()
