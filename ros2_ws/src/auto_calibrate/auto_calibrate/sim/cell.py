"""The embedded cell, put together."""

import resource
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from auto_calibrate.routine import Cell, RunHooks, Stop
from auto_calibrate.sim.arm import (
    ArmDescription,
    cached_robot,
    demo_description,
    start_joints,
    with_continuous_joints,
    with_tcp,
)
from auto_calibrate.sim.arm_driver import SimulatedArm
from auto_calibrate.sim.scenario import MOUNTS, Fault, Scenario
from auto_calibrate.sim.sensor_driver import SimulatedOrientation, SimulatedWrench
from auto_calibrate.sim.truth import Truth
from auto_calibrate.sim.world import World
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Provenance
from ft_payload_estimator.robot import Urdf

_INTERRUPTIONS = {
    "permit_withdrawn": Stop("permit_withdrawn", "the scenario withdrew the permit"),
    "cancel": Stop("cancelled", "the scenario cancelled the run"),
    "signal": Stop("signal", "the scenario sent a signal"),
}


class ScenarioHooks(RunHooks):
    """Interrupts a run when the scenario says so."""

    def __init__(self, world: World) -> None:
        self._world = world

    def interrupt(self) -> Stop | None:
        """The first interruption that is in force."""
        kinds = (fault.kind for fault in self._world.faults)
        return next(filter(None, map(_INTERRUPTIONS.get, kinds)), None)


class Simulation:
    """A cell that serves any number of runs, and the view of it that only a judge has.

    ``disk_full`` affects the whole process, so it acts only inside a ``with`` block.

    Attributes:
        cell: All that the routine may see.
        hooks: Deliver ``permit_withdrawn``, ``cancel`` and ``signal`` to a run.
    """

    def __init__(self, world: World, scenario: Scenario, seed: int, reference_axis: Floats) -> None:
        self.world = world
        self.arm = SimulatedArm(world, scenario.arm, seed)
        self.truth = Truth(world, reference_axis)
        self.hooks = ScenarioHooks(world)
        self._file_size_limits: tuple[int, int] | None = None
        self.cell = Cell(
            arm=self.arm,
            wrench=SimulatedWrench(world),
            orientation=SimulatedOrientation(world),
            clock=world.clock,
            gravity_base=world.gravity_base.copy(),
            tare=world.tare if scenario.sensor.tare else None,
            provenance=_provenance(world.robot.description),
        )
        for fault in scenario.faults:
            self.inject(fault)

    def __enter__(self) -> Self:
        self._file_size_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        self._update_disk()
        return self

    def __exit__(self, *exception: object) -> None:
        self._update_disk(leaving=True)
        self._file_size_limits = None

    def inject(self, fault: Fault) -> None:
        """Add a fault. One whose ``at_s`` has passed begins now."""
        fault = replace(fault, at_s=max(fault.at_s, self.world.clock.now()))
        self.world.clock.schedule(fault.at_s, partial(self._begin, fault))

    def _begin(self, fault: Fault) -> None:
        world = self.world
        world.begin(fault)
        match fault.kind:
            case "tare":
                world.tare()
            case "power_cycle":
                world.sensor.shift_bias(np.array(fault.force_N + fault.torque_Nm))
            case "dropped_part" | "tool_swap":
                world.carry(world.payload.after(fault))
            case "clock_jump":
                world.jump(fault.jump_s)
            case "controller_abort":
                self.arm.abort()
            case "controller_stall" | "controller_death":
                self.arm.hang()
            case "pause" | "speed_slider":
                world.rescale()
            case "planning_failure":
                self.arm.fail_plans(fault.count)
        self._update_disk()
        if fault.end_s < np.inf:
            world.clock.schedule(fault.end_s, partial(self._end, fault))

    def _end(self, fault: Fault) -> None:
        self.world.end(fault)
        if fault.kind in ("pause", "speed_slider"):
            self.world.rescale()
        self._update_disk()

    def _update_disk(self, leaving: bool = False) -> None:
        """With a size limit of 0 a file can be created or truncated, but takes no byte."""
        if limits := self._file_size_limits:
            full = not leaving and self.world.since("disk_full") is not None
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]) if full else limits)


def build_cell(
    scenario: Scenario | None = None,
    seed: int = 0,
    description: ArmDescription | None = None,
    reference: str = "down",
) -> Simulation:
    """Build a scenario around the demo arm or a user's. The same seed gives the same cell.

    The sensor starts looking down, or up if that is the ``reference``.

    Raises:
        InputError: The description cannot be used, or the arm cannot start as the scenario says.
    """
    scenario = scenario or Scenario()
    arm = description or demo_description()
    if scenario.arm.continuous_joints:
        arm = with_continuous_joints(arm)
    if scenario.sensor.tcp_m:
        arm = with_tcp(arm, scenario.sensor.tcp_m)
    robot = cached_robot(arm, tuple(scenario.obstacles))
    axis = np.array(MOUNTS[scenario.arm.mount]) * (1.0 if reference == "down" else -1.0)
    start = start_joints(robot, scenario.arm, axis, is_demo=description is None)
    return Simulation(World(robot, scenario, start, seed), scenario, seed, axis)


def _provenance(description: ArmDescription) -> Provenance:
    frames: Provenance = {
        "base_frame": description.base_frame,
        "sensor_frame": description.sensor_frame,
        "simulated": True,
    }
    if description.flange_frame is not None:
        tree = Urdf(description.urdf, description.source)
        flange, sensor = (
            tree.root_T_link(link, {})
            for link in (description.flange_frame, description.sensor_frame)
        )
        frames["flange_frame"] = description.flange_frame
        frames["flange_T_sensor"] = ((np.linalg.inv(flange) @ sensor).round(12) + 0.0).tolist()
    return frames
