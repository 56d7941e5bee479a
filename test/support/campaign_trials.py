"""The random cells and faults of the fault campaign. A trial's number says everything about it."""

from dataclasses import dataclass, replace

import numpy as np

from auto_calibrate.sim.demo import START_JOINTS
from auto_calibrate.sim.scenario import (
    PRESETS,
    ArmSpec,
    Fault,
    Flaws,
    Payload,
    Scenario,
    SensorSpec,
)
from auto_calibrate.sim.scenario.faults import KINDS
from support.flawed_runs import MILD
from support.mistakes import direction
from support.motion_logs import SPEEDS, Tool

FAULT_FREE_SHARE = 0.25
SECOND_FAULT_SHARE = 0.2
FLAWED_SHARE = 2 / 3
SWEEP_SHARE = 0.125
FAST_SHARE = {"poses": 0.15, "sweep": 0.5}
# A sweep takes seconds to design, so its cells start at one of a few places, which share designs.
SWEEP_STARTS_RAD = ((0.0, 0.0, 0.0), (0.3, -0.2, 0.1), (-0.25, 0.35, -0.2))
# A healthy arm does these too.
HARMLESS = ("pause", "speed_slider")
# Faults begin evenly over about the length of a run.
WINDOW_S = {"full": (30.0, 18.0), "check": (10.0, 7.0), "sweep": (16.0, 12.0)}  # slow and fast
# These also happen while nobody is calibrating.
BETWEEN_RUNS = ("tare", "power_cycle", "dropped_part", "tool_swap", "clock_jump")
IDLE_S = 60.0


@dataclass(frozen=True)
class Trial:
    """One run. Its faults' times count from the start of the IDLE_S before it."""

    number: int
    cell_seed: int
    scenario: Scenario
    earlier: bool
    mode: str
    supervised: bool
    faults: tuple[Fault, ...]
    method: str = "poses"

    @property
    def flawed(self):
        return self.scenario.flaws != Flaws()

    @property
    def healthy(self):
        """Should it be accepted? At worst it is slowed down, or paused for a while."""
        return all(f.kind in HARMLESS and (f.factor or f.duration_s) for f in self.faults)

    def __str__(self):
        sensor, arm = self.scenario.sensor, self.scenario.arm
        words = [f"trial {self.number}", self.mode, self.method]
        words += [f"{self.scenario.payload.mass_kg:.2f} kg", f"delay {sensor.delay_s:.3f} s"]
        words += [sensor.preset, *(name for name in ("smoothing", "tare") if getattr(sensor, name))]
        words += [name for name in ("flawed", "earlier", "supervised") if getattr(self, name)]
        habits = ("continuous_joints", "stop_short_rad", "speed_scaling", "max_velocity_rad_s")
        words += [
            f"{k} {getattr(arm, k):.2g}" for k in habits if getattr(arm, k) != getattr(ArmSpec, k)
        ]
        for fault in self.faults:
            values = {
                name: np.round(getattr(fault, name), 2).tolist() for name in KINDS[fault.kind]
            }
            words.append(f"{fault.kind} at {fault.at_s - IDLE_S:.1f} s {values}")
        return ", ".join(words)


def draw_trial(number):
    """Odd trials follow a good calibration; five of them share each such cell and history."""
    random = np.random.default_rng([number, 1])
    earlier = number % 2 == 1
    cell_seed = number // 10 * 10 + 1 if earlier else number
    cell_random = np.random.default_rng([cell_seed, 0])
    scenario = _scenario(cell_random)
    method = "sweep" if cell_random.random() < SWEEP_SHARE else "poses"
    fast = bool(cell_random.random() < FAST_SHARE[method])
    scenario = _in_motion(cell_random, scenario, method, fast)
    mode = "check" if earlier and random.random() < 0.25 else "full"
    supervised = not earlier or random.random() < 0.3
    kinds = []
    if random.random() >= FAULT_FREE_SHARE:
        count = 1 + (random.random() < SECOND_FAULT_SHARE)
        kinds = random.choice(list(KINDS), count, replace=False).tolist()
    if {"dropped_part", "tool_swap"} <= set(kinds):
        kinds.pop()  # the part might outweigh the new tool
    window_s = WINDOW_S["sweep" if method == "sweep" else mode][fast]
    faults = tuple(_fault(random, kind, scenario.payload, window_s) for kind in kinds)
    return Trial(number, cell_seed, scenario, earlier, mode, supervised, faults, method)


