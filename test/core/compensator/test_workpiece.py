from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ft_payload_estimator import PayloadError
from ft_payload_estimator.compensator import STALE, Compensator, CompensatorOptions
from ft_payload_estimator.model import Corrections, Values
from support.calibrations import BIAS, COM, MASS, reading, rigid
from support.joint_streams import joint_stream
from support.live_motion import LiveArm, force_rms
from support.motion_logs import Tool, calibration_of, production

PIECE_KG, PIECE_M = 0.5, np.array([0.03, 0.01, 0.18])
DOWN, TILTED = Rotation.from_euler("xy", [[180, 0], [150, 40]], degrees=True).as_quat().tolist()
FX, FZ = np.eye(6)[[0, 2]]


class Gripper:
    """Feeds a compensator at 200 Hz of made-up time, with noise and a ringing of 0.5 N."""

    def __init__(self, calibration=None, **options):
        self.compensator = Compensator(CompensatorOptions(**options))
        self.compensator.offer(calibration or rigid(provenance={"tool": "gripper"}))
        self.now, self.q, self.random = 0.0, DOWN, np.random.default_rng(0)
        self.mass, self.com, self.gain, self.extra = PIECE_KG, PIECE_M, 1.0, lambda: 0.0
        self.run(0.1)

    def run(self, seconds):
        """The mean output."""
        out = []
        for step in range(round(200 * seconds)):
            self.now += 0.005
            load = reading(self.q, bias=0.0) + reading(self.q, self.mass, self.com, 0.0)
            noise = self.random.normal(0, 0.05, 6) + 0.5 * np.sin(20 * np.pi * self.now)
            wrench = self.gain * load + BIAS + noise * np.repeat([1, 0.03], 3) + self.extra()
            out.append(self.compensator.process(self.now, wrench, self.q))
            if step % 20 == 19:
                self.compensator.tick(self.now)
        return np.mean([row for row in out if row is not None] or [np.nan], axis=0)

    def weigh(self):
        weighing = self.compensator.weigh(self.now)
        self.run(0.8)
        return weighing


def test_it_is_weighed_at_rest_and_carried_until_it_is_released():
    gripper = Gripper()
    tool = gripper.compensator.active
    assert gripper.compensator.in_contact
    piece = gripper.weigh().result
    assert piece.mass_kg == pytest.approx(PIECE_KG, rel=0.005)
    assert 0.02 < piece.mass_ci95_kg < 0.04
    assert abs(piece.unseen_axes) == pytest.approx(np.array([[0, 0, 1]]), abs=0.01)
    assert piece.com_m == pytest.approx([*PIECE_M[:2], COM[2]], abs=0.001)
    assert piece.com_ci95_m[:2].max() < 0.01
    assert piece.com_ci95_m[2] == 1.0
    assert gripper.run(0.1) == pytest.approx(0.0, abs=0.05)
    assert not gripper.compensator.in_contact

    gripper.mass = 0.0
    gripper.compensator.release()
    assert gripper.run(0.1) == pytest.approx(0.0, abs=0.05)
    assert (gripper.compensator.workpiece, gripper.compensator.active) == (None, tool)


def test_a_second_orientation_shows_the_rest_of_the_centre_and_a_repeat_does_not():
    gripper = Gripper()
    first, again = gripper.weigh().result, gripper.weigh().result
    assert again.com_ci95_m == pytest.approx(first.com_ci95_m, rel=0.1)
    gripper.q = TILTED
    piece = gripper.weigh().result
    assert not len(piece.unseen_axes)
    assert piece.com_m == pytest.approx(PIECE_M, abs=0.002)
    assert piece.com_ci95_m.max() < 0.02

    gripper.com = PIECE_M + np.array([0.05, -0.05, 0.0])  # gripped anew, and never released
    assert len(gripper.weigh().result.unseen_axes) == 1


def test_the_gains_that_the_tool_has_shown_are_taken_out():
    gain = np.array([0.95, 0.97, 1.08, 1.0, 1.0, 1.0])
    corrections = Corrections(load=MASS * np.diag(gain - 1)[:, :3])
    gripper = Gripper(rigid(corrections=corrections, ci95=Values(0.02, COM, COM, COM)))
    gripper.gain = gain
    assert gripper.weigh().result.mass_kg == pytest.approx(PIECE_KG, rel=0.005)
    gripper.q = TILTED
    assert gripper.run(0.1)[:3] == pytest.approx(0.0, abs=0.05)


