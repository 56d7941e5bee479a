"""Static poses read by a flawed sensor with no arm, and the truth to score a fit against."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Flaws, Payload, Scenario, SensorSpec
from auto_calibrate.sim.sensor import StillSensor
from ft_payload_estimator import FitOptions, Samples
from support.pose_runs import POSE_S, REALISTIC, SAMPLING_S, random_tool, scattered, tour

MILD = Flaws(
    warm_up_N=0.3,
    walk_N=0.1,
    hysteresis=0.003,
    nonlinearity=0.003,
    cross_talk=0.01,
    kinematic_error_deg=0.2,
    sag_deg=0.2,
    cable_N_per_rad=0.2,
)
_STRONG = {
    "warm_up": Flaws(warm_up_N=2.0),
    "walk": Flaws(walk_N=0.5),
    "hysteresis": Flaws(hysteresis=0.02),
    "nonlinearity": Flaws(nonlinearity=0.02),
    "cross_talk": Flaws(cross_talk=0.05),
    "kinematic_error": Flaws(kinematic_error_deg=1.0),
    "sag": Flaws(sag_deg=1.0),
    "cable": Flaws(cable_N_per_rad=1.0),
    "stiff_cable": Flaws(cable_N_per_rad=3.0),
    "loose_part": Flaws(loose_share=0.1, loose_travel_m=0.02),
}
# The last three depend on the run: see `flawed_run`.
STRONG = (*_STRONG, "clipping", "weak_channel", "dead_channel")


@dataclass
class FlawedRun:
    """``samples`` has one mean a pose. ``fresh`` are 200 more orientations like the run's."""

    samples: Samples
    options: FitOptions
    scenario: Scenario
    still: StillSensor
    fresh: Rotation

    @property
    def tool(self) -> Payload:
        return self.scenario.payload

    @property
    def truth(self):
        """The ten values: mass, centre, and the reading without any load at the last pose."""
        bias = self.still.sensor.bias(self.samples.t[-1])
        return np.r_[self.tool.mass_kg, self.tool.com_sensor_m, bias]

    def error(self, calibration):
        """RMS per axis of the force and the torque left at ``fresh``, at the run's end."""
        quaternions = self.fresh.as_quat()
        readings = self.still.reading(quaternions, self.samples.t[-1])
        left = calibration.compensate(readings, quaternions)
        return np.sqrt(np.square(left).reshape(-1, 2, 3).mean(axis=(0, 2)))


def flawed_run(seed, flaws=MILD, tool=None, poses=None, **sensor):
    """10 to 30 poses, as a tour or scattered, with 0.3 to 5 kg on a realistic sensor.

    ``flaws`` is a `Flaws`, or a name from STRONG for that flaw alone. Further keywords go to
    `SensorSpec`, as in ``preset="industrial", gain_error=0.005``. One seed gives the same poses,
    tool and noise whatever the flaws.
    """
    random = np.random.default_rng([seed, 12])
    drawn = int(random.integers(10, 31))
    count, is_tour = poses or drawn, random.random() < 0.5
    tilt_deg = 60.0 if is_tour else random.choice([60.0, 90.0, 180.0])
    rotations = tour(random, count) if is_tour else scattered(random, count, tilt_deg)
    drawn_tool = random_tool(random, 0.3, 5.0)
    spec = SensorSpec(
        str(random.choice(REALISTIC)),
        random.normal(0.0, 5.0, 3).tolist(),
        random.normal(0.0, 0.2, 3).tolist(),
    )
    scenario = Scenario(tool or drawn_tool, replace(spec, **sensor))
    quaternions, times = rotations.as_quat(), POSE_S * np.arange(1, count + 1)
    if isinstance(flaws, str):
        flaws = _strong(flaws, random, StillSensor(scenario, seed).reading(quaternions, 0.0))
    scenario = replace(scenario, flaws=flaws)
    still = StillSensor(scenario, seed, start=quaternions[0])
    samples = Samples(
        still.measure(quaternions, times, SAMPLING_S),
        quaternions,
        times,
        np.arange(1, count + 1),
        validation=np.isin(np.arange(count), [count // 3, count - 3] if is_tour else []),
    )
    options = FitOptions(gain_tolerance=scenario.sensor.data_sheet.gain_tolerance)
    fresh = scattered(np.random.default_rng(0), 200, tilt_deg)
    return FlawedRun(samples, options, scenario, still, fresh)


def _strong(name, random, flawless):
    if name == "clipping":
        return Flaws(force_range_N=0.85 * float(np.abs(flawless[:, :3]).max()))
    if name in ("weak_channel", "dead_channel"):
        gains = np.ones(6)
        gains[random.integers(5)] = 0.7 if name == "weak_channel" else 0.0  # tz carries little
        return Flaws(channel_gains=gains.tolist())
    return _STRONG[name]
