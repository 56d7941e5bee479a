/**/controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    arm_controller:
      type: joint_trajectory_controller/JointTrajectoryController
    # Only compliance.launch.py loads these. The feeds write the simulated wrench, and under
    # impedance control the simulated joints, into the mock hardware.
    wrench_feed:
      type: forward_command_controller/MultiInterfaceForwardCommandController
    position_feed:
      type: forward_command_controller/ForwardCommandController
    brake_controller:
      type: joint_trajectory_controller/JointTrajectoryController

/**/arm_controller:
  ros__parameters:
    command_interfaces: [position]
    state_interfaces: [position, velocity]
    joints:
      - shoulder_pan_joint
      - shoulder_lift_joint
      - elbow_joint
      - wrist_1_joint
      - wrist_2_joint
      - wrist_3_joint

/**/wrench_feed:
  ros__parameters:
    joint: ft_sensor
    interface_names: [force.x, force.y, force.z, torque.x, torque.y, torque.z]

/**/position_feed:
  ros__parameters:
    interface_name: position
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]

# Without gains it commands no effort, and the simulated joints then brake.
/**/brake_controller:
  ros__parameters:
    command_interfaces: [effort]
    state_interfaces: [position, velocity]
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
