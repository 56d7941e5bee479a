"""The physical state of the embedded cell: the arm's motion, the tool and what acts on it."""

from collections.abc import Callable

import numpy as np

from auto_calibrate.routine import Latest, Trajectory
from auto_calibrate.sim.arm import KNOT_S, Robot, paths
from auto_calibrate.sim.clock import VirtualClock
from auto_calibrate.sim.scenario import PUSHES, Fault, Payload, Scenario
from auto_calibrate.sim.sensor import (
    NO_MEMORY,
    Dynamics,
    LoadErrors,
    Sensor,
    gravity_in_sensor,
    push,
    resting_load,
)
from auto_calibrate.sim.track import MEMORY_S, Track
from ft_payload_estimator.arrays import Floats

BRAKING_RAD_S2 = 5.0
# Joint states and orientations arrive this much later than the wrench.
LATENCY_S = 0.002
# Stamps are far from the clock's own time, as on a robot, so that mixing them up shows.
EPOCH_S = 1.7e9


class World:
    """Between two changes everything is a function of time, so readings can be made in blocks.

    Attributes:
        joints, velocity, quaternion: How the arm moved lately, and will unless something changes.
        rest_s: When the arm came or will come to rest.
        faults, ended: Those in force now, and those that were lately.
        stamp_offset_s: A stamp less the clock's time.
        jumped_s: When that last changed.
        before_change: Called while the past can still be read as it was.
    """

    def __init__(self, robot: Robot, scenario: Scenario, start: Floats, seed: int) -> None:
        self.robot = robot
        self.clock = VirtualClock()
        self.sensor = Sensor(scenario.sensor, seed, scenario.flaws)
        self.gravity_base = scenario.arm.gravity_base
        self.payload = scenario.payload
        self.preset_payload = scenario.sensor.preset_payload
        self.faults: list[Fault] = []
        self.ended: list[Fault] = []
        self.before_change: Callable[[], None] = lambda: None
        self.rest_s = 0.0
        self.stamp_offset_s, self.jumped_s = EPOCH_S, -np.inf
        self._slider = scenario.arm.speed_scaling
        self._braking_rad_s2 = max(BRAKING_RAD_S2, scenario.arm.max_acceleration_rad_s2)
        self.delay_s = scenario.sensor.delay_s
        # The trajectory, how far along its own times the arm is, and how fast those pass.
        self._path: Trajectory | None = None
        self._progress = Track(np.zeros(2))
        self._held: dict[tuple[Track, float], Floats] = {}
        self._dynamics = self._carrying(self.payload)
        still = np.zeros((1, len(start)))
        load, quaternion = self._dynamics.along(start[None], still, still)
        self.joints, self.quaternion = Track(start), Track(quaternion[0])
        self.load_errors = LoadErrors(scenario.flaws, seed, self.gravity_base, quaternion[0])
        error, memory = self.load_errors.along(self.payload, quaternion, NO_MEMORY)
        self.velocity, self._load = Track(still[0]), Track(load[0] + error[0])
        self._memory = Track(memory[0])

    def since(self, *kinds: str) -> float | None:
        """When the earliest fault of these kinds began that is in force now, if there is one."""
        if not self.faults:
            return None
        return min((fault.at_s for fault in self.faults if fault.kind in kinds), default=None)

    def published(self, track: Track, *outages: str) -> Latest:
        """The newest value of a track that has reached us, which these kinds of fault hold up."""
        now, since = self.clock.now(), self.since(*outages)
        if since is None:
            return Latest(track.value(now - LATENCY_S), LATENCY_S)
        return Latest(self._held[track, since], now - since + LATENCY_S)

    def begin(self, fault: Fault) -> None:
        """Put a fault in force."""
        self.before_change()
        self.faults.append(fault)
        for track in (self.joints, self.quaternion):
            self._held[track, fault.at_s] = track.value(fault.at_s - LATENCY_S)

    def end(self, fault: Fault) -> None:
        """Lift a fault."""
        self.before_change()
        self.faults.remove(fault)
        self.ended = [*(f for f in self.ended if f.end_s > fault.end_s - MEMORY_S), fault]
        times = {other.at_s for other in self.faults}
        self._held = {key: value for key, value in self._held.items() if key[1] in times}

    def jump(self, seconds: float) -> None:
        """Set the wall clock, after which tf and the joint states forget what they knew."""
        self.stamp_offset_s += seconds
        self.jumped_s = self.clock.now()

    @property
    def speed_scaling(self) -> float:
        """The share of a trajectory's speed at which the arm moves: 0 in a pause."""
        if not self.faults:
            return self._slider
        slowing = (f.factor for f in self.faults if f.kind in ("pause", "speed_slider"))
        return min(slowing, default=self._slider)

    @property
    def arrived(self) -> bool:
        """Is the arm at rest, with nothing of a trajectory left to follow?"""
        now = self.clock.now()
        if now < self.rest_s:
            return False
        return self._path is None or self._progress.value(now)[0] >= self._path.duration_s - 1e-9

    def follow(self, trajectory: Trajectory) -> None:
        """Move along a trajectory from now."""
        self._path = trajectory
        self._progress = Track(np.array([0.0, self.speed_scaling]))
        self.rescale(starting=True)

    def rescale(self, starting: bool = False) -> None:
        """Follow what is left of the trajectory at the present `speed_scaling`."""
        now, path, scaling = self.clock.now(), self._path, self.speed_scaling
        if path is None or (self.arrived and not starting):
            return
        done_s, before = self._progress.value(now)
        if not before and not scaling:
            return
        self.before_change()
        elapsed, along, rates = paths.rescaled(done_s, path, before, scaling)
        velocities = paths.velocities_at(path, along)
        self._move(now + elapsed, path.at(along), velocities * rates[:, None])
        self._progress.replace_future(now + elapsed, np.column_stack([along, rates]))
        if np.ptp(path.positions, axis=0).max() > 1e-6:
            if path.accelerations is not None:
                self.sensor.depart(now, self.rest_s - now)
            elif starting or not before:
                self.sensor.depart(now)
            self.sensor.arrive(self.rest_s)

    def brake(self) -> None:
        """Come to rest as fast as the motors can, without leaving the path."""
        now, path, self._path = self.clock.now(), self._path, None
        if now >= self.rest_s:
            return
        self.before_change()
        duration = max(np.abs(self.velocity.value(now)).max() / self._braking_rad_s2, 1e-3)
        share = np.linspace(0.0, 1.0, 6)
        on_path = now + duration * (share - share**2 / 2)
        velocities = self.velocity.at(on_path) * (1 - share)[:, None]
        self._move(now + duration * share, self.joints.at(on_path), velocities)
        if path is not None and path.accelerations is not None:
            self.sensor.halt(self.rest_s)
        self.sensor.arrive(self.rest_s)

    def carry(self, payload: Payload) -> None:
        """Change the tool at once, even in flight."""
        self.before_change()
        self.payload = payload
        self._dynamics = self._carrying(payload)
        now, rest_s = self.clock.now(), self.rest_s
        t = now + KNOT_S * np.arange(max(rest_s - now, 0.0) // KNOT_S + 2)
        self._move(t, self.joints.at(t), self.velocity.at(t))
        self.rest_s = rest_s

    def set_payload(self, payload: Payload) -> None:
        """Have the robot subtract another tool's weight, as its pendant or its driver can."""
        self.before_change()
        self.preset_payload = payload

    def tare(self) -> None:
        """Zero the sensor under whatever it carries now."""
        self.before_change()
        t = np.array([self.clock.now()])
        self.sensor.tare(t[0], self.load(t)[0], self._compensation(t)[0])

    def load(self, t: Floats) -> Floats:
        """(n, 6) the wrench on the sensor: the tool's weight and inertia, flaws, and any push."""
        load = self._load.at(t)
        for fault in self.faults:
            if fault.kind in PUSHES:
                share = np.clip((t - fault.at_s) / max(fault.build_up_s, 1e-9), 0.0, 1.0)
                load += share[:, None] * push(fault, self.quaternion.at(t))
        return load

    def read(self, t: Floats) -> Floats:
        """(n, 6) what the sensor reads at sample times since the last change."""
        speed = np.abs(self.velocity.at(t)).max(axis=1)
        acted = t - max(self.delay_s, 0.0)  # a negative delay is in the stamps
        return self.sensor.read(t, self.load(acted), speed, self._compensation(acted))

    def _carrying(self, payload: Payload) -> Dynamics:
        link = self.robot.description.sensor_frame
        return Dynamics(self.robot.model, link, payload, self.gravity_base)

    def _compensation(self, t: Floats) -> Floats:
        if not self.preset_payload.mass_kg:
            return np.zeros((len(t), 6))
        gravity = gravity_in_sensor(self.quaternion.at(t), self.gravity_base)
        return resting_load(self.preset_payload, gravity)

    def _move(self, t: Floats, positions: Floats, velocities: Floats) -> None:
        accelerations = np.gradient(velocities, t, axis=0)
        velocities[-1] = accelerations[-1] = 0.0
        loads, quaternions = self._dynamics.along(positions, velocities, accelerations)
        if quaternions[0] @ self.quaternion.value(t[0]) < 0:
            quaternions = -quaternions
        self.joints.replace_future(t, positions)
        self.quaternion.replace_future(t, quaternions)
        self.velocity.replace_future(t, velocities)
        errors, memories = self.load_errors.along(
            self.payload, quaternions, self._memory.value(t[0])
        )
        self._load.replace_future(t, loads + errors)
        self._memory.replace_future(t, memories)
        self.rest_s = float(t[-1])
