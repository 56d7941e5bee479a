from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Finding, InputError, PayloadError
from ft_payload_estimator.compensator import (
    NO_WRENCH,
    STALE,
    Backlog,
    Compensator,
    CompensatorOptions,
    Updates,
    wrench_transform,
)
from ft_payload_estimator.compensator.compensator import NO_BIAS, NO_CALIBRATION, NOT_FINITE, ZEROED
from ft_payload_estimator.compensator.kernel import Kernel
from ft_payload_estimator.io import calibration_to_yaml, save_calibration
from ft_payload_estimator.model import Conventions
from ft_payload_estimator.robot import pose_matrix
from support.calibrations import BIAS, random_calibration, random_quaternions, reading, rigid

FZ = np.array([0.0, 0.0, 1.0, 0.0, 0.0, 0.0])
REJECTED = rigid(findings=(Finding("poor_poses", "", blocking=True),))


class Arm:
    """Feeds a compensator at 200 Hz of made-up time, with its heartbeat at 10 Hz."""

    def __init__(self, calibration, **options):
        self.compensator = Compensator(CompensatorOptions(**options))
        self.compensator.offer(calibration)
        self.now, self.angle, self.rng = 0.0, 2.0, np.random.default_rng(0)

    def run(self, seconds, extra=0.0, rad_per_s=0.0, noise_N=0.0):
        out = []
        for step in range(round(200 * seconds)):
            self.now, self.angle = self.now + 0.005, self.angle + rad_per_s * 0.005
            q = [np.sin(self.angle / 2), 0.0, 0.0, np.cos(self.angle / 2)]
            noise = self.rng.normal(0, noise_N, 6) * np.repeat([1, 0.03], 3)
            push = extra(self.now) if callable(extra) else extra
            out.append(self.compensator.process(self.now, reading(q) + push + noise, q))
            if step % 20 == 19:
                self.compensator.tick(self.now)
        return np.array([row for row in out if row is not None])

    @property
    def fault(self):
        return self.compensator.why_invalid(self.now)


def test_the_kernel_is_the_library_call():
    rng = np.random.default_rng(0)
    for _ in range(100):
        calibration, wrench = random_calibration(rng), rng.normal(0, 20, 6)
        (q,) = random_quaternions(rng, 1)
        external = Kernel(calibration.affine())(wrench.tolist(), q.tolist())
        assert external == pytest.approx(calibration.compensate(wrench, q), abs=1e-10)


def test_a_force_through_the_new_origin_has_no_moment():
    sensor_T_tip = pose_matrix([0.0, 0.1, 0.2, 0.0, 0.0, np.pi / 2])
    at_sensor = [10.0, 0.0, 0.0, 0.0, 2.0, -1.0]
    at_tip = wrench_transform(np.linalg.inv(sensor_T_tip)) @ at_sensor
    assert at_tip == pytest.approx([0.0, -10.0, 0.0, 0.0, 0.0, 0.0])


def test_with_tf_the_output_is_along_the_named_frame_and_quaternions_are_in_order():
    turned = Conventions(
        mounting_rpy_deg=(0, 0, 90), quaternion_order="wxyz", inverted_orientation=True
    )
    compensator = Arm(rigid(conventions=turned), sensor_frame="flange").compensator
    flange = Rotation.from_euler("xy", [2.0, 0.4])
    raw = reading((flange * Rotation.from_euler("z", np.pi / 2)).as_quat())
    raw[0] += 5.0
    assert compensator.process(0.0, raw, flange.as_quat()) == pytest.approx([0, 5, 0, 0, 0, 0])


def test_frames_are_as_set_or_as_recorded_or_the_wrenchs():
    recorded = rigid(provenance={"sensor_frame": "ft", "base_frame": "world"})
    assert Arm(recorded, sensor_frame="/a").compensator.frames("w") == ("a", "world")
    assert Arm(recorded).compensator.frames("w") == ("ft", "world")
    assert Arm(rigid()).compensator.frames("w") == ("w", "")
    in_base = rigid(conventions=Conventions(wrench_in_base_frame=True))
    assert Arm(in_base).compensator.frames("base") == ("", "")


def test_contact_is_flagged_and_released_but_a_tap_is_none():
    arm = Arm(rigid())
    assert np.abs(arm.run(0.5, rad_per_s=1.0)).max() < 1e-9
    for seconds, force, flagged in ((0.005, 20, False), (0.03, 20, True), (0.1, 0, False)):
        arm.run(seconds, force * FZ)
        assert arm.compensator.in_contact == flagged


