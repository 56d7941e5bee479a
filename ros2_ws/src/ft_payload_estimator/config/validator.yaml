# ros2 run ft_payload_estimator validate_payload --ros-args --params-file validator.yaml
payload_validator:
  ros__parameters:
    calibration_file: payload_estimate.yaml
    wrench_topic: /bus0/ft_sensor0/ft_sensor_readings/wrench
    orientation_topic: /gravity_compensation/data_impedance
    # Set sensor_frame to take the orientation from tf2 instead. An empty base is the tree's root.
    sensor_frame: ""
    base_frame: ""
    # 0 asks for poses until you type q.
    number_of_poses: 0
    samples_per_pose: 2000
    # The longest residual vectors that pass. 0.0 takes a limit from the calibration.
    force_threshold_N: 0.0
    torque_threshold_Nm: 0.0
