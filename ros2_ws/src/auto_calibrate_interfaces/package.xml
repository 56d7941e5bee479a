<?xml version="1.0"?>
<package format="3">
  <name>auto_calibrate_interfaces</name>
  <version>0.2.0</version>
  <description>The Calibrate action of auto_calibrate's recalibration service.</description>
  <maintainer email="maintainers@example.org">The auto_calibrate contributors</maintainer>
  <license>MIT</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>

  <exec_depend>rosidl_default_runtime</exec_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
