from xml.etree import ElementTree

import numpy as np
import pytest

from auto_calibrate.sim import urdf_path
from auto_calibrate.sim.demo import JOINT_NAMES
from ft_payload_estimator import InputError
from ft_payload_estimator.cli.main import main
from ft_payload_estimator.io import save_calibration
from ft_payload_estimator.model import Conventions, Precompensated
from ft_payload_estimator.robot import ArmOptions, impedance_parameters
from ft_payload_estimator.robot.holding import HoldingModel, JointFollower
from support.calibrations import COM, MASS, rigid
from support.pendulum import LIMIT_NM, URDF, by_hand

ANGLES = [0.0, 0.7, np.pi / 2, -2.5]
ON_ROD = [[0, 0, 1, 0.5], [0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 0, 1]]
SAME_TOOL = {
    "plain": rigid(provenance={"sensor_frame": "ft"}),
    "turned sensor": rigid(
        com=[-0.02, -0.01, 0.06],
        conventions=Conventions(mounting_rpy_deg=(0, 0, 90), reaction_sign=True),
        provenance={"sensor_frame": "ft"},
    ),
    "compensated sensor": rigid(
        0.2, precompensated=Precompensated(1.0, COM, COM), provenance={"sensor_frame": "ft"}
    ),
    "frame only on tf": rigid(
        provenance={"sensor_frame": "tcp", "flange_frame": "rod", "flange_T_sensor": ON_ROD}
    ),
}


@pytest.mark.parametrize("kind", ["revolute", "continuous"])
@pytest.mark.parametrize("case", SAME_TOOL)
def test_pendulum_by_hand(case, kind):
    model = HoldingModel(SAME_TOOL[case], URDF.replace("revolute", kind))
    assert model.joints == ("swing",)
    for angle in ANGLES:
        assert model.torques({"swing": angle}) == pytest.approx([by_hand(angle)])


@pytest.mark.parametrize("case", SAME_TOOL)
def test_tool_only_leaves_out_what_the_robot_holds(case):
    model = HoldingModel(SAME_TOOL[case], URDF, gravity_compensation="tool_only")
    unknown_share = 0.2 / MASS if case == "compensated sensor" else 1.0
    for angle in ANGLES:
        tool = by_hand(angle) + 9.80665 * 2 * 0.2 * np.cos(angle)
        assert model.torques({"swing": angle}) == pytest.approx([unknown_share * tool])


def test_the_controllers_parameters_hang_a_tcps_tool_and_set_payload_on_the_flange():
    calibration = rigid(
        0.2,
        precompensated=Precompensated(1.0, np.array([0.0, 0.0, 0.1]), COM),
        inertia_com_kgm2=np.array([0.003, 0.004, 0.005, 0.0001, 0.0002, 0.0003]),
        provenance=SAME_TOOL["frame only on tf"].provenance,
    )
    expected = {
        "joints": ["swing"],
        "gravity_compensation": "tool_only",
        "gravity": [0.0, 0.0, -9.80665],
        "tool.link": "rod",
        "tool.mass_kg": 1.2,
        "tool.com_m": [0.56, -0.02, -0.01],
        "tool.inertia_kgm2": [0.005, 0.004, 0.003, 0.0003, -0.0002, -0.0001],
        "robot_payload.mass_kg": 1.0,
        "robot_payload.com_m": [0.6, 0.0, 0.0],
    }
    parameters = impedance_parameters(calibration, URDF, "tool_only")
    assert parameters == {name: pytest.approx(value) for name, value in expected.items()}
    with pytest.raises(InputError, match="gravity_compensation: must be whole_arm or tool_only"):
        impedance_parameters(calibration, URDF, "")


@pytest.mark.parametrize("mass", ["2,5", "-2"])
def test_the_controller_gets_no_parameters_for_an_arm_that_it_would_drop(mass):
    urdf = URDF.replace('<mass value="2"/>', f'<mass value="{mass}"/>')
    with pytest.raises(InputError, match="the mass of the link 'rod'"):
        impedance_parameters(SAME_TOOL["plain"], urdf, "whole_arm")


def test_gravity_is_that_of_the_calibrations_base():
    hanging = URDF.replace(
        "</robot>",
        f'<link name="world"/><joint name="up" type="fixed"><parent link="world"/>'
        f'<child link="base"/><origin rpy="{np.pi} 0 0"/></joint></robot>',
    )
    upwards = Conventions(gravity_base=(0.0, 0.0, 9.80665))
    for calibration in (rigid(), rigid(conventions=upwards, provenance={"base_frame": "base"})):
        torques = HoldingModel(calibration, hanging, "ft").torques({"swing": 0.7})
        assert torques == pytest.approx([-by_hand(0.7)])


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("</robot>", "", "not XML"),
        ("</robot>", '<x:a xmlns:x="http://ros.org/wiki/xacro"/></robot>', "xacro"),
        ('"ft"', '"fts"', "Did you mean 'fts'"),
        ("revolute", "floating", "floating joint"),
        ("revolute", "fixed", "no joint moves"),
        ('<parent link="base"/>', '<parent link="finger"/>', "loop"),
        ('<link name="base"/>', "", "names no parent link"),
        ('<mass value="2"/>', '<mass value="2,5"/>', "mass"),
    ],
)
def test_bad_urdf(old, new, complaint):
    with pytest.raises(InputError, match=f"arm.urdf: .*{complaint}"):
        HoldingModel(rigid(), URDF.replace(old, new), "ft", "arm.urdf")


