# Velocity limits are in the URDF. At the default scaling the arm accelerates with 1 rad/s².
joint_limits:
  shoulder_pan_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
  shoulder_lift_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
  elbow_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
  wrist_1_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
  wrist_2_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
  wrist_3_joint: {has_acceleration_limits: true, max_acceleration: 10.0}
