"""The launch actions that show a mode on the demo arm."""

import shlex
import tempfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import launch.logging
from launch.actions import LogInfo

from auto_calibrate.ros.compliance.demo_physics import SCENARIO, SURFACE_BELOW_M
from auto_calibrate.ros.graph import resolve
from auto_calibrate.ros.launch import bound_node, demo_config, main_node
from auto_calibrate.ros.launch.demo import mock_robot
from auto_calibrate.routine import Job, RunHooks
from auto_calibrate.service import run_and_record
from auto_calibrate.sim import SENSOR_FRAME, build_cell, settings_for, urdf_path
from auto_calibrate.store import DEFAULT_TOOL, Store
from ft_payload_estimator import InputError


def demo_actions(parameters: dict[str, Any], texts: dict[str, str]) -> list[Any]:
    """The demo arm, calibrated on the embedded cell, in the mode that ``parameters`` name."""
    mode, effort = parameters["mode"], parameters["mode"] == "impedance"
    if parameters.get("gravity_compensation") == "arm":
        problem = "the demo arm holds its own links"
        raise InputError(problem, where="gravity_compensation", advice="Choose `tool`.")
    # The sensor is a Python node, which a busy computer may keep waiting.
    defaults = {"startup_timeout_s": 90.0, "sensor_timeout_s": 2.0, "heartbeat_timeout_s": 2.0}
    fixed: dict[str, Any] = {"rehearsal": True, "sensor_name": SENSOR_FRAME}
    if not (parameters.get("store") or parameters.get("calibration_file")):
        fixed["store"] = _calibrated_store()
    if mode == "servo":
        fixed["moveit_config_package"] = str(demo_config())
    holders = ["position_feed", "brake_controller"] if effort else ["arm_controller"]
    controllers = ["joint_state_broadcaster", "wrench_feed", *holders]
    urdf = _with_effort(urdf_path()) if effort else urdf_path().read_text()
    physics = {"surface": mode in ("force", "servo"), "effort": effort}
    return [
        *mock_robot(urdf, demo_config() / "ros2_controllers.yaml", controllers, texts),
        bound_node("auto_calibrate", "demo_physics", texts, [physics], output="screen"),
        main_node("compliance", defaults | parameters | fixed, texts),
        LogInfo(msg=_instructions(mode, resolve("/", texts["namespace"]))),
    ]


def _calibrated_store() -> str:
    folder = Path(tempfile.mkdtemp(dir=launch.logging.launch_config.log_dir))
    store, cell = Store(folder / "store", rehearsal=True), build_cell(SCENARIO).cell
    print("Calibrating the demo arm's tool on the embedded cell", flush=True)
    run_and_record(
        cell, settings_for(SCENARIO), Job(), RunHooks(), folder / "run", store, DEFAULT_TOOL
    )
    return str(store.path)


def _with_effort(urdf: Path) -> str:
    """Mock hardware that only keeps what it is told, so that a feed can move its joints."""
    robot = ElementTree.parse(urdf).getroot()
    for dynamics in robot.findall("ros2_control/hardware/param[@name='calculate_dynamics']"):
        dynamics.text = "false"
    for joint in robot.findall("ros2_control/joint"):
        ElementTree.SubElement(joint, "command_interface", name="effort")
        ElementTree.SubElement(joint, "state_interface", name="effort")
    return ElementTree.tostring(robot, encoding="unicode")


def _instructions(mode: str, namespace: str) -> str:
    # A single message may be sent before the subscriber knows of its publisher.
    push = ["-t", "3", resolve(namespace, "ft_sensor/push"), "geometry_msgs/msg/Wrench"]
    twist = ["-r", "20", resolve(namespace, "compliance/twist"), "geometry_msgs/msg/TwistStamped"]
    down = "{header: {frame_id: base_link}, twist: {linear: {z: -0.02}}}"
    lines = [
        "To push the tool with 10 N, and to let go:",
        f"  ros2 topic pub {shlex.join([*push, '{force: {x: 10.0}}'])}",
        f"  ros2 topic pub {shlex.join([*push, '{}'])}",
    ]
    if mode in ("force", "servo"):
        lines.append(f"An unseen surface lies {1e3 * SURFACE_BELOW_M:g} mm below the tool.")
    if mode == "servo":
        lines += ["To drive down onto it:", f"  ros2 topic pub {shlex.join([*twist, down])}"]
    return "\n".join(lines)
