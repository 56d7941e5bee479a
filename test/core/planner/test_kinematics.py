"""The batched kinematics against Pinocchio's own."""

import numpy as np
import pinocchio as pin
import pytest

from auto_calibrate.planner import Chain
from ft_payload_estimator import InputError
from support.arms import serial_urdf

URDF = serial_urdf(
    [
        ("prismatic", "1 0 0", "0 0 0.1", "0.1 0 0.3"),
        ("continuous", "0 0 1", "0.1 0 0.2", "0 0.4 0"),
        ("revolute", "0 0.6 0.8", "0.3 0.1 0", "0.5 0 0"),
        ("revolute", "0 -1 0", "0 0.2 0.1", "0 0 1"),
        ("fixed", "0 0 1", "0.02 0 0.05", "0.3 0.2 0.1"),
    ]
)


def test_poses_and_jacobians_match_pinocchio_in_any_joint_order():
    offset = pin.exp6(np.array([0.1, 0.0, 0.2, 0.3, -0.2, 0.5]))
    chain = Chain(URDF, ["j3", "j0", "j1"], "sensor", offset.homogeneous, {"j2": 0.7})
    model = pin.buildModelFromXML(URDF)
    data, frame = model.createData(), model.getFrameId("sensor")
    states = np.random.default_rng(0).uniform(-2, 2, (10, 3))
    poses, jacobians = chain.pose_and_jacobian(states)
    for state, pose, jacobian in zip(states, poses, jacobians, strict=True):
        q = pin.integrate(model, pin.neutral(model), np.array([*state[1:], 0.7, state[0]]))
        pin.framesForwardKinematics(model, data, q)
        np.testing.assert_allclose(pose, (data.oMf[frame] * offset).homogeneous, atol=1e-12)
        np.testing.assert_allclose(pose, chain.base_T_sensor(state), atol=1e-12)
        for column, moved in enumerate(chain.base_T_sensor(state + 1e-7 * np.eye(3))):
            change = [*(moved - pose)[:3, 3], *pin.log3(moved[:3, :3] @ pose[:3, :3].T)]
            np.testing.assert_allclose(jacobian[:, column], np.array(change) / 1e-7, atol=1e-5)
    assert chain.upper.tolist() == [2.1, 2.1, np.inf]
    assert chain.revolute.tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("urdf", "joints", "link", "words"),
    [
        ("<robot", ["j0"], "sensor", "not valid URDF"),
        (URDF, ["j0"], "sensr", "Did you mean 'sensor'"),
        (URDF, ["j4"], "sensor", "no revolute or prismatic joint 'j4'"),
        (URDF, ["j3"], "link1", "none of the joints moves"),
    ],
    ids=["xml", "link", "joint", "unmoved"],
)
def test_a_wrong_description_is_named(urdf, joints, link, words):
    with pytest.raises(InputError, match=words):
        Chain(urdf, joints, link)
