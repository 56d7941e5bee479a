"""The embedded cell's truth, which the routine never sees."""

from dataclasses import dataclass, field, replace

import numpy as np

from auto_calibrate.sim.scenario.faults import Fault
from auto_calibrate.sim.scenario.flaws import Flaws
from auto_calibrate.sim.scenario.presets import PRESETS, Preset
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import is_possible_inertia
from ft_payload_estimator.parameters import Parameters, parameter

GRAVITY = 9.80665
TOOL_RADIUS_M = 0.05
# Which way is down in the base frame.
MOUNTS = {"floor": (0.0, 0.0, -1.0), "wall": (1.0, 0.0, 0.0), "ceiling": (0.0, 0.0, 1.0)}


@dataclass(frozen=True)
class Payload(Parameters):
    """Everything beyond the sensor."""

    mass_kg: float = parameter(1.2, "The tool's mass.", low=0.0, high=1e3)
    com_sensor_m: tuple[float, ...] = parameter(
        (0.01, -0.02, 0.06), "Its centre of mass in the sensor frame.", length=3, low=-5, high=5
    )
    inertia_com_kgm2: tuple[float, ...] = parameter(
        (),
        "ixx, iyy, izz, ixy, ixz, iyz about that centre. By default it is a solid sphere's.",
        length=6,
        low=-1e3,
        high=1e3,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.inertia_com_kgm2 and not is_possible_inertia(self.inertia):
            advice = "No principal moment can be negative, or exceed the sum of the other two."
            raise InputError("no body has this inertia", where="inertia_com_kgm2", advice=advice)

    @property
    def inertia(self) -> Floats:
        """(3, 3) kg·m² about the centre of mass, along the sensor's axes."""
        if not self.inertia_com_kgm2:
            return np.asarray(0.4 * self.mass_kg * TOOL_RADIUS_M**2 * np.eye(3))
        xx, yy, zz, xy, xz, yz = self.inertia_com_kgm2
        return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])

    def after(self, fault: Fault) -> "Payload":
        """The tool that a fault leaves. Raises InputError if more drops than there is."""
        if fault.kind == "tool_swap":
            return Payload(fault.mass_kg, fault.point_m)
        if fault.kind != "dropped_part":
            return self
        left = self.mass_kg - fault.mass_kg
        if left <= 0:
            problem = f"{fault.mass_kg:g} kg cannot drop from a tool of {self.mass_kg:g} kg"
            raise InputError(problem, where="dropped_part", advice="Make the part lighter.")
        moment = self.mass_kg * np.array(self.com_sensor_m) - fault.mass_kg * np.array(
            fault.point_m
        )
        inertia = tuple(entry * left / self.mass_kg for entry in self.inertia_com_kgm2)
        return Payload(left, tuple((moment / left).tolist()), inertia)


