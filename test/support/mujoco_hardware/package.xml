<?xml version="1.0"?>
<package format="3">
  <name>mujoco_hardware</name>
  <version>0.0.0</version>
  <description>The tests' arm with physics, as a ros2_control hardware plugin.</description>
  <maintainer email="maintainers@example.org">The auto_calibrate contributors</maintainer>
  <license>MIT</license>
  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>hardware_interface</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <depend>rosgraph_msgs</depend>
  <export><build_type>ament_cmake</build_type></export>
</package>
