"""MoveIt's own Panda as its demo starts it, without RViz, and with a sensor on its flange."""

import xacro
import yaml
from ament_index_python.packages import get_package_share_path

from auto_calibrate.ros.launch import bound_node, launch_description
from auto_calibrate.ros.launch.demo import mock_robot

CONFIG = get_package_share_path("moveit_resources_panda_moveit_config") / "config"


def generate_launch_description():
    return launch_description([], actions)


def load(name):
    return yaml.safe_load((CONFIG / name).read_text())


def actions(_, texts):
    urdf = xacro.process_file(str(CONFIG / "panda.urdf.xacro")).toxml()
    moveit = {
        "robot_description": urdf,
        "robot_description_semantic": (CONFIG / "panda.srdf").read_text(),
        "robot_description_kinematics": load("kinematics.yaml"),
        "robot_description_planning": load("joint_limits.yaml"),
        "planning_pipelines": ["ompl"],
        "ompl": load("ompl_planning.yaml"),
        **load("gripper_moveit_controllers.yaml"),
    }
    controllers = ["joint_state_broadcaster", "panda_arm_controller"]
    mount = ["--frame-id", "world", "--child-frame-id", "panda_link0"]
    sensor = {"sensor_link": "panda_link8", "preset": "ideal"}
    return [
        *mock_robot(urdf, CONFIG / "ros2_controllers.yaml", controllers, texts),
        bound_node("tf2_ros", "static_transform_publisher", texts, arguments=mount),
        bound_node("moveit_ros_move_group", "move_group", texts, [moveit], output="own_log"),
        bound_node("auto_calibrate", "simulated_sensor", texts, [sensor]),
    ]
