"""Which commands reach MoveIt Servo."""

import numpy as np
import pytest

from auto_calibrate.compliance import CommandFrames, ComplianceOptions, TwistGate
from support.compliant_arm import START, arm

X, Y, Z, RX, _, _ = np.eye(6)
SLOW = 0.1


@pytest.fixture
def gate():
    """Takes and gives twists in units of `SLOW`."""
    gate = TwistGate(ComplianceOptions(mode="servo", contact_force_N=5.0), arm())
    return lambda twist, wrench, joints=START: gate.passed(SLOW * twist, wrench, joints) / SLOW


def test_in_contact_the_tool_may_only_back_away(gate):
    assert gate(Z + RX, -4 * Z) == pytest.approx(Z + RX)
    for twist in (Z, X, RX, X - 0.1 * Z):
        assert not gate(twist, -6 * Z).any()
    assert np.array_equal(gate(RX - Z, -6 * Z), -Z)


def test_a_force_that_eases_does_not_let_the_tool_creep_on(gate):
    passed = [gate(Z, -force * Z).any() for force in (6.0, 4.0, 3.0, 2.0, 4.0)]
    assert passed == [False, False, False, True, True]


def test_a_torque_halts_it_too(gate):
    assert not gate(Y + RX, -1.2 * RX).any()
    assert np.array_equal(gate(Y - RX, -1.2 * RX), -RX)


def test_it_slows_near_a_joints_limit(gate):
    def speed(room):
        return gate(X, np.zeros(6), START + Z * (np.pi / 2 - room))[0]

    assert [speed(room) for room in (0.5, 0.2, 0.05)] == pytest.approx([1.0, 0.5, 0.1], abs=1e-4)


def test_a_fast_command_is_slowed_and_keeps_its_direction(gate):
    assert SLOW * gate(10 * (X + RX), np.zeros(6)) == pytest.approx(0.2 * (X + RX))


def test_a_command_is_turned_into_the_tools_axes_and_moved_to_servos_tip():
    frames = CommandFrames(arm(), "flange")
    assert frames.in_tool(-Z, "base_link", START) == pytest.approx(Z, abs=1e-9)  # it looks down
    assert frames.in_tool(X, "tool", START) == pytest.approx(X)
    assert "forearm_link" not in frames.names
    assert frames.at_tip(RX) == pytest.approx(RX + 0.033 * Y)  # the flange is 33 mm behind