@dataclass(frozen=True)
class SensorSpec(Parameters):
    """The sensor and its driver."""

    preset: str = parameter("industrial", "The kind of sensor.", choices=tuple(PRESETS))
    force_bias_N: tuple[float, ...] = parameter(
        (3.0, -2.0, 5.0), "The force bias at the start.", length=3, low=-1e5, high=1e5
    )
    torque_bias_Nm: tuple[float, ...] = parameter(
        (0.1, -0.05, 0.02), "The torque bias at the start.", length=3, low=-1e4, high=1e4
    )
    smoothing: bool = parameter(False, "The driver smooths: a slow tail in place of ringing.")
    tare: bool = parameter(False, "The driver offers a tare service, which the routine calls.")
    preset_mass_kg: float = parameter(
        0.0, "The payload set on a robot that compensates its own sensor.", low=0.0, high=1e3
    )
    preset_com_m: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0), "That payload's centre in the sensor frame.", length=3, low=-5, high=5
    )
    rate_hz: float = parameter(0.0, "Samples a second; 0 is the preset's.", low=0.0, high=1e4)
    noise_N: float = parameter(0.0, "σ of one sample; 0 is the preset's.", low=0.0, high=100.0)
    noise_Nm: float = parameter(0.0, "Likewise; 0 is in step with noise_N.", low=0.0, high=10.0)
    gain_error: float = parameter(
        0.0, "The largest gain error on an axis; 0 is the preset's.", low=0.0, high=0.5
    )
    tcp_m: tuple[float, ...] = parameter(
        (),
        "Puts the sensor frame at this point of the flange's, as a UR's is at its TCP.",
        length=3,
        low=-5,
        high=5,
    )
    delay_s: float = parameter(
        0.0, "A wrench acted this long before its stamp; it may be negative.", low=-0.5, high=0.5
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.rate_hz < 1:
            raise InputError(f"must be 1 or more, not {self.rate_hz:g}", where="rate_hz")

    @property
    def data_sheet(self) -> Preset:
        """The preset with this sensor's own figures. Cross-talk scales with the gain error."""
        preset = PRESETS[self.preset]
        force, torque = preset.noise
        noise = self.noise_N or force
        sheet = replace(
            preset,
            rate_hz=self.rate_hz or preset.rate_hz,
            noise=(noise, self.noise_Nm or torque * (noise / force)),
        )
        if not self.gain_error:
            return sheet
        scale = self.gain_error / (preset.gain_tolerance or 1.0)
        errors = (preset.gain_error[0] * scale, self.gain_error)
        return replace(sheet, gain_error=errors, cross_talk=preset.cross_talk * scale)

    @property
    def preset_payload(self) -> Payload:
        """The tool whose weight the robot subtracts."""
        return Payload(self.preset_mass_kg, self.preset_com_m)


@dataclass(frozen=True)
class ArmSpec(Parameters):
    """How the arm stands, and the habits of its controller."""

    mount: str = parameter("floor", "What the base is bolted to.", choices=tuple(MOUNTS))
    start_joints: tuple[float, ...] = parameter(
        (), "From base to sensor, in rad. By default the sensor looks down.", low=-100, high=100
    )
    continuous_joints: bool = parameter(
        False, "Joints that can make two revolutions have no limits, and are reported within ±π."
    )
    stop_short_rad: float = parameter(
        0.0, "How far before its goal each joint comes to rest.", low=0.0, high=1.0
    )
    speed_scaling: float = parameter(
        1.0, "The pendant's speed slider, which slows every move.", low=0.001, high=1.0
    )
    max_velocity_rad_s: float = parameter(
        0.5, "The speed at which each joint may move.", low=0.01, high=10.0
    )
    max_acceleration_rad_s2: float = parameter(
        1.0, "The acceleration with which each joint may move.", low=0.01, high=100.0
    )

    @property
    def gravity_base(self) -> Floats:
        """Gravity in the base frame, m/s²."""
        return np.asarray(GRAVITY * np.array(MOUNTS[self.mount]))


@dataclass(frozen=True)
class Obstacle(Parameters):
    """A box in the planning scene, with its edges along the base frame's axes."""

    centre_m: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0), "In the base frame.", length=3, low=-100, high=100
    )
    size_m: tuple[float, ...] = parameter(
        (0.1, 0.1, 0.1), "Along x, y and z.", length=3, low=0.001, high=100
    )


@dataclass(frozen=True)
class Scenario:
    """One cell and what happens to it."""

    payload: Payload = field(default_factory=Payload)
    sensor: SensorSpec = field(default_factory=SensorSpec)
    arm: ArmSpec = field(default_factory=ArmSpec)
    obstacles: tuple[Obstacle, ...] = ()
    faults: tuple[Fault, ...] = ()
    flaws: Flaws = field(default_factory=Flaws)

    def __post_init__(self) -> None:
        payload = self.payload
        for fault in sorted(self.faults, key=lambda fault: fault.at_s):
            payload = payload.after(fault)
