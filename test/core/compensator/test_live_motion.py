from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Finding, InputError
from ft_payload_estimator.compensator import Compensator, CompensatorOptions, SensorChain
from ft_payload_estimator.model import Conventions
from ft_payload_estimator.robot import Urdf, pose_matrix
from support.calibrations import BIAS, rigid
from support.joint_streams import joint_stream
from support.live_motion import LiveArm, force_rms
from support.motion_logs import Tool, arm, calibration_of, production, urdf

TOOL = Tool.random(np.random.default_rng(0), 1.5)
MOVES = production(np.random.default_rng(0), 2.5)
T, DELAY_S = np.arange(0.0, 2.5, 0.004), 0.008
DYNAMIC = calibration_of(TOOL, BIAS, wrench_delay_s=DELAY_S)
STATIC = rigid(TOOL.mass, TOOL.com)


def live(calibration, wrenches, **options):
    stream = joint_stream(np.random.default_rng(1), MOVES.joints, T[-1], rate_hz=250)
    return LiveArm(calibration, stream, **options).run(T, wrenches)


def test_fast_moves_are_no_contact_and_a_push_is_one():
    wrenches = TOOL.wrench(MOVES, T - DELAY_S) + BIAS
    at_rest, false_contact = live(DYNAMIC, wrenches, motion="never")
    assert force_rms(at_rest) > 2.5
    assert false_contact.any()

    pushed = (T > 1.5) & (T < 1.8)
    wrenches[pushed, 1] += 10.0
    output, contact = live(DYNAMIC, wrenches, motion="auto")
    output[pushed, 1] -= 10.0
    assert force_rms(output) < 0.5
    assert force_rms(output[:, 3:]) < 0.05
    assert contact[(T > 1.54) & (T < 1.8)].all()
    assert not contact[(T < 1.5) | (T > 1.86)].any()


def test_a_static_calibration_keeps_its_results_unless_it_is_asked():
    wrenches = TOOL.wrench(MOVES, T) + BIAS
    at_rest = STATIC.compensate(wrenches, Rotation.from_matrix(MOVES(T)[1]).as_quat())
    assert live(STATIC, wrenches, motion="auto")[0] == pytest.approx(at_rest, abs=0.02)
    assert force_rms(live(STATIC, wrenches)[0]) < 0.25 * force_rms(at_rest)


def test_the_whole_tool_must_be_known_and_the_joints_be_the_source():
    difference = rigid(findings=(Finding("unknown_preset", ""),))
    with pytest.raises(InputError, match="whole tool"):
        Compensator(CompensatorOptions(motion="always")).offer(difference)
    with pytest.raises(InputError, match="orientation_topic"):
        CompensatorOptions(motion="always", orientation_topic="orientation")


def accelerating(state):
    return lambda t: state[0] + np.outer(t, state[1]) + np.outer(t**2 / 2, state[2])


def external(calibration, chain, state, wrench):
    compensator = Compensator(CompensatorOptions(motion="always"))
    compensator.offer(calibration)
    quaternion, _, terms = chain.at(state)
    return compensator.process(0.0, wrench.tolist(), quaternion, terms)


@pytest.mark.parametrize("seed", range(3))
def test_a_turned_sensor_that_only_the_flange_places(seed):
    random = np.random.default_rng(seed)
    state, rpy, offset = (
        random.normal(size=(3, 6)) * 2,
        random.normal(size=3),
        random.normal(size=6),
    )
    flange, flange_T_frame = arm(accelerating(state)), pose_matrix(offset * 0.2)
    frame_R_sensor = Rotation.from_euler("xyz", rpy).as_matrix()

    def sensor(t):
        position, rotation = flange(t)
        origin = position + rotation @ flange_T_frame[:3, 3]
        return origin, rotation @ flange_T_frame[:3, :3] @ frame_R_sensor

    calibration = replace(
        DYNAMIC,
        conventions=Conventions(mounting_rpy_deg=tuple(np.degrees(rpy)), reaction_sign=True),
        provenance={
            "sensor_frame": "tcp",
            "flange_frame": "sensor",
            "flange_T_sensor": flange_T_frame.tolist(),
        },
    )
    chain = SensorChain(Urdf(urdf(), "arm"), calibration, "tcp")
    push = np.array([1.0, 2.0, 3.0, 0.0, 0.0, 0.0])
    raw = -(TOOL.wrench(sensor, np.zeros(1), step=1e-4)[0] + BIAS + push)
    expected = np.r_[frame_R_sensor @ push[:3], np.zeros(3)]
    assert external(calibration, chain, state, raw) == pytest.approx(expected, abs=1e-3)


def on_a_rail(kind="prismatic"):
    rail = (
        f'<link name="floor"/><joint name="rail" type="{kind}"><parent link="floor"/>'
        '<child link="l0"/><origin rpy="0.3 0.2 1"/><axis xyz="0 1 0"/></joint></robot>'
    )
    return Urdf(urdf().replace("</robot>", rail), "arm")


def test_a_tilted_rail_accelerates_the_tool_and_gravity_is_the_bases():
    state = np.random.default_rng(0).normal(size=(3, 7))
    joints = accelerating(state)

    def sensor(t):
        position, rotation = arm(lambda t: joints(t)[:, 1:])(t)
        return position + np.outer(joints(t)[:, 0], [0, 1, 0]), rotation

    chain = SensorChain(on_a_rail(), DYNAMIC, "sensor", "l0")
    assert chain.joints[:2] == ["rail", "joint1"]
    raw = TOOL.wrench(sensor, np.zeros(1))[0] + BIAS
    assert external(DYNAMIC, chain, state, raw) == pytest.approx(0.0, abs=1e-3)


def test_the_output_frame_may_be_fixed_to_the_sensor_or_to_the_base():
    state, force = np.random.default_rng(0).normal(size=(3, 6)), np.array([1.0, 2.0, 3.0])
    (position,), (rotation,) = arm(accelerating(state))(np.zeros(1))
    for frame, turned, lever in (
        ("l0", rotation @ force, position),
        ("l6", force * [1, -1, -1], [0, 0, -0.04]),
    ):
        move = SensorChain(Urdf(urdf(), "arm"), STATIC, "sensor", output=frame).at(state).move
        assert move[:, :3] @ force == pytest.approx(np.r_[turned, np.cross(lever, turned)])


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        (("sensr",), "no link 'sensr'.*sensor"),
        (("sensor", "map"), "no link 'map'"),
        (("sensor", "l0"), "'rail' turns the base"),
        (("floor",), "no joint moves"),
        (("l3", "", "l5"), "'joint4' moves 'l5', but not the sensor"),
    ],
)
def test_frames_that_the_joints_do_not_place_are_named(frames, words):
    with pytest.raises(InputError, match=words):
        SensorChain(on_a_rail("continuous"), STATIC, *frames)
