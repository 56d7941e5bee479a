"""recalibration.launch.py on real MoveIt and ros2_control."""

import subprocess

import numpy as np
import pytest
import yaml
from action_msgs.msg import GoalStatus
from auto_calibrate_interfaces.action import Calibrate
from control_msgs.action import FollowJointTrajectory
from controller_manager_msgs.srv import ListControllers, SwitchController
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import WrenchStamped
from rclpy.action import ActionClient
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectoryPoint

from auto_calibrate.ros.launch import demo_config
from auto_calibrate.sim.demo import JOINT_NAMES, START_JOINTS
from auto_calibrate.store import Store
from ft_payload_estimator.io import calibration_from_yaml
from ft_payload_estimator.nodes import LATCHED
from support.ros import values
from support.stack import FAST, LENIENT, PATIENCE_S, Stack

LAUNCH = ("auto_calibrate", "recalibration.launch.py")


class Controller:
    """The cell's controller: it gives the permit, sends goals and follows the service."""

    def __init__(self, stack):
        self.stack, node = stack, stack.node
        self.granted, self.states, self.calibrations, self.feedback = True, [], [], []
        permit = node.create_publisher(Bool, "permit", 10)
        node.create_timer(0.1, lambda: permit.publish(Bool(data=self.granted)))
        node.create_subscription(String, "recalibration/state", self.states.append, LATCHED)
        node.create_subscription(String, "active_calibration", self.calibrations.append, LATCHED)
        self.trust = []
        node.create_subscription(
            DiagnosticStatus, "calibration_trusted", self.trust.append, LATCHED
        )
        self._client = ActionClient(node, Calibrate, "recalibration/calibrate")

    def start(self, *arguments):
        """Launch the service on the robot that is up. Its store is the default one."""
        given = [f"moveit_config_package:={demo_config()}", f"startup_timeout_s:={PATIENCE_S}"]
        given += ["permit_topic:=permit", "permit_timeout_s:=5.0", "pose_set:=quick"]
        self.states.clear()
        service = self.stack.launch(*LAUNCH, *given, *FAST, *LENIENT, *arguments)
        service.wait_for_output("Ready")
        self.stack.wait(lambda: len(self.states) > 2)  # by now it has heard the permit too
        return service

    def send(self, **goal):
        self.stack.wait(self._client.server_is_ready)
        return self.value(
            self._client.send_goal_async, Calibrate.Goal(**goal), self.feedback.append
        )

    def end(self, handle):
        answer = self.value(handle.get_result_async)
        return answer.status, answer.result

    def ask(self, **goal):
        return self.end(self.send(**goal))[1]

    def value(self, request, *arguments):
        """Ask from the executor's thread: from any other, rclpy can lose a quick answer."""
        futures = []
        self.stack.node.executor.create_task(lambda: futures.append(request(*arguments)))
        self.stack.wait(lambda: futures and futures[0].done())
        return futures[0].result()

    def wait_for_state(self, state):
        self.stack.wait(lambda: self.states and self.states[-1].data == state)

    def active(self):
        text = self.calibrations[-1].data
        return text and calibration_from_yaml(text, "active_calibration")


@pytest.fixture
def stack(tmp_path):
    with Stack(tmp_path) as stack:
        yield stack


@pytest.fixture
def controller(stack):
    stack.demo_robot("preset:=ideal")
    return Controller(stack)


def store_of(stack):
    return Store.existing(stack.folder / "ros_home" / "auto_calibrate")


def visited(stack, first):
    rows = [[positions[name] for name in JOINT_NAMES] for _, positions in stack.states[first:]]
    return np.array(rows)


