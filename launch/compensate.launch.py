"""Publish the wrench without the tool's weight and the sensor's bias."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from ft_payload_estimator.compensator.options import CompensatorOptions
from ft_payload_estimator.files.yaml_io import parse_yaml, read_yaml
from launch import LaunchDescription

ARGUMENTS = {
    "params_file": "A ROS parameter file. Arguments win over it.",
    "namespace": "The node's namespace, in which relative topic names are resolved.",
    "use_sim_time": "Follow /clock.",
}


def generate_launch_description() -> LaunchDescription:
    """Each of the node's parameters is an argument. One that is not given is not passed on."""
    declarations = CompensatorOptions.declarations()
    documented = {name: f"{d.doc} Unless set: {d.default!r}." for name, d in declarations.items()}
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=doc)
        for name, doc in {**documented, **ARGUMENTS}.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_compensator)])


def _compensator(context) -> list[Node]:
    given = context.launch_configurations
    values = {"use_sim_time": True} if given["use_sim_time"].lower() == "true" else {}
    for name, declaration in CompensatorOptions.declarations().items():
        if not (text := given[name]):
            continue
        if isinstance(declaration.default, str):
            values[name] = ParameterValue(text, value_type=str)
        else:
            values[name] = declaration.checked(name, parse_yaml(text, name))
    files = [given["params_file"]] if given["params_file"] else []
    for path in files:
        read_yaml(path)  # launch would only warn of a missing file, and go on without it
    node = Node(
        package="ft_payload_estimator",
        executable="compensate_payload",
        namespace=given["namespace"] or None,
        parameters=[*files, values],
        output="screen",
        on_exit=_fail_with_node,
    )
    return [node]


def _fail_with_node(event, context) -> None:
    if event.returncode and not context.is_shutdown:
        raise RuntimeError(f"the compensator ended with status {event.returncode}")
