<library path="impedance_controller">
  <class name="ft_payload_control/ImpedanceController"
         type="ft_payload_control::impedance::ImpedanceController"
         base_class_type="controller_interface::ControllerInterface">
    <description>Gravity compensation with a calibrated tool, and joint and Cartesian impedance.</description>
  </class>
</library>