def _vector(random, shortest, longest):
    return (direction(random) * random.uniform(shortest, longest)).tolist()


def _on_tool(random):
    return random.uniform([-0.03, -0.03, 0.02], [0.03, 0.03, 0.12]).tolist()


def _scenario(random):
    sensor = SensorSpec(
        preset=str(random.choice(list(PRESETS))),
        force_bias_N=_vector(random, 0.0, 20.0),
        torque_bias_Nm=_vector(random, 0.0, 0.5),
        smoothing=bool(random.random() < 0.15),
        tare=bool(random.random() < 0.25),
    )
    payload = Payload(random.uniform(0.2, 3.0), _on_tool(random))
    start = np.array(START_JOINTS["floor"])
    if random.random() < 0.3:  # parked away from the reference pose
        start[3:] += random.uniform(-0.4, 0.4, 3)
    wraps, stops_short, slow = (random.random(3) < [0.15, 0.15, 0.1]).tolist()
    if wraps:
        start[5] = np.pi + random.uniform(-0.3, 0.3)
    arm = ArmSpec(
        start_joints=start.tolist(),
        continuous_joints=wraps,
        stop_short_rad=random.uniform(0.0, 0.05) if stops_short else 0.0,
        speed_scaling=random.uniform(0.4, 1.0) if slow else 1.0,
    )
    flaws = MILD if random.random() < FLAWED_SHARE else Flaws()
    return Scenario(payload, sensor, arm, flaws=flaws)


def _in_motion(random, scenario, method, fast):
    """With the arm's speeds, the tool's inertia and the wrench's delay."""
    velocity, acceleration = SPEEDS["fast" if fast else "slow"]
    arm = replace(scenario.arm, max_velocity_rad_s=velocity, max_acceleration_rad_s2=acceleration)
    if method == "sweep":
        start = np.array(START_JOINTS["floor"])
        start[5] = np.pi - 0.1 if arm.continuous_joints else start[5]
        start[3:] += random.choice(SWEEP_STARTS_RAD, p=[0.7, 0.15, 0.15])
        arm = replace(arm, start_joints=start.tolist())
    inertia = Tool.random(random, scenario.payload.mass_kg).inertia.tolist()
    return replace(
        scenario,
        arm=arm,
        payload=replace(scenario.payload, inertia_com_kgm2=inertia),
        sensor=replace(scenario.sensor, delay_s=random.uniform(-0.005, 0.03)),
    )


def _fault(random, kind, payload, window_s):
    at_s = IDLE_S + random.uniform(0.0, window_s)
    if kind in BETWEEN_RUNS and random.random() < 0.2:
        at_s = IDLE_S / 2
    values = {}
    if "duration_s" in KINDS[kind] and random.random() < 0.5:
        values["duration_s"] = float(np.exp(random.uniform(np.log(0.1), np.log(10.0))))
    push = {"point_m": _on_tool(random), "rise_s": random.uniform(0.0, 0.3)}
    gradual = {"rise_s": 0.0, "rate_N_s": 10.0} if random.random() < 0.3 else {}
    values |= {
        "speed_slider": {"factor": 0.02 if values else random.uniform(0.3, 0.9)},
        "contact": {**push, **gradual, "force_N": _vector(random, 10.0, 60.0)},
        "overload": {**push, "force_N": _vector(random, 250.0, 800.0)},
        "cable_drag": {**push, "force_N": _vector(random, 0.5, 6.0), "rise_s": 10 * push["rise_s"]},
        "power_cycle": {
            "force_N": _vector(random, 1.0, 20.0),
            "torque_Nm": _vector(random, 0, 0.5),
        },
        "dropped_part": {
            "mass_kg": payload.mass_kg * random.uniform(0.05, 0.5),
            "point_m": _on_tool(random),
        },
        "tool_swap": {"mass_kg": random.uniform(0.2, 3.0), "point_m": _on_tool(random)},
        "clock_jump": {"jump_s": float(random.choice([-1, 1]) * 10 ** random.uniform(-1, 5))},
        "planning_failure": {"count": int(random.choice([1, 2, 5, 1000]))},
    }.get(kind, {})
    return Fault(kind, at_s, **values)
