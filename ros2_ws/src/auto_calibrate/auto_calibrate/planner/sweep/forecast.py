"""The accuracy that a sweep promises, and the speed that the inertia would need."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.planner.kinematics import Chain
from auto_calibrate.planner.options import TourOptions
from auto_calibrate.planner.sweep.information import MEMORY_S
from ft_payload_estimator import FitOptions, Samples, estimation
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.model import Affine, Values, inertial_load, rigid_load
from ft_payload_estimator.signals import Trajectory, track_of

WANTED_SHARE = 0.1  # of the largest moment: an interval with which a tensor is of use
_WIGGLE_SHARE = 0.7  # of sweep_frequency_hz: where a design puts most of its acceleration


def expected_of_sweep(
    chain: Chain,
    times: Floats,
    positions: Floats,
    limits: tuple[Floats, Floats],
    noise: Floats,
    options: TourOptions,
    fitting: FitOptions,
) -> dict[str, float]:
    """Plain values: the 95% intervals to expect, and the limits that give the inertia to 10%.

    The inertia's interval falls in proportion to the acceleration. A wiggle at the frequency f that
    gains Δa of it needs Δa / (2π f) more speed.

    Args:
        times, positions: The sweep's knots, evenly spaced.
        limits: (dof,) the greatest speeds and accelerations.
        noise: (6,) σ of the readings' mean over one step of ``times``, in N and N·m.
    """
    moment = options.expected_mass_kg * options.expected_gyration_m**2
    ci95 = _intervals(chain.base_T_sensor(positions), times, moment, noise, options, fitting)
    assert ci95.inertia_com_kgm2 is not None and ci95.wrench_delay_s is not None
    share = float(ci95.inertia_com_kgm2.max()) / moment
    # The gains' tolerance leaves an interval that no speed narrows.
    floor = min(fitting.gain_tolerance, 0.9 * WANTED_SHARE, share)
    factor = np.sqrt((share**2 - floor**2) / (WANTED_SHARE**2 - floor**2))
    speed, acceleration = (float(limit[chain.wrist].min()) for limit in limits)
    omega = 2 * np.pi * _WIGGLE_SHARE * options.sweep_frequency_hz
    values = {
        "mass_kg": ci95.mass_kg,
        "com_m": ci95.com_sensor_m.max(),
        "delay_s": ci95.wrench_delay_s,
        "inertia_share": share,
        "assumed_inertia_kgm2": moment,
        "speed_rad_s": speed,
        "acceleration_rad_s2": acceleration,
        "needed_speed_rad_s": speed + max(factor - 1.0, 0.0) * acceleration / omega,
        "needed_acceleration_rad_s2": factor * acceleration,
    }
    rounded = {name: float(f"{value:.2g}") for name, value in values.items()}
    return rounded | {"assumed_mass_kg": float(f"{options.expected_mass_kg:.3g}")}


def _intervals(
    poses: Floats,
    t: Floats,
    moment: float,
    noise: Floats,
    options: TourOptions,
    fitting: FitOptions,
) -> Values:
    """Those of a fit to made-up readings, as `tolerances.forecast` has them for poses."""
    from scipy.signal import lfilter  # slow to import

    plain = FitOptions(gravity_base=fitting.gravity_base, gain_tolerance=fitting.gain_tolerance)
    base_R_sensor = poses[:, :3, :3]
    quaternions = Rotation.from_matrix(base_R_sensor).as_quat()
    log = Samples(np.zeros((len(t), 6)), quaternions, t, position=poses[:, :3, 3])
    terms = Trajectory(track_of(log), 12.0).at(t, Affine.of(plain.conventions)).terms
    centre = np.array([0.0, 0.0, options.expected_lever_m])
    load = options.expected_mass_kg * rigid_load(1.0, centre)
    inertial = inertial_load(load, centre, moment * np.array([1.0, 1.0, 0.7, 0.0, 0.0, 0.0]))
    wrench = np.array(plain.gravity_base) @ base_R_sensor @ load.T + terms @ inertial.T
    wrench *= 1.0 + fitting.gain_tolerance * np.array([2, -2, 2, -2, 2, 2]) / 3
    white, steps = np.random.default_rng(0).standard_normal((2, len(t), 6))
    kept = np.exp(-(t[1] - t[0]) / MEMORY_S)
    wander = lfilter([np.sqrt(1.0 - kept**2)], [1.0, -kept], steps, axis=0)
    scatter = np.repeat([options.expected_scatter_N, options.expected_scatter_Nm], 3)
    log = replace(log, wrench=wrench + noise * white + scatter * wander)
    model = estimation.fit_motion(estimation.MotionLog(log), plain.conventions, plain)
    return estimation.motion_errors(model).ci95
