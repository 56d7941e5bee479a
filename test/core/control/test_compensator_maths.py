"""The PayloadCompensator's maths, without ROS. The driver aborts if a cycle allocates."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator.robot import pose_matrix
from support import compensator_maths, motion_logs
from support.calibrations import BIAS, COM, MASS, reading, rigid
from support.compensator_vectors import VECTORS, vector

PERIOD_S = 0.01
REST = np.array([0.3, -0.2, 0.4, 0.5, 0.6, 0.1])
TURNED = REST + np.array([0, 0, 0, np.pi / 2, 0, 0])
PUSH = np.array([6.0, 0.0, -8.0, 0.0, 0.3, 0.0])
SHIFT = np.array([2.0, 0.0, -1.0, 0.0, 0.05, 0.0])
WEIGHED, TOO_EARLY, NO_OUTPUT, NOT_AT_REST, TOUCHED, NOTHING_HELD = range(6)


def pose(joints):
    position, rotation = motion_logs.arm(lambda _: joints[None])(np.zeros(1))
    return position[0], Rotation.from_matrix(rotation[0])


def weight(joints, mass, com):
    return reading(pose(joints)[1].as_quat(), mass, com, bias=0.0)


class Arm(compensator_maths.CompensatorMaths):
    """It has settled at `REST`, with the true calibration."""

    def __init__(self, program, calibration=None, output=None, **settings):
        output = np.eye(4) if output is None else output
        super().__init__(program, motion_logs.urdf(), output, **settings)
        self._noise = np.random.default_rng(0)
        self.offer(calibration or rigid())
        self.do("start")
        self.first = self.hold(0.2)

    def hold(self, seconds, more=0.0, joints=REST):
        """The sensor reads the tool's weight, its bias, and ``more``."""
        noise = self._noise.normal(0.0, 1e-9, (round(seconds / PERIOD_S), 6))
        return self.run(PERIOD_S, weight(joints, MASS, COM) + BIAS + more + noise, joints)

    def move(self, joint, speed, seconds):
        t = np.arange(0.0, seconds, PERIOD_S)
        positions = REST + np.outer(speed * (t - 0.1 + 0.1 * np.exp(-t / 0.1)), np.eye(6)[joint])
        return self.run(PERIOD_S, [weight(q, MASS, COM) + BIAS for q in positions], positions)

    def weigh(self, more, joints=REST):
        self.hold(0.3, more, joints)
        self.do("begin_weighing")
        assert self.do("weigh")[0] == TOO_EARLY
        self.hold(0.5, more, joints)
        return self.do("weigh")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("c++") or not compensator_maths.EIGEN.is_dir():
        pytest.skip("needs a C++ compiler and Eigen")
    return compensator_maths.build(tmp_path_factory.mktemp("compensator"))


@pytest.fixture
def start(program, request):
    def make(*arguments, kind=Arm, **settings):
        arm = kind(program, *arguments, **settings)
        request.addfinalizer(arm.close)
        return arm

    return make


def near(expected):
    return pytest.approx(expected, abs=1e-5)


def test_it_agrees_with_python_on_the_shared_vectors(start):
    for name in VECTORS:
        case = vector(name)
        maths = start(case.urdf, kind=compensator_maths.CompensatorMaths)
        maths.offer(case.calibration)
        maths.do("start")
        out = maths.run(0.002, case.raw, case.stream.positions, case.stream.velocities)
        case.check(out.valid, out.external)


def test_it_removes_the_inertial_load_of_a_cloud_of_point_masses(start):
    random, t = np.random.default_rng(0), np.arange(0.0, 1.0, 0.002)
    tool, motion = motion_logs.Tool.random(random, 1.5), motion_logs.sweep(random)
    calibration = motion_logs.calibration_of(tool, BIAS, wrench_delay_s=0.008)
    raw = tool.wrench(motion, t - 0.008) + BIAS
    out = start(calibration).run(0.002, raw, motion.joints(t))
    at_rest = calibration.compensate(raw, Rotation.from_matrix(motion(t)[1]).as_quat())
    assert motion_force(at_rest) > 1.0
    assert motion_force(out.external) < 0.1 * motion_force(at_rest)


