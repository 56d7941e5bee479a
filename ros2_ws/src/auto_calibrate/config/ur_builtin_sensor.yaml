# The built-in sensor of a Universal Robots e-series arm, with ur_robot_driver and ur_moveit_config.
# Copy this file, edit it, and pass it as params_file:=FILE.
/**:
  ros__parameters:
    wrench_topic: force_torque_sensor_broadcaster/wrench
    # sensor_frame is left to the messages: tool0_controller, or tool0 with an older driver.
    # tool0_controller follows the TCP that is set on the pendant, which is read from tf.

    # The robot subtracts the payload that is set on it, so the fit sees only the difference.
    # State that payload as the pendant shows it, in kg and metres from the flange, and the total
    # is reported and exported. Leave both out if the driver reports it (after 3.8.0).
    # preset_mass_kg: 1.0
    # preset_com_flange_m: [0.0, 0.0, 0.05]

    # Called once, at the reference pose. It ends every bias that was measured before.
    tare_service: io_and_status_controller/zero_ftsensor

    # The stock description has no tool. This one stands on the flange: radius and length.
    tool_shape: cylinder 0.06 0.20

    # The guard stops at these, and is the more sensitive the lower max_tool_mass_kg is.
    max_force_N: 80.0
    max_torque_Nm: 8.0
    max_tool_mass_kg: 2.0
