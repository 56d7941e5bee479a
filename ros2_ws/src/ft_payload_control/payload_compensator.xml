<library path="payload_compensator">
  <class name="ft_payload_control/PayloadCompensator"
         type="ft_payload_control::compensator::PayloadCompensator"
         base_class_type="controller_interface::ChainableControllerInterface">
    <description>The external wrench: a sensor's reading less its bias, and a tool's weight and inertial load.</description>
  </class>
</library>
