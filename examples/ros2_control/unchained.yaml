# On top of controllers.yaml: read the hardware directly. The bias must then be sent to
# ~/wrench_reference before the controller is activated.
admittance_controller:
  ros__parameters:
    ft_sensor:
      name: ft_sensor