def motion_force(wrenches):
    return np.linalg.norm(wrenches[150:, :3], axis=1).max()


def test_it_is_invalid_without_a_fault_while_it_settles_and_then_shows_a_push_at_once(start):
    arm = start()
    assert (arm.first.valid[0], arm.first.valid[-1], set(arm.first.faults)) == (False, True, {""})
    assert arm.hold(PERIOD_S, PUSH).external[0] == near(PUSH)


def test_the_output_has_the_moment_arm_of_its_frame(start):
    tcp = pose_matrix((0.0, 0.0, 0.2, 0.0, 0.0, np.pi / 2))
    assert start(output=tcp).hold(0.01, PUSH).external[0] == near([0, -6, -8, -0.9, 0, 0])
    position, rotation = pose(REST)
    force, torque = rotation.apply(PUSH.reshape(2, 3))
    in_base = [*force, *(torque + np.cross(position, force))]
    assert start(output="l0").hold(0.01, PUSH).external[0] == near(in_base)


def test_contact_is_a_mean_with_hysteresis(start):
    arm, x = start(), np.eye(6)[0]
    assert not arm.hold(0.01, 12 * x).contact.any()
    assert not arm.hold(0.1).contact.any()
    assert [arm.hold(0.1, n * x).contact[-1] for n in (3.5, 4.5, 3.5, 2.5)] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("raw", "joints", "velocities", "fault"),
    [
        ([np.nan, 1, 1, 1, 1, 1], REST, None, "sensor_not_finite"),
        ([1e200, 1, 1, 1, 1, 1], REST, None, "sensor_not_finite"),
        (None, REST * [1, 1, np.nan, 1, 1, 1], None, "bad_state"),
        (None, REST, np.full(6, 0.5), "bad_state"),
    ],
)
def test_bad_input_gives_zeros_and_a_fault_until_it_ends(start, raw, joints, velocities, fault):
    arm = start()
    raw = np.tile(raw or weight(REST, MASS, COM) + BIAS + PUSH, (15, 1))
    out = arm.run(PERIOD_S, raw, joints, velocities)
    assert (out.faults[-1], out.valid[-1]) == (fault, False)
    assert not np.hstack([out.external[-1], out.command[-1]]).any()
    assert arm.hold(0.6, PUSH).external[-1] == pytest.approx(PUSH, abs=0.01)


def test_a_reading_that_repeats_is_silence_but_one_long_cycle_is_not(start):
    arm, raw = start(timeout_s=0.095), np.tile(weight(REST, MASS, COM) + BIAS + PUSH, (12, 1))
    assert arm.run([0.01, 0.2], raw[:2], REST).faults == ["", ""]
    arm.hold(0.01)
    assert arm.run(PERIOD_S, raw, REST).faults == [""] * 10 + ["sensor_silent"] * 2


@pytest.mark.parametrize("period_s", [-1.0, 5.0])
def test_a_clock_that_jumps_gives_zeros_for_a_moment(start, period_s):
    arm = start()
    out = arm.run(period_s, [weight(REST, MASS, COM) + BIAS + PUSH], REST)
    assert (out.faults, out.external.any()) == ([""], False)
    assert arm.hold(0.2, PUSH).external[-1] == near(PUSH)


def test_a_new_calibration_waits_for_rest_without_contact_and_fades_in(start):
    arm = start()
    arm.hold(0.6, SHIFT + PUSH)
    arm.offer(rigid(bias=BIAS + SHIFT))
    assert arm.hold(0.8, SHIFT + PUSH).external[-1] == near(SHIFT + PUSH)
    external = arm.hold(1.3, SHIFT).external
    assert (external[0], external[-1]) == (near(SHIFT), near(np.zeros(6)))
    assert np.abs(np.diff(external, axis=0)).max() < 1.01 * SHIFT.max() * PERIOD_S / 0.5


