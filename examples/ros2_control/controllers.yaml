# A compliant arm, with the names of the demo arm. Add compensated.yaml or unchained.yaml, and its
# export. Every frame must be a link of the URDF, which a UR's tool0_controller is not.
force_torque_sensor_broadcaster:
  ros__parameters:
    type: force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster
    sensor_name: ft_sensor  # the <sensor> in the URDF's <ros2_control>
    frame_id: ft_sensor

admittance_controller:
  ros__parameters:
    type: admittance_controller/AdmittanceController
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    kinematics:
      plugin_name: kinematics_interface_kdl/KinematicsInterfaceKDL
      plugin_package: kinematics_interface
      base: world
      tip: ft_sensor
      alpha: 0.0005
    ft_sensor:
      # Either of the two files replaces this. The broadcaster's output is frozen in 4.42.
      name: force_torque_sensor_broadcaster/ft_sensor
      frame: {id: ft_sensor}
      filter_coefficient: 0.2
    control:
      frame: {id: ft_sensor}
    fixed_world_frame:
      frame: {id: world}  # z must point up
    admittance:
      selected_axes: [true, true, true, true, true, true]
      mass: [10.0, 10.0, 10.0, 1.0, 1.0, 1.0]
      stiffness: [200.0, 200.0, 200.0, 20.0, 20.0, 20.0]
      damping_ratio: [0.7, 0.7, 0.7, 0.7, 0.7, 0.7]
      joint_damping: 3.0
