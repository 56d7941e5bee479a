"""An arm that never rests, with its sensor, for the compensator's node."""

import numpy as np
from sensor_msgs.msg import JointState

from support.calibrations import BIAS
from support.live import CompensatorProbe
from support.motion_logs import Tool, arm
from support.ros import node_command, stamp, values, wrench_message

TOOL = Tool.random(np.random.default_rng(0), 1.5)
PIECE = Tool(np.array([0.5]), np.array([[0.02, 0.0, 0.15]]))
DELAY_S, STEP_S = 0.02, 0.01
NAMES = [f"joint{i}" for i in range(1, 7)]
REACH, OMEGA = np.array([0.3, 0.2, 0.2, 0.3, 0.3, 0.3]), np.array([4.0, 3.1, 3.7, 2.3, 2.9, 3.3])
SWING = arm(lambda t: REACH * np.sin(np.outer(t, OMEGA)))


class MovingCell(CompensatorProbe):
    """Each `feed` is one step of a clock of its own, so a slow machine changes no acceleration."""

    def __enter__(self):
        super().__enter__()
        self.t, self.holding, self.with_joints = 1.0, False, True
        self._states = self.node.create_publisher(JointState, "joint_states", 100)
        return self

    def compensator(self, **parameters):
        usual = {"wrench_topic": "wrench", "calibration_file": "cal.yaml"}
        return self.start(node_command("compensator", **usual | parameters))

    def feed(self):
        self.t += STEP_S
        if self.with_joints:
            state = JointState(name=NAMES[::-1])
            state.header.stamp = stamp(self.t)
            state.position = (REACH * np.sin(OMEGA * self.t))[::-1].tolist()
            state.velocity = (REACH * OMEGA * np.cos(OMEGA * self.t))[::-1].tolist()
            self._states.publish(state)
            self._states.publish(JointState(header=state.header, name=["finger"], position=[0.0]))
        acted = np.array([self.t - DELAY_S])
        wrench = TOOL.wrench(SWING, acted) + self.holding * PIECE.wrench(SWING, acted)
        self.sensor.publish(wrench_message(wrench[0] + BIAS, self.t, "sensor"))

    def leaves(self, force_N, within=0.3):
        """Wait for 30 outputs in a row whose force is of that size."""

        def settled():
            sizes = np.array([np.linalg.norm(values(m)[:3]) for m in self.wrenches[-30:]])
            return len(sizes) == 30 and (abs(sizes - force_N) < within).all()

        self.wrenches.clear()
        self.until(settled, self.feed)
