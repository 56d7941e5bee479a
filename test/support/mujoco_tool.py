"""A log from MuJoCo's own force and torque sensors, on a wrist that its servos move."""

import mujoco
import numpy as np

from ft_payload_estimator import Samples

INERTIA = np.array([0.0062, 0.0048, 0.0031, 0.0006, -0.0009, 0.0004])
MASS, COM = 1.2, (0.012, -0.02, 0.075)
_LINK = '<body pos="0 0 -0.1"><joint name="{}" axis="{}" armature="0.05"/><geom size="0.03"/>'
_XML = f"""
<mujoco><option timestep="0.001" gravity="0 0 -9.80665"/><worldbody>
  {_LINK.format("a", "0 1 0")}{_LINK.format("b", "1 0 0")}{_LINK.format("c", "0 0 1")}
  <body pos="0 0 -0.05" quat="0 1 0 0"><site name="ft"/>
    <inertial mass="{MASS}" pos="{" ".join(map(str, COM))}"
      fullinertia="{" ".join(map(str, INERTIA))}"/>
  </body></body></body></body></worldbody>
  <actuator>{"".join(f'<position joint="{j}" kp="200" kv="8"/>' for j in "abc")}</actuator>
  <sensor><framepos objtype="site" objname="ft"/><framequat objtype="site" objname="ft"/>
    <force site="ft"/><torque site="ft"/></sensor>
</mujoco>"""


def simulated(random, motion, seconds=10.0, dropped=0.15):
    """With an industrial sensor's noise. MuJoCo gives the wrench that holds the tool."""
    model = mujoco.MjModel.from_xml_string(_XML)
    data, t = mujoco.MjData(model), np.arange(0, seconds, 0.001)
    targets, rows = motion.joints(t)[:, 3:], []
    data.qpos = targets[0]
    for target in targets:
        data.ctrl = target
        mujoco.mj_step(model, data)
        rows.append(data.sensordata.copy())
    position, wxyz, wrench = np.hsplit(np.array(rows), [3, 7])
    noise = random.normal(size=wrench.shape) * np.repeat([0.05, 0.0015], 3)
    samples = Samples(noise - wrench, np.roll(wxyz, -1, axis=1), t, position=position)
    return samples[(random.random(len(t)) >= dropped) & (t > 0.5)]
