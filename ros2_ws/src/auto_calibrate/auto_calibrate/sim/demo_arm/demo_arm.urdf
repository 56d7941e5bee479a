<?xml version="1.0"?>
<!-- Six joints with the dimensions of a UR5e, a force/torque sensor, a tool and a table.
     MoveIt, ros2_control and the embedded cell all read this file. -->
<robot name="demo_arm">
  <material name="metal"><color rgba="0.75 0.77 0.8 1"/></material>
  <material name="blue"><color rgba="0.3 0.5 0.75 1"/></material>
  <material name="orange"><color rgba="0.9 0.5 0.1 1"/></material>
  <material name="wood"><color rgba="0.6 0.5 0.4 1"/></material>

  <link name="world"/>
  <link name="table">
    <visual>
      <origin xyz="0.3 0 -0.026"/>
      <geometry><box size="1.6 1.4 0.05"/></geometry>
      <material name="wood"/>
    </visual>
    <collision>
      <origin xyz="0.3 0 -0.026"/>
      <geometry><box size="1.6 1.4 0.05"/></geometry>
    </collision>
  </link>
  <joint name="table_joint" type="fixed">
    <parent link="world"/>
    <child link="table"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="4.0"/>
      <inertia ixx="0.009" iyy="0.009" izz="0.011" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.1"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.05" rpy="0 0 0"/>
      <geometry><cylinder radius="0.075" length="0.1"/></geometry>
    </collision>
  </link>
  <joint name="base_joint" type="fixed">
    <parent link="world"/>
    <child link="base_link"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>

  <link name="shoulder_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="3.761"/>
      <inertia ixx="0.009" iyy="0.009" izz="0.007" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.005" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.005" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.13"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link"/>
    <child link="shoulder_link"/>
    <origin xyz="0 0 0.1625" rpy="0 0 3.141592653589793"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185" upper="6.283185" effort="150" velocity="3.141593"/>
  </joint>

  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.2125 0 0.138"/>
      <mass value="8.058"/>
      <inertia ixx="0.015" iyy="0.134" izz="0.134" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.138" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.138" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.2125 0 0.138" rpy="0 1.570796326794897 0"/>
      <geometry><cylinder radius="0.045" length="0.425"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="-0.2125 0 0.138" rpy="0 1.570796326794897 0"/>
      <geometry><cylinder radius="0.045" length="0.425"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.425 0 0.138" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="-0.425 0 0.138" rpy="0 0 0"/>
      <geometry><cylinder radius="0.06" length="0.14"/></geometry>
    </collision>
  </link>
  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/>
    <child link="upper_arm_link"/>
    <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185" upper="6.283185" effort="150" velocity="3.141593"/>
  </joint>

  <link name="forearm_link">
    <inertial>
      <origin xyz="-0.2422 0 0.007"/>
      <mass value="2.846"/>
      <inertia ixx="0.004" iyy="0.031" izz="0.031" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.11"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.01" rpy="0 0 0"/>
      <geometry><cylinder radius="0.055" length="0.11"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.1961 0 0.007" rpy="0 1.570796326794897 0"/>
      <geometry><cylinder radius="0.04" length="0.3922"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="-0.1961 0 0.007" rpy="0 1.570796326794897 0"/>
      <geometry><cylinder radius="0.04" length="0.3922"/></geometry>
    </collision>
    <visual>
      <origin xyz="-0.3922 0 0.025" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.13"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="-0.3922 0 0.025" rpy="0 0 0"/>
      <geometry><cylinder radius="0.04" length="0.13"/></geometry>
    </collision>
  </link>
  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/>
    <child link="forearm_link"/>
    <origin xyz="-0.425 0 0" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.141593" upper="3.141593" effort="150" velocity="3.141593"/>
  </joint>

  <link name="wrist_1_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1.37"/>
      <inertia ixx="0.002" iyy="0.0011" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/>
    <child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333" rpy="0 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>

  <link name="wrist_2_link">
    <inertial>
      <origin xyz="0 0 0"/>
      <mass value="1.3"/>
      <inertia ixx="0.002" iyy="0.0011" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0" rpy="1.570796326794897 0 0"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>
  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/>
    <child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>

  <link name="wrist_3_link">
    <inertial>
      <origin xyz="0 0 -0.022"/>
      <mass value="0.365"/>
      <inertia ixx="0.0002" iyy="0.0002" izz="0.0003" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.044"/></geometry>
      <material name="metal"/>
    </visual>
    <collision>
      <origin xyz="0 0 -0.022" rpy="0 0 0"/>
      <geometry><cylinder radius="0.038" length="0.044"/></geometry>
    </collision>
  </link>
  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/>
    <child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.570796326794897 0 0"/>
    <axis xyz="0 0 1"/>
    <limit lower="-6.283185" upper="6.283185" effort="28" velocity="3.141593"/>
  </joint>

  <!-- The mounting face, with z pointing out of it. -->
  <link name="flange"/>
  <joint name="flange_joint" type="fixed">
    <parent link="wrist_3_link"/>
    <child link="flange"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>

  <link name="ft_sensor_body">
    <inertial>
      <origin xyz="0 0 0.0165"/>
      <mass value="0.25"/>
      <inertia ixx="0.00011" iyy="0.00011" izz="0.00018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.0165" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0375" length="0.033"/></geometry>
      <material name="blue"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.0165" rpy="0 0 0"/>
      <geometry><cylinder radius="0.0375" length="0.033"/></geometry>
    </collision>
  </link>
  <joint name="ft_sensor_body_joint" type="fixed">
    <parent link="flange"/>
    <child link="ft_sensor_body"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>

  <!-- The frame in which the wrench is measured. -->
  <link name="ft_sensor"/>
  <joint name="ft_sensor_joint" type="fixed">
    <parent link="ft_sensor_body"/>
    <child link="ft_sensor"/>
    <origin xyz="0 0 0.033" rpy="0 0 0"/>
  </joint>

  <!-- Its mass here is a guess, as in most descriptions. The true one is in the scenario. -->
  <link name="tool">
    <inertial>
      <origin xyz="0 0 0.06"/>
      <mass value="0.5"/>
      <inertia ixx="0.00075" iyy="0.00087" izz="0.00042" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.06"/>
      <geometry><box size="0.08 0.06 0.12"/></geometry>
      <material name="orange"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.06"/>
      <geometry><box size="0.08 0.06 0.12"/></geometry>
    </collision>
  </link>
  <joint name="tool_joint" type="fixed">
    <parent link="ft_sensor"/>
    <child link="tool"/>
    <origin xyz="0 0 0" rpy="0 0 0"/>
  </joint>

  <ros2_control name="demo_arm" type="system">
    <hardware>
      <plugin>mock_components/GenericSystem</plugin>
      <param name="calculate_dynamics">true</param>
      <param name="mock_sensor_commands">true</param>
    </hardware>
    <joint name="shoulder_pan_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="shoulder_lift_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">-1.570796326794897</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="elbow_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">1.570796326794897</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="wrist_1_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">-1.570796326794897</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="wrist_2_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">-1.570796326794897</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <joint name="wrist_3_joint">
      <command_interface name="position"/>
      <state_interface name="position"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0.0</param></state_interface>
    </joint>
    <sensor name="ft_sensor">
      <state_interface name="force.x"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="force.y"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="force.z"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="torque.x"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="torque.y"><param name="initial_value">0.0</param></state_interface>
      <state_interface name="torque.z"><param name="initial_value">0.0</param></state_interface>
    </sensor>
  </ros2_control>
</robot>