def test_another_tool_or_an_invalid_bias_acts_at_once(start):
    arm = start(rigid(provenance={"tool": "gripper"}))
    arm.offer(rigid(bias=BIAS + SHIFT, provenance={"tool": "drill"}))
    assert arm.hold(0.01).external[0] == near(-SHIFT)
    arm.offer(rigid(bias_valid=False))
    assert arm.hold(0.01).faults == ["bias_invalid"]


def test_a_tare_needs_rest_and_mends_an_invalid_bias(start):
    arm = start(rigid(bias_valid=False))
    arm.hold(0.3, SHIFT)
    assert not arm.do("tare").size
    arm.hold(0.3, SHIFT)
    assert arm.do("tare") == near(SHIFT)
    assert arm.hold(0.01, SHIFT + PUSH).external[0] == near(PUSH)
    arm.move(5, 0.05, 0.7)
    assert not arm.do("tare").size


def test_a_sensor_that_is_zeroed_ends_the_bias_for_good(start):
    arm, zeroing = start(), -weight(REST, MASS, COM) - BIAS
    assert arm.hold(0.08, zeroing).faults[-1] == "sensor_zeroed"
    arm.offer(rigid())
    arm.do("start")
    assert set(arm.hold(0.3, zeroing).faults) == {"sensor_zeroed"}
    arm.offer(rigid(bias=BIAS + zeroing))
    assert arm.hold(0.01, zeroing + PUSH).external[0] == near(PUSH)


def test_a_hand_that_lifts_the_tool_or_a_driver_without_data_is_no_zeroing(start):
    arm, zeroing = start(), -weight(REST, MASS, COM) - BIAS
    lifting = np.outer(np.minimum(np.arange(80) / 60, 1.0), zeroing)
    assert set(arm.hold(0.8, lifting).faults) == {""}
    arm.hold(0.1)
    assert set(arm.run(PERIOD_S, np.zeros((20, 6)), REST).faults) == {""}


def pushed(share):
    return lambda arm: arm.hold(PERIOD_S, share * PUSH)


def moved(joint, speed, seconds):
    return lambda arm: arm.move(joint, speed, seconds)


@pytest.mark.parametrize(
    ("limit", "within", "beyond", "fault"),
    [
        ({"force_N": 10.1}, pushed(1.0), pushed(1.02), "force"),
        ({"torque_Nm": 0.31}, pushed(1.0), pushed(-2.0), "torque"),
        ({"speed": 0.1}, moved(5, 1.0, 0.4), moved(0, 0.3, 0.5), "speed"),
        ({"angular_speed": 0.5}, moved(5, 0.45, 0.6), moved(5, 0.6, 0.6), "speed"),
        ({"distance": 0.05}, moved(5, 1.0, 0.4), moved(0, 0.3, 0.6), "distance"),
        ({"angle": 0.2}, moved(5, 0.6, 0.4), moved(5, 0.6, 0.5), "distance"),
    ],
)
def test_a_limit_holds_the_command_at_zero_until_the_next_start(
    start, limit, within, beyond, fault
):
    arm = start(**limit)
    assert set(within(arm).faults + arm.hold(0.2).faults) == {""}
    assert beyond(arm).faults[-1] == f"{fault}_limit"
    out = arm.hold(0.3, PUSH / 2)
    assert (out.external[-1], out.command.any()) == (near(PUSH / 2), False)
    arm.do("start")
    assert arm.hold(0.2, PUSH / 2).command[-1] == near(PUSH / 2)


