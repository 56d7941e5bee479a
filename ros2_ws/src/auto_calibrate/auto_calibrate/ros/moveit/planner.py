"""Collision checks and timed paths, inside the MoveIt process."""

import copy
import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from moveit.core.robot_trajectory import RobotTrajectory
from moveit.planning import PlanRequestParameters
from moveit_msgs.msg import MoveItErrorCodes, PlanningScene
from rclpy.serialization import deserialize_message

from auto_calibrate.ros.moveit.clearance import Clearance, grown
from auto_calibrate.ros.moveit.messages import Path, Setup, from_message, to_message
from ft_payload_estimator.arrays import Bools, Floats

CHECK_STEP_RAD = 0.01
_SAMPLE_S = 0.05
_LONGEST_REACH_M = 5.0  # no point of arm or tool moves farther for one radian of a joint
_NO_MOVE_RAD = 1e-3  # below this, MoveIt's time parameterisation sees one point
_ERRORS = {
    getattr(MoveItErrorCodes, n): n
    for n in dir(MoveItErrorCodes)
    if n.isupper() and n != "SLOT_TYPES"
}


class Planner:
    """Answers the routine's questions about one planning group."""

    def __init__(self, moveit: Any, setup: Setup) -> None:
        self._moveit, self._setup = moveit, setup
        self._monitor = moveit.get_planning_scene_monitor()
        self._model = moveit.get_robot_model()
        group = self._model.get_joint_model_group(setup.group)
        self._names = list(group.active_joint_model_names)
        if sorted(self._names) != sorted(setup.joints):
            raise ValueError(f"MoveIt's group {setup.group} has the joints {self._names}")
        self._to_moveit = [setup.joints.index(name) for name in self._names]
        bounds = dict(zip(self._names, group.active_joint_model_bounds, strict=True))
        self._bounds = [bounds[name][0] for name in setup.joints]
        self._tool: Any = None
        self._scene: Any = None
        self._state: Any = None
        self._objects: list[Any] = []
        self._attached: list[str] = []

    def limits(self) -> Floats:
        """Rows of lower, upper, velocity and acceleration limits. NaN where MoveIt has no limit."""
        rows = [
            (
                b.min_position if b.position_bounded else -math.inf,
                b.max_position if b.position_bounded else math.inf,
                b.max_velocity if b.velocity_bounded else math.nan,
                b.max_acceleration if b.acceleration_bounded else math.nan,
            )
            for b in self._bounds
        ]
        return np.array(rows).T

    def set_tool(self, attached_object: Any) -> None:
        """Add an AttachedCollisionObject to every later view of the scene, or None."""
        self._tool = attached_object

    def set_scene(self, serialised: bytes) -> None:
        """Replace the scene with move_group's."""
        message = deserialize_message(serialised, PlanningScene)
        self._objects = list(message.world.collision_objects)
        self._attached = [body.object.id for body in message.robot_state.attached_collision_objects]
        # As a difference to an emptied scene: the monitor shows a whole one only some time later.
        with self._monitor.read_write() as scene:
            scene.remove_all_collision_objects()
            scene.process_octomap(type(message.world.octomap.octomap)())
        message.is_diff = True
        if not self._monitor.new_planning_scene_message(message):
            raise ValueError("move_group's planning scene cannot be applied")

    def look(self, positions: Mapping[str, float]) -> None:
        """Take a private copy of the scene, with the joints as measured, for what is asked next."""
        with self._monitor.read_only() as scene:
            self._scene = copy.copy(scene)
        if self._tool and not self._scene.process_attached_collision_object(self._tool):
            raise ValueError("the tool's shape cannot be attached")
        self._state = copy.copy(self._scene.current_state)  # a new state would lack the tool
        known = self._state.joint_positions
        self._state.joint_positions = {k: v for k, v in positions.items() if k in known}
        attached = {*self._attached, *([self._tool.object.id] if self._tool else [])}
        self._clearance = Clearance(self._scene, self._setup, sorted(attached))
        # The last joints at which the distance to the world was measured, and that distance.
        self._measured: tuple[Floats, float] = np.zeros(len(self._names)), 0.0

    def is_free(self, joints: Floats, clearance_m: float = 0.0, verbose: bool = False) -> Bools:
        """Whether each row is clear of the scene. MoveIt does not look at the limits here."""
        return np.array([self._is_free(row, clearance_m, verbose) for row in joints], dtype=bool)

    def plan(self, start: Floats, goal: Floats, clearance_m: float = 0.0) -> Path | str:
        """The straight move if it is free, else the pipeline's; or why there is neither."""
        if not self.is_free(np.array([start, goal]), clearance_m).all():
            return "the start or the goal is in collision" + ", or too close" * bool(clearance_m)
        distance = float(np.abs(goal - start).max())
        if distance <= _NO_MOVE_RAD:
            return np.array([0.0, 0.1]), np.array([start, goal]), np.zeros((2, len(start)))
        if self._is_clear([start, goal], clearance_m):
            # MoveIt would turn a continuous joint the short way round, given more than pi at once.
            path = self._timed(np.linspace(start, goal, int(distance / 3.0) + 2))
        else:
            path = self._detour(start, goal, clearance_m)
        return path if isinstance(path, str) else _from_rest_to_rest(path, start, goal)

    def _is_free(self, joints: Floats, clearance_m: float, verbose: bool = False) -> bool:
        state = self._at(joints)
        if not self._scene.is_state_valid(state, self._setup.group, verbose):
            return False
        known, distance = self._measured
        if (
            not clearance_m
            or distance - _LONGEST_REACH_M * np.abs(joints - known).sum() >= clearance_m
        ):
            return True
        self._measured = joints, self._clearance.distance(state)
        return self._measured[1] >= clearance_m

    def _at(self, joints: Floats) -> Any:
        self._state.set_joint_group_active_positions(self._setup.group, joints[self._to_moveit])
        self._state.update()
        return self._state

    def _is_clear(self, corners: Sequence[Floats] | Floats, clearance_m: float) -> bool:
        return all(
            self._is_free(joints, clearance_m)
            for a, b in pairwise(corners)
            for joints in np.linspace(b, a, int(np.abs(b - a).max() / CHECK_STEP_RAD) + 1, False)
        )

    def _timed(self, corners: Floats) -> Path | str:
        setup, trajectory = self._setup, RobotTrajectory(self._model)
        trajectory.joint_model_group_name = setup.group
        untimed = np.arange(float(len(corners))), corners, np.zeros_like(corners)
        trajectory.set_robot_trajectory_msg(self._state, to_message(setup.joints, untimed))
        if not trajectory.apply_totg_time_parameterization(
            setup.velocity_scaling,
            setup.acceleration_scaling,
            path_tolerance=0.02,
            resample_dt=_SAMPLE_S,
        ):
            return "the path cannot be timed"
        return from_message(setup.joints, trajectory.get_robot_trajectory_msg())

    def _detour(self, start: Floats, goal: Floats, clearance_m: float) -> Path | str:
        setup, scene = self._setup, self._scene
        for margin_m in (2 * clearance_m, clearance_m) if clearance_m else ():
            wider = grown(self._scene, self._objects, margin_m)
            if all(wider.is_state_valid(self._at(end), setup.group) for end in (start, goal)):
                scene = wider
                break
        component = self._moveit.get_planning_component(setup.group)
        component.set_start_state(robot_state=self._at(start))
        component.set_goal_state(robot_state=self._at(goal))
        request = PlanRequestParameters(self._moveit, "")
        request.planning_pipeline, request.planning_time = setup.pipeline, setup.planning_time_s
        request.planning_attempts = 4
        request.max_velocity_scaling_factor = setup.velocity_scaling
        request.max_acceleration_scaling_factor = setup.acceleration_scaling
        response = component.plan(single_plan_parameters=request, planning_scene=scene)
        if not response:
            name = _ERRORS.get(response.error_code.val, response.error_code.val)
            return f"the straight move is blocked, and {setup.pipeline} found no other ({name})"
        found = from_message(setup.joints, response.trajectory.get_robot_trajectory_msg())
        times, positions, velocities = found
        fastest = self.limits()[2] * setup.velocity_scaling * 1.05
        timed = times[-1] > 0 and (np.abs(velocities) <= fastest).all()  # not every pipeline does
        path = found if timed else self._timed(positions)
        if not isinstance(path, str) and not self._is_clear(path[1], clearance_m):
            return f"the path from {setup.pipeline} grazes an obstacle"
        return path


def _from_rest_to_rest(path: Path, start: Floats, goal: Floats) -> Path | str:
    """``path`` as a controller accepts it: rising times, and no velocity at either end."""
    times, positions, velocities = path
    keep = np.append(np.diff(times) > 1e-3, True)
    keep[0] = True
    times, positions, velocities = times[keep] - times[0], positions[keep], velocities[keep]
    positions = np.unwrap(positions, axis=0)  # MoveIt keeps continuous joints within ±π
    positions += math.tau * np.round((start - positions[0]) / math.tau)
    if np.abs(positions[[0, -1]] - [start, goal]).max() > 2 * _NO_MOVE_RAD:
        return "MoveIt's path does not end at the goal"  # it clamps and wraps goals silently
    positions[[0, -1]], velocities[[0, -1]] = (start, goal), 0.0
    return times, positions, velocities
