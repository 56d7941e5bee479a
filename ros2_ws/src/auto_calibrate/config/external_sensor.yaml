# A sensor between flange and tool (ATI, Bota, Robotiq, OnRobot) whose driver gives raw readings.
# Copy this file, edit it, and pass it as params_file:=FILE.
/**:
  ros__parameters:
    # The raw topic: neither filtered, nor compensated, nor offset by an earlier calibration.
    wrench_topic: /ft_sensor/wrench
    # Needed if the messages' frame_id is empty or wrong. Its axes must be the sensor's own.
    sensor_frame: ft_sensor

    # Without a tare, the result holds the sensor's true biases. To zero it at the reference pose:
    # tare_service: /ft_sensor/tare

    # Not needed if the tool has a collision shape in the URDF or in the planning scene.
    tool_shape: box 0.10 0.08 0.16

    # Limits on the raw reading, bias and weight included. Keep them within the sensor's rating.
    max_force_N: 100.0
    max_torque_Nm: 8.0
    max_tool_mass_kg: 2.0
    # From the data sheet: the largest gain error of one axis. It widens the intervals.
    gain_tolerance: 0.02

    # Room and cables.
    max_tilt_deg: 60.0
    max_sensor_shift_m: 0.25
    max_joint_travel_deg: 120.0