def test_late_cycles_are_no_speed_and_a_slow_driver_hides_none(start):
    """A manager stalls, and reads the position that it commanded in the cycle before."""
    periods = np.full(400, 0.002)
    periods[[200, 300, 301]] = 0.03, 0.1, 0.04
    t = np.cumsum(periods) - periods
    positions = REST + np.outer(0.4 * (t - 0.1 + 0.1 * np.exp(-t / 0.1)), np.eye(6)[5])
    out = start(angular_speed=0.5).run(periods, np.ones((400, 6)), positions)
    assert set(out.faults) == {""}
    steps = REST + np.outer(0.6 * 0.024 * (np.arange(60) // 12), np.eye(6)[5])
    assert start(angular_speed=0.5).run(0.002, np.ones((60, 6)), steps).faults[-1] == "speed_limit"


def test_the_command_has_a_dead_band_and_a_saturation(start):
    arm = start(dead_band=(2.0, 0.1), saturation=(20.0, 0.5))
    assert not arm.hold(0.01, 0.19 * PUSH).command.any()
    assert arm.hold(0.01, PUSH).command[0] == near([4.8, 0, -6.4, 0, 0.2, 0])
    assert arm.hold(0.01, 9 * PUSH).command[0] == near([12, 0, -16, 0, 0.5, 0])


@pytest.mark.parametrize("in_base", [True, False])
def test_a_set_force_approaches_holds_and_backs_off(start, in_base):
    arm = start(set_force_N=10.0, axis=(0, 0, 1), axis_in_base=in_base, approach_N=4.0)
    axis = np.append(pose(REST)[1].inv().apply([0, 0, 1]) if in_base else [0, 0, 1], [0, 0, 0])
    sideways = np.append(np.cross(axis[:3], [1, 0, 0]), [1, 1, 1])
    for pressed_N, missing_N in [(0, 4), (8, 2), (10, 0), (25, -15)]:
        assert arm.hold(0.01, sideways - pressed_N * axis).command[0] == near(missing_N * axis)
    arm.do("stop")
    out = arm.hold(0.01)
    assert (out.faults, out.command.any()) == (["heartbeat_lost"], False)


def test_a_workpiece_is_carried_until_it_is_released_and_a_second_weighing_finds_its_centre(start):
    arm, com = start(), np.array([0.02, 0.01, 0.15])
    outcome, mass, *found = arm.weigh(weight(REST, 0.5, com))
    unseen = np.array(found[3:])
    assert (outcome, mass) == (WEIGHED, near(0.5))
    assert unseen == near(pose(REST)[1].inv().apply([0, 0, -1]))
    assert found[:3] == near(com + unseen * (unseen @ (COM - com)))
    assert arm.hold(0.01, weight(REST, 0.5, com)).external[0] == near(np.zeros(6))
    assert arm.weigh(weight(TURNED, 0.5, com), TURNED)[2:5] == near(com)
    assert arm.do("tare") == near(np.zeros(6))
    arm.do("release")
    held = weight(TURNED, 0.5, com)
    assert arm.hold(0.01, held, TURNED).external[0] == near(held)


def test_a_calibration_that_has_weighed_the_workpiece_in_releases_it(start):
    arm, held = start(), weight(REST, 0.5, COM)
    arm.weigh(held)
    arm.offer(rigid(mass=MASS + 0.5))
    assert np.abs(arm.hold(1.2, held).external).max() < 1e-5


def test_what_is_no_weight_is_not_weighed(start):
    arm, held = start(), weight(REST, 0.5, COM)
    assert arm.weigh(0.0)[0] == arm.weigh(-held)[0] == NOTHING_HELD
    assert arm.weigh(held + PUSH)[0] == TOUCHED
    arm.hold(0.3, held)
    assert arm.do("weigh")[0] == NOT_AT_REST
    assert arm.hold(0.01).external[0] == near(np.zeros(6))
    arm.offer(replace(rigid(), bias_valid=False))
    assert arm.do("weigh")[0] == NO_OUTPUT