@pytest.mark.parametrize(
    "busy",
    [{"rad_per_s": 0.05}, {"extra": 10 * FZ}, {"extra": lambda t: 2 * np.sin(8 * t) * FZ}],
    ids=["turning", "in contact", "shaken"],
)
def test_a_new_calibration_waits_for_rest_and_then_fades_in(busy):
    old, new = rigid(bias=BIAS - 2 * FZ), rigid()
    arm = Arm(old)
    arm.run(1.0, **busy)
    arm.compensator.offer(new)
    arm.run(2.0, **busy)
    assert arm.compensator.waiting is not None
    force = arm.run(1.5)[:, 2]
    assert arm.compensator.waiting is None
    assert [force[0], force[-1]] == pytest.approx([2.0, 0.0])
    assert np.abs(np.diff(force)).max() < 0.021


def test_the_calibration_that_mends_a_bias_jump_takes_over_on_a_noisy_sensor():
    arm = Arm(rigid())
    arm.run(1.0, 15 * FZ, noise_N=0.8)
    assert arm.compensator.in_contact
    arm.compensator.offer(rigid(bias=BIAS + 15 * FZ))
    assert arm.run(1.5, 15 * FZ, noise_N=0.8)[-100:, 2].mean() == pytest.approx(0, abs=0.3)
    assert not arm.compensator.in_contact


def test_no_calibration_or_an_invalid_bias_stops_the_output_at_once():
    arm = Arm(rigid())
    for offered, fault in ((rigid(bias_valid=False), NO_BIAS), (None, NO_CALIBRATION)):
        arm.compensator.offer(rigid())
        assert len(arm.run(0.1, rad_per_s=1.0)) == 20
        arm.compensator.offer(offered)
        assert (len(arm.run(0.1, rad_per_s=1.0)), arm.fault) == (0, fault)


def test_faults_of_the_input():
    arm = Arm(rigid())
    assert arm.fault == NO_WRENCH
    for wrench, q, fault in ((FZ, None, STALE), (FZ * np.nan, [0, 0, 0, 1], NOT_FINITE)):
        assert arm.compensator.process(arm.now, wrench, q) is None
        assert arm.fault == fault
        assert np.abs(arm.run(0.1)).max() < 1e-9
        assert arm.fault == ""
    assert arm.compensator.why_invalid(arm.now + 1.0) == NO_WRENCH


def test_a_tare_holds_in_other_orientations_and_needs_rest():
    arm = Arm(rigid(bias_valid=False))
    arm.run(1.0, 15 * FZ, rad_per_s=0.1)
    with pytest.raises(PayloadError, match="at rest"):
        arm.compensator.tare(arm.now)
    arm.run(0.6, 15 * FZ)
    with pytest.raises(PayloadError, match=NO_WRENCH):
        arm.compensator.tare(arm.now + 5.0)
    assert arm.compensator.tare(arm.now) == pytest.approx(15 * FZ)
    assert np.abs(arm.run(1.0, 15 * FZ, rad_per_s=2.0)[-1]).max() < 1e-9


def test_updates_from_a_file_and_bad_ones_change_nothing(tmp_path):
    path, arm = tmp_path / "cal.yaml", Arm(None)
    save_calibration(REJECTED, path)
    with pytest.raises(InputError, match=r"cal\.yaml: .*poor_poses"):
        Updates(arm.compensator, str(path))
    first = rigid(provenance={"sensor_frame": "ft"})
    save_calibration(first, path)
    updates = Updates(arm.compensator, str(path))
    arm.run(0.1)
    elsewhere = replace(first, provenance={"sensor_frame": "other"})
    for text in ("mass_kg: [", "", *map(calibration_to_yaml, (REJECTED, elsewhere))):
        path.write_text(text)
        updates.poll()
        assert "cal.yaml" in updates.problem
        assert np.abs(arm.run(0.7)).max() < 1e-9
    save_calibration(replace(first, force_bias_N=BIAS[:3] - FZ[:3]), path)
    updates.poll()
    assert (updates.problem, arm.run(1.0)[-1, 2]) == ("", pytest.approx(1.0))


def test_a_repeated_message_undoes_no_tare_and_an_empty_one_ends_the_output():
    arm, text = Arm(None), calibration_to_yaml(rigid())
    updates = Updates(arm.compensator, "")
    updates.receive(text, "topic")
    arm.run(0.6, FZ)
    arm.compensator.tare(arm.now)
    updates.receive(text, "topic")
    assert np.abs(arm.run(2.0, FZ)).max() < 1e-9
    for _ in range(2):
        updates.receive(calibration_to_yaml(rigid(bias_valid=False)), "topic")
        assert arm.fault == NO_BIAS
        arm.run(0.6, FZ)
        arm.compensator.tare(arm.now)
    updates.receive("", "topic")
    assert arm.fault == NO_CALIBRATION


