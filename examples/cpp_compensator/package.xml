<?xml version="1.0"?>
<package format="3">
  <name>cpp_compensator</name>
  <version>0.2.0</version>
  <description>An example: payload compensation in a C++ node.</description>
  <maintainer email="maintainers@example.org">The auto_calibrate contributors</maintainer>
  <license>MIT</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <build_depend>eigen</build_depend>
  <build_depend>ft_payload_estimator</build_depend>
  <depend>geometry_msgs</depend>
  <depend>rclcpp</depend>
  <depend>std_msgs</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