@pytest.fixture
def command(tmp_path, capsys):
    save_calibration(rigid(), tmp_path / "cal.yaml")
    (tmp_path / "arm.urdf").write_text(URDF)
    files = [str(tmp_path / "cal.yaml"), "--urdf", str(tmp_path / "arm.urdf")]
    return lambda flags: (
        main(["gravity-torque", *files, "--sensor-frame", "ft", *flags.split()]),
        *capsys.readouterr(),
    )


@pytest.mark.parametrize("joints", ["-1e-1", "swing=-0.1"])
def test_command(command, joints):
    status, out, err = command(f"--joints {joints} --gear-ratios 100 --torque-constants 0.05")
    name, torque, current = out.splitlines()[1].split()
    assert (status, name) == (0, "swing")
    assert [float(torque), float(current)] == pytest.approx([by_hand(-0.1), by_hand(-0.1) / 5])
    assert "effort limit" in err
    assert "guess, finger" in err


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--joints 0 0", "The joints are swing"),
        ("--joints swng=0", "Did you mean 'swing'"),
        ("--joints swing=0 swing=1", "twice"),
        ("--joints nan", "nan"),
        ("--joints up", "no number"),
        ("--joints -90", "beyond the joint limits, -4 to 4 rad. Is it in radians?"),
        ("--joints 300 --degrees", "beyond the joint limits"),
        ("--joints 0 --gear-ratios 100", "torque constants"),
        ("--joints 0 --gear-ratios 0 --torque-constants 1", "not zero"),
    ],
)
def test_command_refuses(command, flags, complaint):
    status, out, err = command(flags)
    assert (status, out) == (2, "")
    assert complaint in err


def test_command_for_a_robot_that_holds_itself(command):
    torque = command("--joints 0 --gravity-compensation tool_only")[1].split()[-1]
    assert float(torque) == pytest.approx(-9.80665 * 1.2 * 0.56)


def test_joints_may_be_typed_in_degrees(command):
    assert command("--joints 90 --degrees") == command(f"--joints {np.pi / 2}")


def test_follower_clamps_torque_and_current():
    motors = ArmOptions(gear_ratios=(100.0,), torque_constants=(0.05,))
    follower = JointFollower(HoldingModel(rigid(), URDF, "ft"), motors)
    hold = follower.update(["swing"], [0.0], 0.0)
    assert [*hold.torques, *hold.currents, *hold.clamped] == [-LIMIT_NM, -LIMIT_NM / 5, "swing"]
    assert follower.update(["swing"], [1.0], 0.0).clamped == []


def test_follower_merges_messages_by_name_and_forgets_stale_joints():
    model = HoldingModel(rigid(), urdf_path().read_text(), "ft_sensor")
    follower, pose = (
        JointFollower(model, ArmOptions()),
        dict(zip(JOINT_NAMES, range(6), strict=True)),
    )
    assert follower.update(JOINT_NAMES[:2:-1], [5, 4, 3], 0.0) is None
    hold = follower.update(["gripper", *JOINT_NAMES[:3]], [9, 0, 1, 2], 0.1)
    assert hold.torques == pytest.approx(model.torques(pose))
    assert follower.update(["gripper"], [0.0], 0.1) is None
    assert follower.update(JOINT_NAMES, [], 0.1) is None
    assert follower.update(JOINT_NAMES[:3], [0, 1, 2], 0.7) is None
    assert follower.update(JOINT_NAMES, [0, 1, 2, 3, 4, np.nan], 0.8) is None
    assert follower.missing(0.8) == [JOINT_NAMES[5]]


def sag_in_mujoco(calibration, start):
    """Drive the demo arm by torque for a second. It carries the true tool, not the URDF's guess."""
    mujoco = pytest.importorskip("mujoco")
    urdf = urdf_path().read_text()
    robot = ElementTree.fromstring(urdf)
    for link in robot.findall("link"):
        link[:] = link.findall("inertial")
    robot.find("link[@name='tool']/inertial/mass").set("value", str(MASS))
    robot.find("link[@name='tool']/inertial/origin").set("xyz", " ".join(map(str, COM)))
    world = mujoco.MjModel.from_xml_string(ElementTree.tostring(robot, encoding="unicode"))
    world.opt.gravity[:] = 0.0, 0.0, -9.80665
    state, model = mujoco.MjData(world), HoldingModel(calibration, urdf, "ft_sensor")
    state.qpos[:] = start
    while state.time < 1.0:
        state.qfrc_applied[:] = model.torques(dict(zip(JOINT_NAMES, state.qpos, strict=True)))
        mujoco.mj_step(world, state)
    return np.abs(state.qpos - start).max()


@pytest.mark.parametrize("start", [(0, -1.6, 1.6, -1.6, -1.6, 0), (1, -0.5, 0.8, 0.4, 0.9, -2)])
def test_the_arm_holds_in_mujoco_and_sags_without_the_tools_share(start):
    assert sag_in_mujoco(rigid(), start) < 1e-3
    assert sag_in_mujoco(rigid(mass=0.0), start) > 0.3
