"""One joint about y. At zero the rod points along x, with the sensor at its end."""

import numpy as np

INERTIA = '<inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>'
URDF = f"""<robot name="pendulum">
  <link name="base"/>
  <link name="rod"><inertial><origin xyz="0.2 0 0"/><mass value="2"/>{INERTIA}</inertial></link>
  <link name="ft"/>
  <link name="guess"><inertial><mass value="7"/>{INERTIA}</inertial></link>
  <link name="finger"><inertial><mass value="1"/>{INERTIA}</inertial></link>
  <joint name="swing" type="revolute">
    <parent link="base"/><child link="rod"/><axis xyz="0 1 0"/>
    <limit lower="-4" upper="4" effort="9" velocity="1"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="rod"/><child link="ft"/><origin xyz="0.5 0 0" rpy="0 {np.pi / 2} 0"/>
  </joint>
  <joint name="coupling" type="fixed"><parent link="ft"/><child link="guess"/></joint>
  <joint name="grip" type="continuous"><parent link="guess"/><child link="finger"/></joint>
</robot>"""
LIMIT_NM = 9.0


def by_hand(angle):
    """2 kg at 0.2 m, and 1.2 kg that is 0.06 m beyond the sensor and 0.01 m below the rod."""
    return -9.80665 * ((2 * 0.2 + 1.2 * 0.56) * np.cos(angle) - 1.2 * 0.01 * np.sin(angle))
