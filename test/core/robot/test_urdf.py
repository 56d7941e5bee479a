import numpy as np
import pinocchio as pin
import pytest

from auto_calibrate.sim.demo import JOINT_NAMES, urdf_path
from ft_payload_estimator.robot import Urdf
from support.pendulum import URDF

SLIDE = URDF.replace("revolute", "prismatic").replace("continuous", "fixed")


def test_the_tree():
    robot = Urdf(urdf_path().read_text(), "demo")
    assert robot.arm_joints("ft_sensor") == list(JOINT_NAMES)
    assert robot.chain("ft_sensor")[0].parent == robot.root
    assert "tool" in robot.subtree("ft_sensor")
    assert "ft_sensor" not in robot.subtree("ft_sensor")


@pytest.mark.parametrize(
    ("text", "link"),
    [(urdf_path().read_text(), "ft_sensor"), (SLIDE, "ft")],
    ids=["demo arm", "slide"],
)
def test_forward_kinematics_agrees_with_pinocchio(text, link):
    robot, model = Urdf(text, "arm.urdf"), pin.buildModelFromXML(text)
    q, data = np.random.default_rng(0).uniform(-3, 3, (5, model.nq)), model.createData()
    transforms = robot.root_T_link(link, dict(zip(list(model.names)[1:], q.T, strict=True)))
    for row, transform in zip(q, transforms, strict=True):
        pin.framesForwardKinematics(model, data, row)
        assert transform == pytest.approx(data.oMf[model.getFrameId(link)].homogeneous)
