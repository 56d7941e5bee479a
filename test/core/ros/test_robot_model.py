import pytest

from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.sim import demo
from ft_payload_estimator.errors import InputError


def urdf(*joints, solid=()):
    """Each joint is (parent, child, type), and is named for its child."""
    links = dict.fromkeys(link for joint in joints for link in joint[:2])
    text = [f'<link name="{k}">{"<collision/>" if k in solid else ""}</link>' for k in links]
    text += [
        f'<joint name="{child}_j" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        "</joint>"
        for parent, child, kind in joints
    ]
    return f"<robot>{''.join(text)}</robot>"


def arm(side):
    return [
        ("base", f"{side}1", "revolute"),
        (f"{side}1", f"{side}2", "continuous"),
        (f"{side}2", f"{side}3", "revolute"),
        (f"{side}3", f"{side}_tool0", "fixed"),
        (f"{side}3", f"{side}_ft", "fixed"),
        (f"{side}_tool0", f"{side}_finger", "prismatic"),
    ]


SRDF = """<robot>
<group name="left"><chain base_link="base" tip_link="l_tool0"/></group>
<group name="left_again"><joint name="l3_j"/><joint name="l1_j"/><link name="l2"/></group>
<group name="gripper"><link name="l_finger"/></group>
<group name="left_and_gripper"><group name="left"/><group name="gripper"/></group>
<group name="right"><chain base_link="base" tip_link="r3"/></group>
<group name="both"><group name="left"/><group name="right"/><group name="both"/></group>
<virtual_joint name="v" parent_frame="/world" child_link="base" type="fixed"/>
</robot>"""
TWO_ARMS = RobotModel(urdf(*arm("l"), *arm("r"), solid=["l3", "r3", "l_finger"]), SRDF)


def test_the_demo_arm():
    robot = RobotModel(demo.urdf_path().read_text(), demo.srdf_path().read_text())
    group = robot.group("", demo.SENSOR_FRAME)
    assert (group.name, group.joints) == (demo.GROUP, demo.JOINT_NAMES)
    assert (robot.root, robot.flange(group)) == (demo.BASE_FRAME, demo.FLANGE_FRAME)
    assert robot.tool_links(group, demo.SENSOR_FRAME) == ["tool"]


def test_the_sensor_picks_its_arm_and_groups_with_the_same_joints_are_one():
    assert TWO_ARMS.group("", "l_ft").joints == ("l1_j", "l2_j", "l3_j")
    assert TWO_ARMS.group("left_again", "l_ft").joints == ("l1_j", "l2_j", "l3_j")
    assert TWO_ARMS.group("", "r_ft").name == "right"
    assert TWO_ARMS.flange(TWO_ARMS.group("", "r_ft")) == "r_tool0"
    assert TWO_ARMS.world == "world"


@pytest.mark.parametrize(
    ("name", "link", "words"),
    [
        ("", None, "Set group to one of: left, left_again.* right"),
        ("rihgt", "r_ft", "is unknown. Did you mean 'right'"),
        ("both", "r_ft", "no chain that carries the sensor"),
        ("left", "r_ft", "no chain that carries the sensor"),
        ("", "base", "no planning group moves 'base'.*wrench_in_base_frame"),
    ],
)
def test_a_group_that_cannot_be_chosen_is_explained(name, link, words):
    with pytest.raises(InputError, match=words):
        TWO_ARMS.group(name, link)


def test_a_tool_beside_a_leaf_frame_counts_and_the_wrist_does_not():
    assert TWO_ARMS.tool_links(TWO_ARMS.group("", "l_ft"), "l_ft") == ["l_finger"]
    assert TWO_ARMS.tool_links(TWO_ARMS.group("", "r_ft"), "r_ft") == []


@pytest.mark.parametrize("body", ["fts_link", "robotiq_ft300", "ati/sensor_body", "adapter_plate"])
def test_the_sensors_own_body_is_not_the_tool(body):
    joints = [*arm("l")[:4], ("l_tool0", body, "fixed"), ("l_tool0", "measured", "fixed")]
    bare = RobotModel(urdf(*joints, solid=[body]), SRDF)
    assert bare.tool_links(bare.group("left", None), "measured") == []
    held = RobotModel(
        urdf(*joints, (body, "ft_gripper", "fixed"), solid=[body, "ft_gripper"]), SRDF
    )
    assert held.tool_links(held.group("left", None), "l_tool0") == ["ft_gripper"]


def test_a_last_link_that_is_a_tcp_is_not_the_flange():
    joints = [*arm("l")[:3], ("l3", "link_eef", "fixed"), ("link_eef", "link_tcp", "fixed")]
    xarm = RobotModel(urdf(*joints), SRDF.replace("l_tool0", "link_tcp"))
    assert xarm.flange(xarm.group("left", None)) == "link_eef"


def test_the_table_belongs_to_the_world_and_the_arms_base_does_not():
    robot = RobotModel(demo.urdf_path().read_text(), demo.srdf_path().read_text())
    assert robot.fixtures(robot.group("", None)) == ["table"]


@pytest.mark.parametrize(
    "text", ["", "<robot", "<robot/>", urdf(("a", "b", "fixed"), ("b", "a", "fixed"))]
)
def test_a_broken_urdf_is_refused(text):
    with pytest.raises(InputError, match="URDF"):
        RobotModel(text, "<robot/>")
