"""The fit in motion against MuJoCo, and on real recordings."""

import numpy as np
import pytest

from ft_payload_estimator import FitOptions, compensate_in_motion, fit, read_samples
from support.motion_logs import force_in_band, inertia_error, sweep

DYNAMIC = FitOptions(model="dynamic")


def test_the_inertia_is_mujocos():
    pytest.importorskip("mujoco")
    from support.mujoco_tool import COM, INERTIA, MASS, simulated

    random = np.random.default_rng(0)
    result = fit(simulated(random, sweep(random)), DYNAMIC)
    assert inertia_error(result.inertia_com_kgm2, INERTIA) < 0.02
    assert [result.mass_kg, *result.com_sensor_m] == pytest.approx([MASS, *COM], abs=1e-3)


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_one_panda_log_compensates_the_other(recordings, names):
    seen, other = (read_samples(recordings / f"panda-motion/samples_{n}.csv") for n in names)
    result = fit(seen, DYNAMIC)
    assert result.accepted and 0.016 < result.wrench_delay_s < 0.02
    at_rest = force_in_band(other.t, result.compensate(other.wrench, other.orientation))
    assert force_in_band(other.t, compensate_in_motion(result, other)) < 0.35 * at_rest


@pytest.mark.parametrize("run", ["free", "taps"])
def test_the_gammas_one_axis_gives_its_mass_and_no_tensor(recordings, run):
    result = fit(read_samples(recordings / f"gamma-motion/samples_{run}.csv"), DYNAMIC)
    assert result.accepted and result.mass_kg == pytest.approx(0.93366, rel=0.01)
    assert result.inertia_com_kgm2 is None
    assert set(result.partial_inertia_kgm2) <= {"iyy", "ixy", "iyz"}
