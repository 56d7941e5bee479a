# A Cartesian spring on the demo arm. The tool's numbers come from its calibration.
spring:
  ros__parameters:
    type: ft_payload_control/ImpedanceController
    joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint,
             wrist_1_joint, wrist_2_joint, wrist_3_joint]
    gravity_compensation: whole_arm
    tool: {link: ft_sensor, mass_kg: 1.5, com_m: [0.01, -0.02, 0.06]}
    cartesian:
      stiffness: [200.0, 500.0, 1000.0, 10.0, 20.0, 40.0]
      damping: [90.0, 140.0, 200.0, 2.0, 3.0, 4.0]
