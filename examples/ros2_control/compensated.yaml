# On top of controllers.yaml: the external wrench comes from our plugin, whose calibration comes
# from `ft-payload export --to compensator`.
payload_compensator:
  ros__parameters:
    type: ft_payload_control/PayloadCompensator
    sensor:
      name: ft_sensor  # the <sensor> in the URDF's <ros2_control>
      timeout_s: 0.1
    output:
      frame: ft_sensor  # the same link as admittance_controller's ft_sensor.frame.id
    limits: {force_N: 50.0, torque_Nm: 10.0}
    stop_on_fault: true

admittance_controller:
  ros__parameters:
    ft_sensor:
      name: payload_compensator/command
    gravity_compensation:  # the weight has been removed
      frame: {id: ft_sensor}
      CoG: {pos: [0.0, 0.0, 0.0], force: 0.0}
