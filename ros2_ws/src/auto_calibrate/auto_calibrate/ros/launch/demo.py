"""The demo arm on ros2_control's mock hardware, as launch actions."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_path

from auto_calibrate.ros.launch.actions import bound_node
from auto_calibrate.sim import urdf_path
from auto_calibrate.sim.scenario import load_scenario
from ft_payload_estimator.errors import ExitCode


def demo_config() -> Path:
    """The demo arm's MoveIt and controller configuration, fit for ``moveit_config_package``."""
    return Path(get_package_share_path("auto_calibrate")) / "config" / "demo"


def mock_robot(
    urdf: str, controllers_file: Path, controllers: Sequence[str], texts: Mapping[str, str]
) -> list[Any]:
    """robot_state_publisher, and a controller manager with ``controllers`` active."""
    node = partial(bound_node, texts=texts, output="own_log")
    description = {"robot_description": urdf, "publish_frequency": 50.0}
    patience = ["--service-call-timeout", "60", "--switch-timeout", "60"]
    return [
        node("robot_state_publisher", "robot_state_publisher", parameters=[description]),
        node("controller_manager", "ros2_control_node", parameters=[str(controllers_file)]),
        node(
            "controller_manager", "spawner", arguments=[*controllers, *patience], on_exit=_spawned
        ),
    ]


def demo_robot(
    sensor: Mapping[str, Any],
    texts: Mapping[str, str],
    urdf: Path | None = None,
    controllers: Path | None = None,
) -> list[Any]:
    """The demo arm, with a simulated sensor that has the parameters ``sensor``."""
    if sensor.get("scenario"):
        load_scenario(Path(sensor["scenario"]))  # a mistake in it then starts nothing
    names = ["joint_state_broadcaster", "arm_controller"]
    file = controllers or demo_config() / "ros2_controllers.yaml"
    return [
        *mock_robot((urdf or urdf_path()).read_text(), file, names, texts),
        bound_node(
            "auto_calibrate",
            "simulated_sensor",
            texts,
            [dict(sensor)],
            output="screen",
            on_exit=_end_if_refused,
        ),
    ]


def _spawned(event: Any, context: Any) -> None:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(
            f"the controllers' spawner ended with status {event.returncode}, so the arm has no "
            "controllers. Its log and ros2_control_node's are in the folder named above."
        )


def _end_if_refused(event: Any, _context: Any) -> None:
    if event.returncode == ExitCode.BAD_INPUT:
        raise RuntimeError("the simulated sensor cannot start")
