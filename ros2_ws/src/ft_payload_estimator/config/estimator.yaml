# ros2 run ft_payload_estimator estimate_payload --ros-args --params-file estimator.yaml
mass_com_estimator:
  ros__parameters:
    wrench_topic: /bus0/ft_sensor0/ft_sensor_readings/wrench
    # [qx, qy, qz, qw] of the sensor in the base, as a std_msgs/Float64MultiArray.
    orientation_topic: /gravity_compensation/data_impedance
    # Set sensor_frame to take the orientation from tf2 instead. An empty base is the tree's root.
    sensor_frame: ""
    base_frame: ""
    number_of_poses: 7
    samples_per_pose: 2000
    gravity_magnitude: 9.80665
    output_file: payload_estimate.yaml
    # Every option of `ft-payload fit` is a parameter too, such as:
    # reaction_sign: true
    # mounting_rpy_deg: [0.0, 0.0, 60.0]
