"""The controllers' parameters, tried on a point mass that obeys the stock controller's law."""

import numpy as np
import pytest
import yaml

from auto_calibrate.compliance import ComplianceOptions, Sensor, parameter_file, plan_controllers
from support.compliant_arm import arm, calibration


def plan(rate_hz=500.0, tool=None, **values):
    specs = plan_controllers(
        ComplianceOptions(**values), arm(update_rate_hz=rate_hz), tool or calibration()
    )
    return [spec.parameters for spec in specs]


def respond(parameters, wrench, seconds, rate_hz=500.0):
    """Positions and velocities (n, 6) under ``wrench(x)``, integrated as admittance_rule does."""
    selected, mass, stiffness, ratio = (
        np.array(parameters[f"admittance.{name}"])
        for name in ("selected_axes", "mass", "stiffness", "damping_ratio")
    )
    damping = 2 * ratio * np.sqrt(mass * stiffness) + parameters["admittance.joint_damping"] * mass
    (x, v, felt), rows = np.zeros((3, 6)), []
    for _ in range(int(seconds * rate_hz)):
        felt = felt + parameters["ft_sensor.filter_coefficient"] * (wrench(x) - felt)
        v = v + (felt * selected - damping * v - stiffness * x) / mass / rate_hz
        x = x + v / rate_hz
        rows.append((x, v))
    return np.swapaxes(rows, 0, 1)


@pytest.mark.parametrize("rate_hz", [20.0, 100.0, 1000.0])
@pytest.mark.parametrize("stiffness", [200.0, 3000.0])
def test_a_spring_yields_by_its_stiffness_without_overshoot(rate_hz, stiffness):
    _, spring = plan(
        rate_hz, mode="admittance", stiffness_N_m=stiffness, selected_axes=[1, 0, 1, 0, 0, 0]
    )
    x, _ = respond(spring, lambda _: np.full(6, 10.0), 8.0, rate_hz)
    assert x[-1] == pytest.approx(np.array([10, 0, 10, 0, 0, 0]) / stiffness, rel=0.01)
    assert x.max() < 1.01 * 10 / stiffness


@pytest.mark.parametrize("mode", ["admittance", "guide"])
def test_the_hardest_push_stays_below_the_speed_limits(mode):
    watch, mover = plan(mode=mode, max_speed_m_s=0.1)
    push = np.array([watch["command.max_force_N"], 0, 0, watch["command.max_torque_Nm"], 0, 0])
    speeds = respond(mover, lambda _: push, 1.0)[1].max(axis=0)[[0, 3]]
    shares = speeds / [watch["limits.speed_m_s"], watch["limits.angular_speed_rad_s"]]
    assert all(shares > 0.5) and all(shares < 0.85)


def test_the_dead_band_grows_with_the_calibrations_error():
    exact, _ = plan(mode="guide")
    rough = calibration(held_out={"force_rmse_N": 0.5, "torque_rmse_Nm": 0.02})
    wider, _ = plan(mode="guide", tool=rough)
    assert wider["command.dead_band_N"] - exact["command.dead_band_N"] == pytest.approx(2.0)
    assert wider["command.dead_band_Nm"] - exact["command.dead_band_Nm"] == pytest.approx(0.08)
    assert "command.dead_band_N" not in plan(mode="admittance", tool=rough)[0]


@pytest.mark.parametrize("force_N", [2.0, 10.0, 40.0])
def test_a_set_force_is_reached_without_overshoot(force_N):
    watch, mover = plan(mode="force", force_N=force_N, force_axis="-y")
    axis = np.append(watch["set_point.axis"], np.zeros(3))

    def pressing(x):
        return 1e4 * np.maximum(-x[..., 1] - 0.005, 0.0)

    def command(x):
        return axis * min(force_N - pressing(x), watch["set_point.approach_force_N"])

    x, v = respond(mover, command, 5.0)
    assert pressing(x[-1]) == pytest.approx(force_N, rel=0.01)
    assert pressing(x).max() < 1.1 * force_N
    assert np.abs(v).max() < 0.0101


def test_a_broadcasters_offset_is_taken_out_of_the_bias():
    options, shifted = ComplianceOptions(mode="guide"), Sensor("ft", offset=(1.0, *[0.0] * 5))
    plain, moved = (
        plan_controllers(options, arm(sensor=sensor), calibration())[0].parameters
        for sensor in (None, shifted)
    )
    assert moved["calibration.bias"][0] == pytest.approx(plain["calibration.bias"][0] - 1.0)


@pytest.mark.parametrize("mode", ["admittance", "guide", "force", "servo", "impedance"])
def test_every_mode_is_watched_and_writes_no_number_as_an_integer(mode):
    extra = {"gravity_compensation": "tool"} if mode == "impedance" else {}
    watch, mover = plan(mode=mode, max_force_N=30, max_distance_m=1, **extra)
    assert (watch["stop_on_fault"], watch["limits.force_N"]) == (True, 30.0)
    for section in yaml.safe_load(parameter_file({"a": watch, "b": mover})).values():
        values = [np.ravel(v).tolist() for v in section["ros__parameters"].values()]
        assert not [v for v in values if not v or type(v[0]) is int]
