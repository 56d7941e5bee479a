<?xml version="1.0"?>
<package format="3">
  <name>ft_payload_control</name>
  <version>0.2.0</version>
  <description>ros2_control plugins that use a calibration: the external wrench, gravity compensation and impedance.</description>
  <maintainer email="maintainers@example.org">The auto_calibrate contributors</maintainer>
  <license>MIT</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <build_depend>eigen</build_depend>
  <build_depend>ft_payload_estimator</build_depend>

  <depend>controller_interface</depend>
  <depend>generate_parameter_library</depend>
  <depend>geometry_msgs</depend>
  <depend>hardware_interface</depend>
  <depend>pinocchio</depend>
  <depend>pluginlib</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_lifecycle</depend>
  <depend>realtime_tools</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>urdfdom</depend>

  <test_depend>clang-format</test_depend>
  <test_depend>clang-tidy</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
