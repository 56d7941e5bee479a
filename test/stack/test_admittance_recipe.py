"""The manual's recipe, with its own files and commands, on the real ros2_control controllers.

The mock hardware's sensor is told what a tool weighs at the arm's present orientation. The
calibration comes from a run on the embedded cell with the same tool and the same bias.
"""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pinocchio as pin
import pytest
import yaml
from geometry_msgs.msg import WrenchStamped
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectoryPoint

from auto_calibrate.sim import SENSOR_FRAME, urdf_path
from auto_calibrate.sim.demo import FLANGE_FRAME, JOINT_NAMES, START_JOINTS
from support.calibrations import BIAS, COM, MASS, reading
from support.live import Probe
from support.ros import values

ROOT = Path(__file__).resolve().parents[2]
RECIPE = (ROOT / "docs/using-the-result.md").read_text().partition("\n## Bias and gravity")[2]
EXPORT, COMPENSATED, STOCK_EXPORT, UNCHAINED = (
    re.sub(r"(?m)^ *\$ ", "", block)
    for block in re.findall(r"```(?:bash|console)\n(.*?)```", RECIPE, re.DOTALL)[:4]
)
START = np.array(START_JOINTS["floor"])
POSES = START + np.array([[0, 0, 0, 0, 0, 0], [0, 0, 0, 0.9, 0, 0], [0, 0, 0, 0.3, 0.8, 1.0]])
STIFFNESS_N_PER_M = 200.0
CHANNELS = [f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz"]
SPAWNER = "ros2 run controller_manager spawner"
ROBOT = {
    "robot_state_publisher": {"robot_description": urdf_path().read_text()},
    "controller_manager": {
        "update_rate": 100,
        "joint_state_broadcaster.type": "joint_state_broadcaster/JointStateBroadcaster",
        "arm.type": "forward_command_controller/ForwardCommandController",
        "sensor.type": "forward_command_controller/MultiInterfaceForwardCommandController",
    },
    "arm": {"joints": list(JOINT_NAMES), "interface_name": "position"},
    "sensor": {"joint": "ft_sensor", "interface_names": CHANNELS},
}


class Robot(Probe):
    """The demo arm on mock hardware. Rest is counted in control cycles, not in seconds."""

    def __enter__(self):
        super().__enter__()
        self.push, self.reference = np.zeros(3), START
        self._model = pin.buildModelFromUrdf(str(urdf_path()))
        self._data = self._model.createData()
        self._states = self.listen(JointState, "joint_states")
        self._sensor = self.node.create_publisher(Float64MultiArray, "sensor/commands", 10)
        self._references = self.node.create_publisher(
            JointTrajectoryPoint, "admittance_controller/joint_references", 10
        )
        return self

    def bring_up(self):
        sections = {node: {"ros__parameters": section} for node, section in ROBOT.items()}
        (self.folder / "robot.yaml").write_text(yaml.safe_dump(sections))
        for program in ("robot_state_publisher " * 2, "controller_manager ros2_control_node"):
            # From another folder, as on a robot, so that a relative path in the recipe fails.
            arguments = ["--ros-args", "--params-file", self.folder / "robot.yaml"]
            self.start(["env", "--chdir=/", "ros2", "run", *program.split(), *arguments])
        self.spawn("joint_state_broadcaster sensor", "robot")
        self.until(lambda: self._states and self._sensor.get_subscription_count())
        self.during(0.5, self.weigh)

    def shell(self, script):
        patient = script.replace(
            SPAWNER, f"{SPAWNER} --service-call-timeout 60 --switch-timeout 60"
        )
        process = self.start(["bash", "-ec", patient])
        self.until(lambda: process.poll() is not None, self.weigh)
        assert process.returncode == 0, self.output

    def pose(self, joints):
        pin.framesForwardKinematics(self._model, self._data, np.array(joints))
        frame = self._data.oMf[self._model.getFrameId(SENSOR_FRAME)]
        return frame.translation.copy(), Rotation.from_matrix(frame.rotation.copy())

    def joints(self):
        state = self._states[-1]
        return np.array([state.position[state.name.index(name)] for name in JOINT_NAMES])

    def spawn(self, controllers, *files):
        self.shell(f"{SPAWNER} {controllers}" + "".join(f' -p "$PWD/{f}.yaml"' for f in files))

    def weigh(self):
        if self._states:
            _, rotation = self.pose(self.joints())
            raw = reading(rotation.as_quat())
            raw[:3] += rotation.inv().apply(self.push)
            self._sensor.publish(Float64MultiArray(data=raw.tolist()))

    def move_to(self, goal):
        self.until(self._references.get_subscription_count, self.weigh)
        for joints in np.linspace(self.reference, goal, 80):
            self._references.publish(JointTrajectoryPoint(positions=joints.tolist()))
            self.during(0.01, self.weigh)
        self.reference = goal

    def offset(self):
        """How far from its reference the sensor comes to rest: (3,) m, and rad."""
        first = len(self._states)

        def still():
            window = [state.position for state in self._states[first:][-100:]]
            return len(window) == 100 and np.ptp(window, axis=0).max() < 2e-4

        self.until(still, self.weigh)
        (place, rotation), (goal, aim) = self.pose(self.joints()), self.pose(self.reference)
        return place - goal, (rotation * aim.inv()).magnitude()


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipe")
    shutil.copytree(ROOT / "examples" / "ros2_control", folder, dirs_exist_ok=True)
    bias = {"force_bias_N": BIAS[:3].tolist(), "torque_bias_Nm": BIAS[3:].tolist()}
    scenario = {
        "payload": {"mass_kg": MASS, "com_sensor_m": COM.tolist()},
        "sensor": {"preset": "ideal", **bias},
    }
    (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario))
    script = f"""auto-calibrate sim --out out --scenario scenario.yaml
        to="ft-payload export out/payload_estimate.yaml --to"
        $to broadcaster > bias.yaml
        $to gravity-filter --sensor-frame {FLANGE_FRAME} > filter.yaml
        # The mock sensor has no noise, and feels no inertia when the mock arm leaps.
        sed -i 's/timeout_s: 0.1/timeout_s: 0.0/; /limits:/d' compensated.yaml
        {EXPORT}{STOCK_EXPORT}"""
    done = subprocess.run(["bash", "-ec", script], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture
def robot(exported, tmp_path):
    shutil.copytree(exported, tmp_path, dirs_exist_ok=True)
    with Robot(tmp_path) as robot:
        robot.bring_up()
        yield robot


@pytest.mark.parametrize("commands", [COMPENSATED, UNCHAINED], ids=["compensated", "unchained"])
def test_the_arm_holds_still_in_three_orientations_and_yields_to_a_push(robot, commands):
    robot.shell(commands)
    for pose in POSES:
        robot.move_to(pose)
        shift, rotation = robot.offset()
        print(f"at rest: {1000 * np.linalg.norm(shift):.3f} mm, {np.degrees(rotation):.4f} deg")
        assert np.linalg.norm(shift) < 0.0005
        assert np.degrees(rotation) < 0.05
    robot.push = np.array([6.0, 0.0, -8.0])
    robot.until(lambda: np.abs(robot.joints() - robot.reference).max() > 0.01, robot.weigh)
    shift, _ = robot.offset()
    print(f"pushed with 10 N: {1000 * np.linalg.norm(shift):.1f} mm")
    assert shift == pytest.approx(robot.push / STIFFNESS_N_PER_M, abs=0.001)


def test_without_the_exports_it_drifts(robot):
    nothing = {"frame": {"id": SENSOR_FRAME}, "CoG": {"pos": [0.0, 0.0, 0.0], "force": 0.0}}
    gravity = {"admittance_controller": {"ros__parameters": {"gravity_compensation": nothing}}}
    (robot.folder / "gravity.yaml").write_text(yaml.safe_dump(gravity))
    robot.spawn("admittance_controller", "controllers", "unchained", "gravity")
    shift, _ = robot.offset()
    print(f"without the exports: {1000 * np.linalg.norm(shift):.1f} mm")
    assert shift[2] < -0.05


def test_the_gravity_filter_on_the_flange_leaves_only_a_push(robot):
    """With the tool tilted, so that a centre from the wrong origin would leave a torque."""
    arm = robot.node.create_publisher(Float64MultiArray, "arm/commands", 10)
    robot.spawn("arm", "robot")
    tilt = Float64MultiArray(data=POSES[1].tolist())
    robot.until(lambda: np.allclose(robot.joints(), POSES[1]), lambda: arm.publish(tilt))
    robot.push = robot.pose(POSES[1])[1].apply([0.0, 0.0, 5.0])
    filtered = robot.listen(WrenchStamped, "force_torque_sensor_broadcaster/wrench_filtered")
    robot.spawn("force_torque_sensor_broadcaster", "controllers", "bias", "filter")
    robot.until(lambda: len(filtered) > 20, robot.weigh)
    assert values(filtered[-1]) == pytest.approx([0.0, 0.0, 5.0, 0.0, 0.0, 0.0], abs=0.02)