def test_a_bias_that_has_drifted_widens_the_interval():
    gripper = Gripper()
    gripper.extra = lambda: 0.6 * (FX + FZ)
    piece = gripper.weigh().result
    assert 0.05 < piece.mass_kg - PIECE_KG < piece.mass_ci95_kg


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda g: setattr(g, "mass", 0.0), "nothing is held"),
        (lambda g: setattr(g, "mass", -0.3), "lighter than it was"),
        (lambda g: setattr(g, "extra", lambda: 3 * FX), "are no weight"),
        (lambda g: setattr(g, "extra", lambda: np.eye(6)[5] * 0.5), "are no weight"),
        (lambda g: setattr(g, "extra", lambda: -2 * FZ * (g.now < 1.2)), "not steady"),
        (lambda g: setattr(g, "com", np.array([1.5, 0, 0])), "something touches"),
    ],
)
def test_what_is_no_hanging_weight_is_refused_and_changes_nothing(change, words):
    gripper = Gripper()
    piece = gripper.weigh().result
    change(gripper)
    weighing = gripper.weigh()
    assert words in weighing.refusal
    assert (weighing.result, gripper.compensator.workpiece) == (None, piece)


@pytest.mark.parametrize(
    ("interrupt", "words"),
    [
        (lambda g: setattr(g, "q", TILTED), "the arm moves"),
        (lambda g: g.compensator.process(g.now, BIAS, None), STALE),
        (lambda g: g.compensator.tick(g.now + 2.0), "no wrench"),
        (lambda g: g.compensator.sensor_zeroed(), "bias changed"),
        (lambda g: g.compensator.release(), "released"),
    ],
)
def test_a_weighing_that_is_interrupted_ends(interrupt, words):
    gripper = Gripper()
    weighing = gripper.compensator.weigh(gripper.now)
    with pytest.raises(PayloadError, match="under way"):
        gripper.compensator.weigh(gripper.now)
    gripper.run(0.3)
    interrupt(gripper)
    gripper.run(0.5)
    assert words in weighing.refusal
    assert gripper.compensator.workpiece is None


def test_without_an_output_nothing_is_weighed():
    with pytest.raises(PayloadError, match="bias is invalid"):
        Gripper(rigid(bias_valid=False)).weigh()


def test_a_tare_and_a_new_bias_keep_the_workpiece_out_of_the_bias():
    gripper = Gripper()
    compensator, piece = gripper.compensator, gripper.weigh().result
    gripper.extra = lambda: FZ
    gripper.run(0.6)
    assert compensator.tare(gripper.now) == pytest.approx(FZ, abs=0.05)
    compensator.offer(rigid(bias=BIAS + FZ + FX))
    gripper.run(1.5)
    assert (compensator.waiting, compensator.workpiece) == (None, piece)
    gripper.mass = 0.0
    compensator.release()
    assert gripper.run(0.1) == pytest.approx(-FX, abs=0.05)


@pytest.mark.parametrize("provenance", [{"tool": "gripper"}, {"tool": "welder"}])
def test_a_calibration_that_includes_the_workpiece_ends_it(provenance):
    gripper = Gripper()
    gripper.weigh()
    total = MASS + PIECE_KG
    com = (MASS * COM + PIECE_KG * PIECE_M) / total
    gripper.compensator.offer(rigid(total, com, provenance=provenance))
    gripper.run(1.5)
    assert gripper.compensator.workpiece is None
    assert gripper.run(0.1) == pytest.approx(0.0, abs=0.05)


def test_on_the_move_the_whole_centre_is_seen_and_its_inertial_load_removed():
    random = np.random.default_rng(0)
    tool, moves, t = Tool.random(random), production(random, 2.5), np.arange(0.0, 2.5, 0.004)
    held = Tool.random(random, PIECE_KG)
    held = replace(held, points=0.5 * held.points + [0.02, 0.0, 0.15])
    wrenches = tool.wrench(moves, t - 0.008) + held.wrench(moves, t - 0.008) + BIAS
    stream = joint_stream(random, moves.joints, t[-1], rate_hz=250)
    arm = LiveArm(calibration_of(tool, BIAS, wrench_delay_s=0.008), stream)
    arm.run(t[:125], wrenches[:125])
    weighing = arm.compensator.weigh(t[124])
    output, contact = arm.run(t[125:], wrenches[125:])
    piece = weighing.result
    assert piece.mass_kg == pytest.approx(PIECE_KG, rel=0.02)
    assert (abs(piece.com_m - held.com) < piece.com_ci95_m).all()
    assert piece.com_ci95_m.max() < 0.03
    assert force_rms(output[220:]) < 0.6
    assert not contact[220:].any()
