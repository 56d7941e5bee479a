<library path="mujoco_hardware">
  <class name="mujoco_hardware/System" type="mujoco_hardware::System"
         base_class_type="hardware_interface::SystemInterface">
    <description>An arm with a wrist sensor, in MuJoCo. It keeps the time of the cell.</description>
  </class>
</library>
