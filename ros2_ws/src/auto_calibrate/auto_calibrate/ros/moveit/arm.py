"""The routine's `Arm` on MoveIt."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from auto_calibrate.planner import Chain
from auto_calibrate.ros.cell import (
    Configuration,
    Controller,
    Goals,
    JointStates,
    Mounting,
    SpeedScaling,
    active_controllers,
    require_controllers,
)
from auto_calibrate.ros.graph import Graph, wait_for
from auto_calibrate.ros.moveit.execution import Execution
from auto_calibrate.ros.moveit.scene import LiveScene, attached_tool
from auto_calibrate.ros.moveit.setup import make_setup
from auto_calibrate.ros.options import EXAMPLES, WAIVED, CellOptions, parse_tool_shape
from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.routine import (
    ArmStatus,
    CellError,
    JointSamples,
    Latest,
    Motion,
    PlanningError,
    Trajectory,
)
from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.robot import UR_TCP

_ANSWER_S = 60.0
_START_TOLERANCE = "trajectory_execution.allowed_start_tolerance"
_OCTOMAP_S = 5.0  # for 3D sensors to clear what they took for an obstacle
_CONTACT = re.compile(r"contact between '([^']*)'.*? and '([^']*)'")


class MoveItArm:
    """An arm that is ready to move once `prepare` has returned.

    Attributes:
        controllers: Those that carry out its moves.
        tool_parts: What stands for the tool in collision checks.
        tool_body: The AttachedCollisionObject made from ``tool_shape``, or None.
    """

    chain: Chain

    def __init__(
        self,
        graph: Graph,
        configuration: Configuration,
        robot: RobotModel,
        mounting: Mounting,
        joint_states: JointStates,
        options: CellOptions,
    ) -> None:
        self._graph, self._configuration, self._options = graph, configuration, options
        self._robot, self._mounting, self._joint_states = robot, mounting, joint_states
        self._names = mounting.group.joints
        self._scene = LiveScene(graph, configuration.namespace, configuration.attached)
        self.tool_parts: list[str] = []
        self.tool_body: Any = None
        self.controllers: tuple[Controller, ...] = ()
        if controllers := active_controllers(graph, configuration, self._names):
            self._connect(controllers)

    def prepare(self, tool_shape: str | None = None) -> None:
        """Make the checks that come before each run that moves. A dead MoveIt is started again.

        Args:
            tool_shape: In place of the parameter of that name.

        Raises:
            InputError: A controller is inactive or busy, the tool has no shape, or it collides.
            CellError: MoveIt or move_group fails.
        """
        controllers = require_controllers(self._graph, self._configuration, self._names)
        if controllers != self.controllers or not self.alive:
            self._disconnect()
            self._connect(controllers)
        self._read_limits()
        self._set_tool(self._options.tool_shape if tool_shape is None else tool_shape)
        self._graph.wait(self._goals.connected)
        if not wait_for(lambda: not self.busy(), 0.5):
            advice = "Let it finish, or cancel it."
            raise InputError("another goal is active", where=self.busy(), advice=advice)
        self._require_clear_start()

    @property
    def alive(self) -> bool:
        return bool(self.controllers) and self._execution.process.alive

    def busy(self) -> str:
        """The action of a controller on which a goal is active, ours or not; or empty."""
        return self._goals.busy() if self.controllers else ""

    @property
    def limits(self) -> tuple[Floats, Floats]:
        """MoveIt's joint limits, times velocity_scaling and acceleration_scaling."""
        return self._velocity, self._acceleration

    def joint_samples(self, since_stamp: float = -math.inf) -> JointSamples:
        return self._joint_states.samples(self._names, since_stamp)

    def joints(self) -> Latest | None:
        return self._joint_states.latest(self._names)

    def speed_scaling(self) -> float:
        """The factor by which the robot now slows trajectories: 0 while it is paused."""
        return self._speed.factor() if self.controllers else 1.0

    def is_free(self, joints: Floats, clearance_m: float = 0.0) -> Bools:
        """For each row: within the limits, and that far from the scene as it is now?"""
        joints = np.array(joints, dtype=float, ndmin=2)
        free = self._within_limits(joints)
        self._look()
        free[free] = self._ask("is_free", joints[free], clearance_m, extra_s=0.05 * len(joints))
        return free

    def travel_time(self, start: Floats, goal: Floats) -> Floats:
        """Seconds for straight joint moves, as MoveIt times them."""
        distance = np.abs(np.asarray(goal) - start)
        cruise = (distance / self._velocity).max(axis=-1)
        ramp = (distance / self._acceleration).max(axis=-1)
        with np.errstate(invalid="ignore"):
            seconds = np.where(cruise**2 > ramp, cruise + ramp / cruise, 2 * np.sqrt(ramp))
        return np.asarray(seconds)

    def plan(self, start: Floats, goal: Floats, clearance_m: float = 0.0) -> Trajectory:
        """The straight joint move if it is free, and otherwise the planning pipeline's path."""
        if self.status().motion is Motion.MOVING:  # MoveIt could not stop the arm meanwhile
            raise PlanningError("nothing is planned while the arm moves")
        ends = np.array([start, goal], dtype=float)
        if not self._within_limits(ends).all():
            raise PlanningError("the start or the goal is beyond a joint limit")
        self._look()
        path = self._ask("plan", *ends, clearance_m, extra_s=2 * self._options.planning_time_s)
        if isinstance(path, str):
            raise PlanningError(path)
        return Trajectory(*path)

    def start(self, trajectory: Trajectory) -> None:
        """Begin to move, or fail if another goal is active or the arm is elsewhere."""
        here, positions = self._joint_states.require(self._names).value, trajectory.positions
        continuous = self.chain.revolute & np.isinf(self.chain.upper)
        positions = positions + continuous * math.tau * np.round((here - positions[0]) / math.tau)
        away = np.abs(here - positions[0]).max()
        allowed = self._configuration.parameters.get(_START_TOLERANCE, 0.01) or math.inf
        objection = f"the move starts {away:.3f} rad from the arm" if away > allowed else ""
        self._execution.start(replace(trajectory, positions=positions).knots, objection)

    def status(self) -> ArmStatus:
        """The state of the last move."""
        return self._execution.status() if self.controllers else ArmStatus(Motion.IDLE)

    def stop(self) -> None:
        """Stop our move in flight, if there is one."""
        if self.controllers:
            self._execution.stop()

    def close(self) -> None:
        """Stop, end the MoveIt process, and leave move_group's scene as it was."""
        self._disconnect()
        self._scene.share_tool(None)

    def _connect(self, controllers: tuple[Controller, ...]) -> None:
        graph, group = self._graph, self._mounting.group
        setup = make_setup(
            graph.streams, self._configuration, self._robot, group, controllers, self._options
        )
        self._goals = Goals(graph, controllers)
        self._speed = SpeedScaling(graph, [controller.name for controller in controllers])
        self._execution = Execution(setup, self._goals)
        self.controllers = controllers
        self._scene.forget()

    def _disconnect(self) -> None:
        if self.controllers:
            self._execution.close()
            self.controllers = ()
            self._goals.close()
            self._speed.close()

    def _ask(self, name: str, *arguments: object, extra_s: float = 0.0) -> Any:
        return self._execution.process.ask(name, *arguments, timeout_s=_ANSWER_S + extra_s)

    def _look(self) -> None:
        try:
            if scene := self._scene.changes():
                self._ask("set_scene", scene)
        except CellError:
            self._scene.forget()
            raise
        self._ask("look", self._joint_states.positions())

    def _within_limits(self, joints: Floats) -> Bools:
        inside = (joints >= self.chain.lower) & (joints <= self.chain.upper) & np.isfinite(joints)
        return np.asarray(inside.all(axis=1))

    def _read_limits(self) -> None:
        limits = self._ask("limits", extra_s=self._graph.timeout_s)
        lower, upper, velocity, acceleration = limits
        for kind, values in (("velocity", velocity), ("acceleration", acceleration)):
            if missing := [n for n, v in zip(self._names, values, strict=True) if not v > 0]:
                advice = f"Set has_{kind}_limits and max_{kind} in MoveIt's joint_limits.yaml."
                raise InputError(
                    f"MoveIt has no {kind} limit for {', '.join(missing)}", advice=advice
                )
        self._velocity = velocity * self._options.velocity_scaling
        self._acceleration = acceleration * self._options.acceleration_scaling
        mounting, states = self._mounting, self._joint_states
        states.require(self._robot.driven_joints(mounting.link))
        self.chain = Chain(
            self._robot.urdf,
            self._names,
            mounting.link,
            mounting.link_T_sensor,
            states.positions(),
            named_states=self._robot.named_states,
        )
        self.chain.lower, self.chain.upper = lower, upper  # MoveIt's may be tighter than the URDF's
        if mounting.frame.endswith(UR_TCP):
            self.chain.body_m = np.linalg.inv(mounting.flange_T_sensor)[:3, 3]

    def _set_tool(self, text: str) -> None:
        shape, group = parse_tool_shape(text), self._mounting.group
        hand = self._robot.hand(group)
        self.tool_body = shape and attached_tool(shape, self._mounting.link, self._outward(), hand)
        self._ask("set_tool", self.tool_body)
        self._scene.forget()
        self._look()
        if self._scene.has_octomap or self._configuration.parameters.get("sensors"):
            self._scene.share_tool(self.tool_body)
            self._look()
        self.tool_parts = [
            *self._robot.tool_links(group, self._mounting.link),
            *(name for name, link in self._scene.attached.items() if link in hand),
            *([text] if shape else []),
        ]
        if not self.tool_parts and text != WAIVED:
            raise InputError(
                f"the tool on {self._mounting.link!r} has no collision shape",
                where="tool_shape",
                advice=f"Add one to the URDF, or set tool_shape to {EXAMPLES}. "
                f"To swing the tool unchecked, set it to '{WAIVED}'.",
            )

    def _outward(self) -> float:
        """1 if the z axis of the sensor's link points away from the wrist, and -1 if into it."""
        here, mounting = self._joint_states.require(self._names).value, self._mounting
        wrist, link = (
            Chain(self._robot.urdf, self._names, name).base_T_sensor(here)
            for name in (self._robot.last_moved_link(mounting.group, 2), mounting.link)
        )
        return -1.0 if link[:3, 2] @ (link[:3, 3] - wrist[:3, 3]) < -1e-3 else 1.0

    def _require_clear_start(self) -> None:
        here, process = self._joint_states.require(self._names).value[None], self._execution.process

        def clear() -> bool:
            self._look()
            process.log()
            return bool(self._ask("is_free", here, 0.0, True)[0])

        if not wait_for(clear, _OCTOMAP_S if self._scene.has_octomap else 0.0):
            pairs = {" and ".join(pair) for pair in _CONTACT.findall("\n".join(process.log()))}
            advice = "Jog it clear, or correct the planning scene and the tool's shape."
            if any("<octomap>" in pair for pair in pairs):
                advice += " If the octomap holds the tool itself, call move_group's clear_octomap."
            raise InputError(
                f"the arm starts in collision: {'; '.join(sorted(pairs))}", advice=advice
            )
