"""The user's MoveIt configuration, from a running move_group or from its package."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from std_msgs.msg import String

from auto_calibrate.ros.graph import Graph, resolve
from auto_calibrate.ros.options import CellOptions
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.parameters import suggestion

URDF, SRDF = "robot_description", "robot_description_semantic"
CONTROLLERS = "moveit_simple_controller_manager"
_PILZ = "pilz_industrial_motion_planner"
_OMPL = {
    "planning_plugins": ["ompl_interface/OMPLPlanner"],
    "response_adapters": ["default_planning_response_adapters/AddTimeOptimalParameterization"],
}


@dataclass(frozen=True)
class Configuration:
    """A MoveIt cell as its owner has set it up.

    Attributes:
        namespace: That of the robot's topics and controllers.
        parameters: As move_group has them, with dotted names.
    """

    namespace: str
    parameters: dict[str, Any]
    pipeline: str
    joint_states_topic: str
    attached: bool


def find_configuration(graph: Graph, options: CellOptions) -> Configuration:
    """Read ``moveit_config_package`` if it is given, and otherwise ask the move_group.

    Raises:
        InputError: There is neither, or several, or a part is missing.
    """
    package = options.moveit_config_package
    found = _move_group(graph, wait=not package)
    namespace = found[1] if found else graph.node.get_namespace()
    if package:
        parameters = read_package(package)
    elif found:
        parameters = _parameters_of(graph, resolve(namespace, found[0]))
    else:
        advice = "Start your MoveIt launch file, or set moveit_config_package."
        raise InputError(f"no move_group appeared within {graph.timeout_s:g} s", advice=advice)
    # The published URDF has the xacro arguments and the calibration of this very robot.
    for name in (URDF, SRDF):
        if not parameters.get(name):
            parameters[name] = _published(graph, resolve(namespace, name))
    topic = options.joint_states_topic or _joint_states_topic(graph, found)
    pipeline = _pipeline(parameters, options.planning_pipeline)
    return Configuration(namespace, parameters, pipeline, resolve(namespace, topic), bool(found))


def read_package(package: str) -> dict[str, Any]:
    """move_group's parameters but the URDF, from a folder laid out by MoveIt's Setup Assistant.

    MoveItConfigsBuilder is not used: it needs the robot's name and each file's xacro arguments.
    """
    folder = _folder(package)
    limits, controllers = folder / "joint_limits.yaml", folder / "moveit_controllers.yaml"
    files = sorted(folder.glob("*_planning.yaml"))
    pipelines: dict[str, dict[str, Any]] = {"ompl": {}}
    pipelines |= {file.name.removesuffix("_planning.yaml"): _mapping(file) for file in files}
    if "planning_plugins" not in pipelines["ompl"]:
        pipelines["ompl"] = pipelines["ompl"] | _OMPL
    nested = {
        **(_mapping(controllers) if controllers.exists() else {}),
        **pipelines,
        SRDF: _srdf(folder),
        f"{URDF}_planning": _mapping(limits) if limits.exists() else {},
        "planning_pipelines": list(pipelines),
    }
    return dict(_flat(nested))


def _move_group(graph: Graph, *, wait: bool) -> tuple[str, str] | None:
    def running() -> list[tuple[str, str]]:
        nodes = graph.node.get_node_names_and_namespaces()
        return sorted({(name, space) for name, space in nodes if name == "move_group"})

    ours = ("move_group", graph.node.get_namespace())
    if wait:
        graph.wait(running, "move_group")
    found = graph.discovered(running)
    if ours in found:
        return ours
    if not wait or ours[1] != "/":  # never take another namespace's robot for the one named
        return ours if wait and graph.wait(lambda: ours in running(), "move_group") else None
    if len(found) > 1:
        advice = f"Set namespace to one of: {', '.join(space for _, space in found)}."
        raise InputError(f"{len(found)} move_group nodes are running", advice=advice)
    return found[0] if found else None


def _parameters_of(graph: Graph, node: str) -> dict[str, Any]:
    def answer(client: Any, request: Any) -> Any:
        if (response := graph.ask(client, request)) is None:
            advice = "Read its log, or raise startup_timeout_s."
            raise InputError("does not answer", where=client.service_name, advice=advice)
        return response

    def values(client: Any, names: list[str]) -> dict[str, Any]:
        got = answer(client, GetParameters.Request(names=names)).values
        if len(got) == len(names):
            return dict(zip(names, map(parameter_value_to_python, got), strict=True))
        half = len(names) // 2  # rclcpp returns nothing at all if one of them was never set
        return values(client, names[:half]) | values(client, names[half:]) if half else {}

    with graph.client(ListParameters, f"{node}/list_parameters") as client:
        names = list(answer(client, ListParameters.Request()).result.names)
    with graph.client(GetParameters, f"{node}/get_parameters") as client:
        return dict(_flat(values(client, names)))


def _published(graph: Graph, topic: str) -> str:
    if (message := graph.latched(String, topic)) is None:
        others = [t for t in graph.topics("std_msgs/msg/String") if URDF in t and t != topic]
        advice = "Start the robot's driver and robot_state_publisher, and check namespace."
        problem = "nothing is published here" + (f", only on {', '.join(others)}" if others else "")
        raise InputError(problem, where=topic, advice=advice)
    return str(message.data)


def _joint_states_topic(graph: Graph, move_group: tuple[str, str] | None) -> str:
    topics = set()
    for name, space in graph.node.get_node_names_and_namespaces():
        if move_group and space == move_group[1] and name.startswith("move_group_private"):
            followed = graph.node.get_subscriber_names_and_types_by_node(name, space)
            topics |= {topic for topic, kinds in followed if "sensor_msgs/msg/JointState" in kinds}
    return str(topics.pop()) if len(topics) == 1 else "joint_states"


def _pipeline(parameters: Mapping[str, Any], wanted: str) -> str:
    known = list(parameters.get("planning_pipelines", []))
    default = parameters.get("default_planning_pipeline") or next(iter(known), "")
    if wanted and wanted not in known:
        problem = f"MoveIt has no pipeline {wanted!r}"
        raise InputError(problem, where="planning_pipeline", advice=suggestion(wanted, known))
    # Pilz only offers the straight line, which has been tried by then.
    return wanted or ("ompl" if default == _PILZ and "ompl" in known else str(default))


def _folder(package: str) -> Path:
    from ament_index_python.packages import get_package_share_path

    try:
        root = Path(package).expanduser() if "/" in package else get_package_share_path(package)
    except (KeyError, ValueError):
        root = None
    if root is None or not root.is_dir():
        advice = "Source the workspace that has it, or give the path of its folder."
        raise InputError(f"{package!r} is not found", where="moveit_config_package", advice=advice)
    return Path(root / "config" if (root / "config").is_dir() else root)


def _srdf(folder: Path) -> str:
    import xacro

    root = folder.parent if folder.name == "config" else folder
    files = sorted(root.glob("**/*.srdf")) or sorted(root.glob("**/*.srdf.xacro"))
    if len(files) != 1:
        problem = f"holds {len(files)} SRDF files {[file.name for file in files]}"
        advice = "Start its move_group instead, and leave moveit_config_package empty."
        raise InputError(problem, where=str(root), advice=advice)
    try:
        name = files[0].name.partition(".")[0]
        return str(xacro.process_file(str(files[0]), mappings={"name": name}).toxml())
    except Exception as error:  # xacro lets the errors of every parser and expression through
        raise InputError(f"cannot be expanded ({error})", where=str(files[0])) from None


def _mapping(path: Path) -> dict[str, Any]:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise InputError("must hold a mapping of parameters", where=str(path))
    return content


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif isinstance(value, str | bool | int | float):
            yield f"{prefix}{key}", value
        elif value:  # ROS has no empty list
            yield f"{prefix}{key}", list(value)
