"""What the launch files share: arguments made from declarations, and honest exit statuses."""

import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from auto_calibrate.ros.launch.log import plain_failures
from auto_calibrate.ros.options import as_text, declarations_of, parameter_values
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.parameters import Parameters, suggestion
from launch import LaunchDescription

COMMON = {
    "params_file": "A YAML file with any of these parameters. Arguments take precedence.",
    "namespace": "The robot's namespace. Empty: that of the only move_group.",
    "use_sim_time": "true to follow /clock. That is also done whenever move_group does.",
    "namespaced_tf": "true if the robot's tf and tf_static are in its namespace.",
}
_SHUTDOWN_S = "30"  # to stop the arm and write the run's folder
_ENDINGS = {
    ExitCode.REJECTED: "has no accepted result, for the cause above",
    ExitCode.BAD_INPUT: "refused to start, for the cause above",
    ExitCode.STOPPED: "stopped the arm, for the cause above",
}

Build = Callable[[dict[str, Any], dict[str, str]], list[Any]]


def launch_description(
    groups: Sequence[type[Parameters]], build: Build, extra: Mapping[str, str] | None = None
) -> Any:
    """A description with one argument for each parameter of ``groups``, COMMON and ``extra``.

    Args:
        build: Makes the actions from the checked parameters that the user has set, by argument
            or file, and from the text of the other arguments.
        extra: The help of further arguments, whose default is empty.
    """
    plain_failures()
    declared, others = declarations_of(groups), COMMON | dict(extra or {})
    given: dict[str, str] = {}

    def note_given(context: Any) -> None:  # runs before the declarations fill in their defaults
        _refuse_unknown(context, [*declared, *others])
        given.clear()
        given.update({k: v for k, v in context.launch_configurations.items() if k in declared})

    def actions(context: Any) -> list[Any]:
        texts = {name: context.launch_configurations[name] for name in others}
        return build(parameter_values(groups, given, texts["params_file"]), texts)

    arguments = [(name, as_text(d.default), d.doc) for name, d in declared.items()]
    arguments += [(name, "", doc) for name, doc in others.items()]
    return LaunchDescription(
        [
            OpaqueFunction(function=note_given),
            *(DeclareLaunchArgument(n, default_value=v, description=d) for n, v, d in arguments),
            OpaqueFunction(function=actions),
        ]
    )


def flag(texts: Mapping[str, str], name: str) -> bool:
    """The value of a true-or-false argument that is no parameter."""
    if texts[name].lower() not in ("", "true", "false"):
        raise InputError(f"must be true or false, not {texts[name]!r}", where=name)
    return texts[name].lower() == "true"


def bound_node(
    package: str,
    executable: str,
    texts: Mapping[str, str],
    parameters: Sequence[Any] = (),
    **options: Any,
) -> Any:
    """A node as the COMMON arguments want it, which does not outlive a killed launcher."""
    setpriv = shutil.which("setpriv")
    simulated = [{"use_sim_time": True}] if flag(texts, "use_sim_time") else []
    tf = [("/tf", "tf"), ("/tf_static", "tf_static")] if flag(texts, "namespaced_tf") else []
    return Node(
        package=package,
        executable=executable,
        exec_name=executable,
        namespace=texts["namespace"] or None,
        parameters=[*(p for p in parameters if p), *simulated],
        remappings=tf,
        prefix=f"{setpriv} --pdeathsig TERM" if setpriv else None,
        **options,
    )


def main_node(executable: str, parameters: Mapping[str, Any], texts: Mapping[str, str]) -> Any:
    """Our node, whose end is the launch's. The launch exits 0 only if the node does."""

    def finish(event: Any, _context: Any) -> list[Any]:
        if event.returncode:  # Shutdown() would exit 0
            ending = _ENDINGS.get(event.returncode, f"ended with status {event.returncode}")
            raise RuntimeError(f"{executable} {ending}")
        return [Shutdown(reason=f"{executable} has finished")]

    return bound_node(
        "auto_calibrate",
        executable,
        texts,
        [{name: value for name, value in parameters.items() if value != []}],
        output="screen",
        on_exit=finish,
        sigterm_timeout=_SHUTDOWN_S,
    )


def _refuse_unknown(context: Any, known: list[str]) -> None:
    """Launch ignores a misspelt argument, such as dryrun. An including file has its own."""
    file = Path(context.get_locals_as_dict().get("current_launch_file_path", "")).name
    if file not in (Path(word).name for word in sys.argv[1:]):
        return
    for name in (word.partition(":=")[0] for word in context.argv if ":=" in word):
        if name not in known:
            raise InputError(f"unknown argument {name!r}", advice=suggestion(name, known))
