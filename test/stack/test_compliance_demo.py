"""``demo:=true`` on mock hardware, with the commands that it prints."""

import re
import shlex

import numpy as np
import pytest

from auto_calibrate.sim import demo
from support.compliance_runs import start_mode
from support.compliant_arm import START, URDF
from support.stack import Stack


def position(joints):
    return URDF.root_T_link(demo.SENSOR_FRAME, joints)[:3, 3]


def printed_command(run, word):
    return shlex.split(re.search(rf"ros2 topic pub .*{word}.*", run.output)[0])


@pytest.mark.parametrize(
    ("arguments", "word", "shift_m"),
    [
        (["force"], "", [0.0, 0.0, -0.035]),
        (["impedance", "gravity_compensation:=tool"], "force", [0.0, -0.05, 0.0]),
    ],
    ids=["force", "impedance"],
)
def test_the_demo_shows_its_mode(tmp_path, arguments, word, shift_m):
    with Stack(tmp_path) as stack:
        run = start_mode(stack, *arguments, "demo:=true")
        goal = position(dict(zip(demo.JOINT_NAMES, START, strict=True))) + shift_m
        if word:
            assert stack.start(*printed_command(run, word)).wait() == 0

        def arrived():
            assert run.process.poll() is None, run.output
            return np.linalg.norm(position(stack.states[-1][1]) - goal) < 0.002

        stack.wait(arrived)
        run.ctrl_c()
        assert run.wait() == 0, run.output
        assert "Traceback" not in run.output
