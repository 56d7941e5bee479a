"""What the MoveIt process is started with: the user's configuration, less what would disturb."""

from collections.abc import Sequence
from typing import Any

from auto_calibrate.ros.cell import CONTROLLERS, URDF, Configuration, Controller
from auto_calibrate.ros.moveit.messages import Setup
from auto_calibrate.ros.options import CellOptions
from auto_calibrate.ros.robot_model import PlanningGroup, RobotModel
from ft_payload_estimator.errors import InputError

NAME = "auto_calibrate_moveit"


def make_setup(
    node: Any,
    configuration: Configuration,
    robot: RobotModel,
    group: PlanningGroup,
    controllers: Sequence[Controller],
    options: CellOptions,
) -> Setup:
    """The `Setup` for a MoveIt that plans as the user's does, and uses just ``controllers``."""
    if not (pipeline := configuration.pipeline):
        advice = "Give move_group its planning_pipelines, or set moveit_config_package."
        raise InputError("MoveIt has no planning pipeline", advice=advice)
    # No IK is asked of MoveIt, and 3D sensors reach us through move_group's scene.
    kept = (URDF, f"{pipeline}.", "collision_detector")
    parameters = {
        name: value
        for name, value in configuration.parameters.items()
        if name.startswith(kept) and not name.startswith(f"{URDF}_kinematics")
    }
    parameters |= {
        "use_sim_time": node.get_parameter("use_sim_time").value,
        "planning_pipelines.pipeline_names": [pipeline],
        "moveit_manage_controllers": False,
        "moveit_controller_manager": f"{CONTROLLERS}/MoveItSimpleControllerManager",
        f"{CONTROLLERS}.controller_names": [controller.name for controller in controllers],
        # The routine watches for a stall itself, and allows for a pendant's speed slider.
        "trajectory_execution.execution_duration_monitoring": False,
        # `MoveItArm.start` checks where a move begins, so that MoveIt needs no joint states.
        "trajectory_execution.allowed_start_tolerance": 0.0,
    }
    for controller in controllers:
        parameters |= {
            f"{CONTROLLERS}.{controller.name}.type": "FollowJointTrajectory",
            f"{CONTROLLERS}.{controller.name}.action_ns": controller.action_ns,
            f"{CONTROLLERS}.{controller.name}.joints": list(controller.joints),
        }
    remappings = {
        # Or RViz would take our scene and trial plans for move_group's.
        **{
            topic: f"{NAME}/{topic}"
            for topic in ("monitored_planning_scene", "display_planned_path")
        },
        "joint_states": f"{NAME}/unused_joint_states",
        **{topic: node.resolve_topic_name(topic) for topic in ("/tf", "/tf_static")},
    }
    return Setup(
        name=NAME,
        namespace=configuration.namespace,
        parameters=parameters,
        remappings=remappings,
        group=group.name,
        joints=group.joints,
        links=tuple(robot.links),
        fixtures=tuple(robot.fixtures(group)),
        controllers=tuple(controller.name for controller in controllers),
        pipeline=pipeline,
        planning_time_s=options.planning_time_s,
        velocity_scaling=options.velocity_scaling,
        acceleration_scaling=options.acceleration_scaling,
    )
