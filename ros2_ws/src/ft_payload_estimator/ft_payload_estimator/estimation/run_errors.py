"""Terms (n, 6, k) for the errors that are not linear in gravity, in N and N·m per coefficient."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator.arrays import Bools, Floats
from ft_payload_estimator.estimation.sensor_errors import FORCE, TORQUE
from ft_payload_estimator.model import Rigid, skew

_POSES_PER_BEND, _MOST_BENDS = 5, 8
_WARM_UP_SHARES = np.array([0.1, 0.35])  # time constants, as shares of the run
_CABLE_LEVER_M = 0.04  # typical, along each axis, from the sensor's origin to a cable's clamp
_REVERSALS = np.array([0.03, 0.3])  # shares of the full load over which a loop is crossed


def drift_terms(seconds: Floats, used: Bools) -> dict[str, Floats]:
    """For each channel: a ramp, a warm-up exp(−t/τ), and a few smooth bends for a random walk.

    All are zero from the last pose used: the bias is that of the run's end, and stays there.
    """
    first, last = seconds[used][[0, -1]]
    elapsed = np.clip((seconds - first) / (last - first), 0.0, 1.0)[:, None]
    order = np.arange(1, min(int(used.sum()) // _POSES_PER_BEND, _MOST_BENDS) + 1)
    warm_up = np.exp(-elapsed / _WARM_UP_SHARES) - np.exp(-1.0 / _WARM_UP_SHARES)
    bends = np.sin(np.pi * (1.0 - elapsed) * order) / order**2
    shapes = {
        "force_drift": (elapsed - 1.0, FORCE),
        "torque_drift": (elapsed - 1.0, TORQUE),
        "force_warm_up": (warm_up, FORCE),
        "torque_warm_up": (warm_up, TORQUE),
        "force_wander": (bends, FORCE),
        "torque_wander": (bends, TORQUE),
    }
    return {
        name: np.einsum("nk,ca->ncka", shape, channels).reshape(len(seconds), 6, -1)
        for name, (shape, channels) in shapes.items()
        if shape.size
    }


def cable_terms(sensor_R_base: Floats) -> dict[str, Floats]:
    """Two kinds of cable, slack at the first pose. R is base_R_sensor, and f is along the sensor.

    A stiff hose resists the rotation vector θ of R R₀ᵀ with f = Rᵀ K θ, for any matrix K. A spring
    or a hanging cable pulls with f = (R − R₀)ᵀ v, whose vertical part reads exactly as mass. Either
    has the torque p × f. Each product of p with K or v is a term, which keeps the model linear.
    """
    angles = Rotation.from_matrix(sensor_R_base.swapaxes(1, 2) @ sensor_R_base[0]).as_rotvec()
    forces = {
        "cable_spring": np.einsum("nij,nk->nijk", sensor_R_base, angles).reshape(-1, 3, 9),
        "cable_pull": sensor_R_base - sensor_R_base[0],
    }
    levers = _CABLE_LEVER_M * TORQUE @ skew(np.eye(3))
    return {
        name: np.concatenate([part @ force for part in (FORCE, *levers)], axis=2)
        for name, force in forces.items()
    }


def load_errors(rigid: Rigid, gravity: Floats, full_load: Floats) -> dict[str, Floats]:
    """Hysteresis and nonlinearity, as shares of the tool's ``full_load`` (2,) in N and N·m.

    With u a channel's load over its full load, nonlinearity is u² and u³. The wrist's sag, a
    rotation about h × g, is of that kind too. Hysteresis lags behind u: by its last change, or by
    a state z with dz/du = (1 − z sign du) / reversal, as in Dahl's model of friction.
    """
    full = np.repeat(full_load, 3) + 1e-12
    u = gravity @ rigid.load.T / full
    steps = np.diff(u, axis=0, prepend=u[:1])[:, :, None]
    kept, lags = np.exp(-np.abs(steps) / _REVERSALS), np.zeros((len(u), 6, len(_REVERSALS)))
    for pose in range(1, len(u)):
        lags[pose] = np.sign(steps[pose]) * (1.0 - kept[pose]) + lags[pose - 1] * kept[pose]
    each = np.eye(6)
    common = np.concatenate([lags, steps], axis=2)
    own = 0.4 * lags.mean(axis=2, keepdims=True) * each
    sag = np.cross(u[:, 3:], gravity) @ rigid.load.T / full
    bends = [u[:, :, None] ** 2 * each, u[:, :, None] ** 3 * each, sag[:, :, None]]
    return {
        "hysteresis": full[:, None] * np.concatenate([common, own], axis=2),
        "nonlinearity": full[:, None] * np.concatenate(bends, axis=2),
    }
