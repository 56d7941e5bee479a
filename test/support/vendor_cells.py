"""UR's and KUKA's own launch files on mock hardware, with a sensor behind the real broadcaster."""

import sys

import pytest
import yaml
from ament_index_python.packages import get_package_share_path, get_packages_with_prefixes
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from auto_calibrate.ros.graph import LATCHED
from support.stack import HERE

UR = ("ur_description", "ur_moveit_config", "ur_robot_driver", "ur_controllers", "pose_broadcaster")
KUKA = ("lbr_description", "iiwa14_moveit_config", "lbr_bringup", "lbr_ros2_control")
WRENCH = [f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz"]
POSE = [*(f"position.{axis}" for axis in "xyz"), *(f"orientation.{axis}" for axis in "xyzw")]
FORWARD = "forward_command_controller/MultiInterfaceForwardCommandController"
BROADCASTER = "force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster"
MOVE_GROUP_READY = "You can start planning now"


def missing(packages):
    return ", ".join(sorted(set(packages) - set(get_packages_with_prefixes())))


def needs(packages):
    lacking = missing(packages)
    return pytest.mark.skipif(bool(lacking), reason=f"the ament index lacks {lacking}")


def start_ur5e(stack, scenario, tcp_m=None):
    """Returns the sensor's process. The scenario's centres of mass are measured from the TCP."""
    mock = ("robot_ip:=127.0.0.1", "use_mock_hardware:=true", "mock_sensor_commands:=true")
    common = ("ur_type:=ur5e", "launch_rviz:=false")
    driver = stack.launch(
        "ur_robot_driver", "ur_control.launch.py", *common, *mock, "controller_spawner_timeout:=120"
    )
    moveit = stack.launch("ur_moveit_config", "ur_moveit.launch.py", *common)
    driver.wait_for_output("process has finished cleanly", count=2)  # the spawners
    feeds = {"wrench_feed": _feed("tcp_fts_sensor", WRENCH)}
    if tcp_m:
        feeds["tcp_feed"] = _feed("tcp_pose", POSE)
    # Mock hardware has no TCP, so the launch file leaves its broadcaster out.
    _spawn(stack, "/controller_manager", feeds, *(["tcp_pose_broadcaster"] if tcp_m else []))
    sensor = _sensor(stack, "/force_torque_sensor_broadcaster/wrench", "tool0", scenario, tcp_m)
    moveit.wait_for_output(MOVE_GROUP_READY)
    return sensor


def start_iiwa14(stack, scenario):
    """With a wrist sensor under a controller manager of its own, as such drivers come.

    That manager also has KUKA's broadcaster of the estimated wrench, which only hardware starts.
    """
    driver = stack.launch("lbr_bringup", "mock.launch.py", "model:=iiwa14")
    moveit = stack.launch("lbr_bringup", "move_group.launch.py", "model:=iiwa14", "rviz:=false")
    interfaces = "".join(
        f'<state_interface name="{name}"><param name="initial_value">0</param></state_interface>'
        for name in WRENCH
    )
    urdf = f"""<robot name="wrist"><link name="box"/><ros2_control name="wrist" type="system">
        <hardware><plugin>mock_components/GenericSystem</plugin>
        <param name="mock_sensor_commands">true</param></hardware>
        <sensor name="wrist">{interfaces}</sensor>
        <sensor name="estimated_ft_sensor">{interfaces}</sensor></ros2_control></robot>"""
    stack.node.create_publisher(String, "/lbr/ft/robot_description", LATCHED).publish(
        String(data=urdf)
    )
    kukas = get_package_share_path("lbr_ros2_control") / "config" / "lbr_controllers.yaml"
    ros_args = ("--ros-args", "-r", "__ns:=/lbr/ft", "--params-file", kukas)
    stack.start("ros2", "run", "controller_manager", "ros2_control_node", *ros_args)
    driver.wait_for_output("process has finished cleanly", count=2)
    controllers = {
        "wrench_feed": _feed("wrist", WRENCH),
        "wrist_broadcaster": {
            "type": BROADCASTER,
            "sensor_name": "wrist",
            "frame_id": "lbr_link_ee",
        },
    }
    _spawn(stack, "/lbr/ft/controller_manager", controllers, "force_torque_broadcaster")
    remap = ("-r", "__ns:=/lbr", "-r", "wrench_feed/commands:=ft/wrench_feed/commands")
    _sensor(stack, "/lbr/ft/wrist_broadcaster/wrench", "lbr_link_ee", scenario, None, *remap)
    moveit.wait_for_output(MOVE_GROUP_READY)


def _feed(sensor, interfaces):
    return {"type": FORWARD, "joint": sensor, "interface_names": interfaces}


def _spawn(stack, manager, controllers, *known):
    file = stack.folder / "feeds.yaml"
    sections = {f"/**/{name}": {"ros__parameters": value} for name, value in controllers.items()}
    file.write_text(yaml.safe_dump(sections))
    for arguments in ([*controllers, "-p", file], known):
        if arguments:
            spawner = stack.start(
                "ros2", "run", "controller_manager", "spawner", *arguments, "-c", manager
            )
            assert spawner.wait() == 0, spawner.output


def _sensor(stack, topic, link, scenario, tcp_m, *ros_args):
    file = stack.folder / "scenario.yaml"
    file.write_text(yaml.safe_dump(scenario))
    words = [link, file, *([tcp_m] if tcp_m else []), "--ros-args", *ros_args]
    sensor = stack.start(sys.executable, HERE / "mock_sensor.py", *words)
    heard = []
    subscription = stack.node.create_subscription(
        WrenchStamped, topic, heard.append, qos_profile_sensor_data
    )
    stack.wait(lambda: heard and abs(heard[-1].wrench.force.z) > 0)
    stack.node.destroy_subscription(subscription)
    return sensor