@pytest.mark.parametrize(
    ("wait", "now", "newest", "released"),
    [
        (True, 0.0, 100.0, [100.0]),
        (True, 0.0, 99.99, []),
        (True, 0.3, 99.99, [None]),
        (True, 0.3, None, [None]),
        (True, 0.0, 105.0, [None]),
        (True, 0.0, np.inf, [100.0]),
        (False, 0.0, 99.9, [99.9]),
        (False, 0.0, 99.0, [None]),
        (False, 0.0, None, [None]),
    ],
)
def test_backlog(wait, now, newest, released):
    backlog = Backlog(0.25, wait=wait)
    backlog.add(0.0, 100.0, "wrench")
    assert [when for _, when, _ in backlog.due(now, newest)] == released
    assert ("behind" in backlog.mismatch) == (released == [None] and newest is not None)


@pytest.mark.parametrize(
    "options",
    [
        {"sensor_frame": "a", "orientation_topic": "b"},
        {"output_pose": (0.0,) * 6},
        {"output_frame": "tcp", "orientation_topic": "b"},
    ],
)
def test_options_that_contradict_each_other(options):
    with pytest.raises(InputError):
        CompensatorOptions(**options)


def test_distrust_stops_the_output_and_the_mended_calibration_needs_no_rest():
    arm = Arm(rigid(mass=1.5))
    arm.run(0.6)
    arm.compensator.distrust("tool_changed", "It is lighter.")
    assert (len(arm.run(0.6)), "It is lighter." in arm.fault) == (0, True)
    with pytest.raises(PayloadError, match="does not mend"):
        arm.compensator.tare(arm.now)
    arm.compensator.distrust("", "")  # it may overtake the calibration
    assert len(arm.run(0.1)) == 0
    arm.compensator.offer(rigid())
    assert np.abs(arm.run(1.0, rad_per_s=1.0)).max() < 1e-9
    assert arm.fault == ""


def test_a_tare_mends_drift_although_the_service_repeats_it():
    arm = Arm(rigid())
    for _ in range(2):
        arm.compensator.distrust("drift", "It has drifted.")
        arm.run(0.6, 3 * FZ)
        if arm.fault:
            arm.compensator.tare(arm.now)
    assert np.abs(arm.run(0.1, 3 * FZ)).max() < 1e-9


def test_another_tools_calibration_takes_over_at_once():
    arm = Arm(rigid(mass=2.0, provenance={"tool": "drill"}))
    arm.run(0.1)
    arm.compensator.offer(rigid(provenance={"tool": "gripper"}))
    assert np.abs(arm.run(0.1, rad_per_s=1.0)).max() < 1e-9


def test_a_zeroed_sensor_needs_a_new_bias():
    arm = Arm(rigid())
    arm.run(0.1)
    arm.compensator.sensor_zeroed()
    arm.compensator.offer(rigid(provenance={"time": "saved again"}))
    assert (len(arm.run(0.6, FZ)), arm.fault) == (0, ZEROED)
    arm.compensator.offer(rigid(bias=BIAS + FZ))
    assert np.abs(arm.run(0.1, FZ)).max() < 1e-9


def at_rest(arm):
    return reading([np.sin(arm.angle / 2), 0.0, 0.0, np.cos(arm.angle / 2)])


@pytest.mark.parametrize(("before_s", "noise_N"), [(1.03, 0.0), (1.0, 0.25), (0.0, 0.05)])
def test_a_tare_that_nobody_announces_is_noticed(before_s, noise_N):
    arm = Arm(rigid())
    arm.run(before_s, noise_N=noise_N)
    assert len(arm.run(1.0, -at_rest(arm), noise_N=noise_N)) <= 60
    assert arm.fault == ZEROED


def test_a_contact_that_cancels_the_reading_is_no_tare():
    arm = Arm(rigid())
    cancelling = -at_rest(arm)
    arm.run(1.0)
    arm.run(1.0, cancelling * [1, 1, 1, 0, 0, 0])
    arm.run(1.0)
    began = arm.now
    arm.run(2.0, lambda t: cancelling * min(t - began, 1.0))
    assert arm.fault == ""


def test_the_end_of_a_contact_on_a_sensor_that_reads_zero_is_no_tare():
    arm = Arm(rigid(mass=0.0, bias=np.zeros(6)))
    for push in (0, 10, 0):
        arm.run(1.0, push * FZ - at_rest(arm), noise_N=0.25)
    assert arm.fault == ""