def test_a_supervised_run_then_replays_under_a_permit_and_a_cancel(stack, controller):
    service = controller.start("min_interval_s:=0")
    assert controller.active() == ""
    assert controller.ask().findings == ["no_supervised_run"]
    assert "must be one of" in controller.ask(mode="ful").message

    handle = controller.send(supervised=True)
    controller.wait_for_state("busy")
    assert not controller.send(mode="bias").accepted
    status, result = controller.end(handle)
    assert (status, result.mode) == (GoalStatus.STATUS_SUCCEEDED, "full"), result.message
    assert {"moving", "settling", "fitting"} <= {f.feedback.phase for f in controller.feedback}
    stack.wait(controller.active)
    assert controller.active().mass_kg == pytest.approx(1.2, rel=0.005)

    # Someone tares the sensor. Without the permit, the service leaves it at that.
    controller.granted = False
    stack.wait(lambda: controller.ask(mode="bias").findings == ["no_permit"])
    before, first = controller.active(), len(stack.states)
    stack.call(Trigger, "ft_sensor/tare")
    controller.states.clear()
    stack.wait(lambda: len(controller.states) > 7)
    assert np.ptp(visited(stack, first), axis=0).max() == 0.0

    # With it, the drift watch starts a check, which keeps to the paths that were seen.
    controller.granted = True
    service.wait_for_output("mode check: accepted")
    stack.wait(lambda: abs(controller.active().force_bias_N[2] - before.force_bias_N[2]) > 10.0)
    assert controller.active().mass_kg == before.mass_kg
    route = store_of(stack).history().route()
    seen = np.vstack([leg.trajectory.path(0.005) for leg in route.legs])
    states = visited(stack, first)
    assert np.ptp(states, axis=0).max() > 0.3
    assert max(np.abs(seen - state).max(axis=1).min() for state in states) < 0.02

    controller.wait_for_state("idle")
    assert controller.ask(mode="full").outcome == "accepted"

    handle = controller.send(mode="full")
    stack.wait_until_moving(0.15)  # beyond lead_in_rad
    controller.value(handle.cancel_goal_async)
    status, result = controller.end(handle)
    assert (status, result.findings) == (GoalStatus.STATUS_CANCELED, ["cancelled"])
    stack.wait_until_still()
    goals = np.array([leg.trajectory.positions[-1] for leg in route.legs])
    assert np.abs(goals - visited(stack, -1)).max(axis=1).min() > 0.02
    controller.wait_for_state("idle")
    assert controller.ask(mode="full").findings == ["wrong_start"]
    assert controller.ask(mode="return").outcome == "returned"
    assert np.abs(visited(stack, -1) - START_JOINTS["floor"]).max() < 0.01
    assert "Starting an unattended check run with tool default: the reading at" in service.output
    service.ctrl_c()
    assert service.wait() == 0, service.output
    assert "Traceback" not in service.output


def test_the_compensator_follows_the_service_through_a_tare(stack, controller):
    external, topic = [], "payload_compensator/wrench"
    stack.node.create_subscription(WrenchStamped, topic, external.append, 1)

    def reads(force_z_N):
        external.clear()
        wrench = [0, 0, force_z_N, 0, 0, 0]
        stack.wait(lambda: external and np.allclose(values(external[-1]), wrench, atol=0.05))

    live = stack.launch("auto_calibrate", "compensate.launch.py", "wrench_topic:=ft_sensor/wrench")
    live.wait_for_output("there is no calibration")
    controller.start("min_interval_s:=0")
    assert not external
    assert controller.ask(supervised=True).outcome == "accepted"
    reads(0.0)

    stack.call(Trigger, "ft_sensor/tare")
    stack.wait(lambda: abs(external[-1].wrench.force.z) > 10.0)
    reads(0.0)  # once the drift watch has measured the new bias
    controller.wait_for_state("idle")
    controller.granted = False
    stack.wait(lambda: controller.ask(mode="bias").findings == ["no_permit"])
    stack.drive(np.add(START_JOINTS["floor"], [0, 0, 0, 0.5, 0.4, 0]))
    reads(0.0)
    stack.push(8.0)
    reads(8.0)


def test_the_latch_survives_a_restart_and_binds_a_one_shot_run(stack, controller):
    service = controller.start()
    handle = controller.send(supervised=True)
    stack.wait_until_moving()
    stack.push(60.0)
    status, result = controller.end(handle)
    assert (status, result.findings) == (GoalStatus.STATUS_ABORTED, ["contact"])
    stack.push(0.0)
    stopped = stack.wait_until_still()
    service.ctrl_c()
    service.wait()

    one_shot = stack.calibrate(f"store:={store_of(stack).path}")
    assert one_shot.wait() != 0
    assert "latched by contact" in one_shot.output
    service = controller.start()
    controller.wait_for_state("latched")
    assert controller.ask(supervised=True).findings == ["latched"]
    assert np.array_equal(stack.joints(), stopped)

    assert stack.call(Trigger, "recalibration/acknowledge").success
    controller.wait_for_state("idle")
    controller.send(supervised=True)
    stack.wait_until_moving()
    service.descendant("lib/auto_calibrate/recalibration").kill()
    assert service.wait() != 0
    assert store_of(stack).latch().cause == "unclean_exit"


