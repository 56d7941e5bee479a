"""The live compensator's path from joint states to the external wrench, without ROS."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.compensator import Compensator, CompensatorOptions, SensorChain
from ft_payload_estimator.robot import Urdf
from ft_payload_estimator.signals import JointSmoother
from support.joint_streams import JointStream
from support.motion_logs import urdf


def as_gantry(samples):
    """For a log of poses: the URDF of three slides and a gimbal, and their positions."""
    rotations = Rotation.from_quat(samples.orientation)
    angles = np.unwrap((rotations * rotations[0].inv()).as_euler("ZYX"), axis=0)
    parts = ['<robot name="gantry"><link name="l0"/><link name="sensor"/>']
    for i, axis in enumerate("xyzzyx", 1):
        kind = "prismatic" if i < 4 else "continuous"
        parts.append(
            f'<link name="l{i}"/><joint name="j{i}" type="{kind}">'
            f'<parent link="l{i - 1}"/><child link="l{i}"/>'
            f'<axis xyz="{" ".join(str(int(axis == a)) for a in "xyz")}"/></joint>'
        )
    parts.append(
        '<joint name="mount" type="fixed"><parent link="l6"/><child link="sensor"/>'
        f'<origin rpy="{" ".join(map(str, rotations[0].as_euler("xyz")))}"/></joint></robot>'
    )
    return "".join(parts), JointStream(samples.t, np.hstack([samples.position, angles]), None)


class LiveArm:
    """Gives each wrench only the joint states that are stamped before it, as the node would."""

    def __init__(self, calibration, stream, description=None, **options):
        self.compensator = Compensator(CompensatorOptions(**{"motion": "always"} | options))
        self.compensator.offer(calibration)
        self._chain = SensorChain(Urdf(description or urdf(), "arm"), calibration, "sensor")
        self._smoother = JointSmoother(len(self._chain.joints))
        self._delay_s = calibration.wrench_delay_s or 0.0
        self._states = iter(stream)
        self._next, self._ticked = next(self._states), -np.inf

    def run(self, t, wrenches):
        """The (n, 6) outputs, with NaN where there is none, and the (n,) contact flags."""
        outputs, contact = np.full((len(t), 6), np.nan), np.zeros(len(t), bool)
        for row, (now, wrench) in enumerate(zip(t.tolist(), wrenches.tolist(), strict=True)):
            while self._next and self._next[0] <= now:
                self._smoother.update(*self._next)
                self._next = next(self._states, None)
            state = self._smoother.at(now - self._delay_s)
            quaternion, _, terms = (None,) * 3 if state is None else self._chain.at(state)
            if (output := self.compensator.process(now, wrench, quaternion, terms)) is not None:
                outputs[row] = output
            if now - self._ticked >= 0.1:
                self._ticked = now
                self.compensator.tick(now)
            contact[row] = self.compensator.in_contact
        return outputs, contact


def force_rms(wrenches):
    """Of the force's length, over the rows that have one."""
    return float(np.sqrt(np.nanmean(np.square(wrenches[:, :3]).sum(axis=1))))