def test_it_leaves_a_busy_arm_alone_and_checks_the_selected_tools_shape(stack, controller):
    tools = stack.folder / "tools.yaml"
    tools.write_text("tools: {small: {tool_shape: sphere 0.03}, huge: {tool_shape: box 2 2 2}}")
    controller.start(f"tools_file:={tools}", "tool:=huge")
    assert "collision" in controller.ask(supervised=True).message
    stack.node.create_publisher(String, "mounted_tool", LATCHED).publish(String(data="small"))
    stack.wait(lambda: store_of(stack).mounted() == "small")

    arm = ActionClient(stack.node, FollowJointTrajectory, "arm_controller/follow_joint_trajectory")
    hold, point = FollowJointTrajectory.Goal(), JointTrajectoryPoint()
    point.positions, point.time_from_start.sec = visited(stack, -1)[0].tolist(), 600
    hold.trajectory.joint_names, hold.trajectory.points = list(JOINT_NAMES), [point]
    stack.wait(arm.server_is_ready)
    work = controller.value(arm.send_goal_async, hold)
    assert controller.ask(supervised=True).findings == ["arm_busy"]
    assert work.status in (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
    controller.value(work.cancel_goal_async)
    controller.value(work.get_result_async)

    handle = controller.send(tool="small", supervised=True)
    stack.wait_until_moving()
    controller.granted = False
    assert controller.end(handle)[1].findings == ["permit_withdrawn"]


def test_it_waits_for_a_robot_that_comes_late_and_notices_one_that_goes(stack):
    controller = Controller(stack)
    service = stack.launch(*LAUNCH, "startup_timeout_s:=5.0", *LENIENT)
    service.wait_for_output("Still waiting")
    stack.wait(lambda: controller.trust)
    assert controller.trust[-1].name == "cell_down"
    robot = stack.demo_robot("preset:=ideal", "move_group:=true")
    service.wait_for_output("Ready")
    stack.wait(lambda: controller.trust[-1].name == "no_calibration")
    robot.close()
    stack.wait(lambda: controller.trust[-1].name == "cell_down")


def test_it_takes_the_arm_from_a_force_controller_and_gives_it_back(stack, controller):
    def active():
        listed = stack.call(ListControllers, "controller_manager/list_controllers").controller
        return {c.name for c in listed if c.state == "active"} - {"joint_state_broadcaster"}

    parameters = {
        "type": "forward_command_controller/ForwardCommandController",
        "joints": list(JOINT_NAMES),
        "interface_name": "position",
    }
    file = stack.folder / "force.yaml"
    file.write_text(yaml.safe_dump({"force": {"ros__parameters": parameters}}))
    spawner = ["ros2", "run", "controller_manager", "spawner", "force", "--inactive", "-p", file]
    subprocess.run(spawner, env=stack.environment, check=True, timeout=PATIENCE_S)
    swap = SwitchController.Request(
        activate_controllers=["force"], deactivate_controllers=["arm_controller"], strictness=2
    )
    assert stack.call(SwitchController, "controller_manager/switch_controller", swap).ok
    service = controller.start("force_controller:=force", "trajectory_controller:=arm_controller")
    zeroed = stack.node.create_publisher(Empty, "sensor_zeroed", 1)

    assert controller.ask().findings == ["no_supervised_run"]
    assert "Switched" not in service.output
    result = controller.ask(supervised=True)
    assert (result.outcome, active()) == ("accepted", {"force"}), result.message

    handle = controller.send(mode="check")
    stack.wait_until_moving()
    assert active() == {"arm_controller"}
    stack.push(60.0)
    assert (controller.end(handle)[1].findings, active()) == (["contact"], {"force"})
    stack.push(0.0)
    assert stack.call(Trigger, "recalibration/acknowledge").success

    handle = controller.send(mode="check", supervised=True)
    stack.wait_until_moving()
    zeroed.publish(Empty())
    assert "controller_not_restored" in controller.end(handle)[1].findings
    assert active() == {"arm_controller"}
    result = controller.ask(mode="bias", supervised=True)
    assert (result.outcome, active()) == ("accepted", {"force"}), result.message
    assert stack.call(Trigger, "recalibration/acknowledge").success

    controller.send(mode="check", supervised=True)
    stack.wait_until_moving()
    service.ctrl_c()
    assert (service.wait(), active()) == (0, {"force"}), service.output


def test_the_demo_never_uses_the_robots_store(stack):
    refused = stack.launch(*LAUNCH, "demo:=true")
    assert refused.wait() != 0
    assert "never touches the robot's store" in refused.output
    demo = stack.launch(*LAUNCH, "demo:=true", "store:=rehearsal", *LENIENT)
    demo.wait_for_output("Ready")
    assert "rehearsal: true" in (stack.folder / "rehearsal" / "store.yaml").read_text()
    assert not (stack.folder / "ros_home" / "auto_calibrate").exists()
