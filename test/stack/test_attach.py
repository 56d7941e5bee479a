"""A cell unlike the default: in a namespace, on slow simulated time, and hung from the ceiling."""

import time

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger
from tf2_ros import StaticTransformBroadcaster
from visualization_msgs.msg import Marker, MarkerArray

from auto_calibrate.ros.graph import LATCHED
from auto_calibrate.sim import demo
from auto_calibrate.store import Store
from ft_payload_estimator.io import load_calibration
from support.ros import stamp
from support.stack import FAST, Stack, read_run

SCENARIO = "{arm: {mount: ceiling}, sensor: {preset: ideal}, payload: {mass_kg: 0.8}}"
CELL = ("gravity_frame:=room", "sensor_frame:=measured_here", "pose_set:=quick")


def transform(parent, child, upside_down=False):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id = parent
    rotation = message.transform.rotation
    rotation.x, rotation.w = (1.0, 0.0) if upside_down else (0.0, 1.0)
    return message


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attach")
    (folder / "scenario.yaml").write_text(SCENARIO)
    with Stack(folder, namespace="/cell") as stack:
        node, began = stack.node, time.monotonic()
        clock = node.create_publisher(Clock, "/clock", 10)
        node.create_timer(
            0.01, lambda: clock.publish(Clock(clock=stamp(0.7 * (time.monotonic() - began))))
        )
        frames = [
            transform("room", "world", upside_down=True),
            transform("ft_sensor", "measured_here"),
        ]
        StaticTransformBroadcaster(node).sendTransform(frames)
        stack.demo_robot("scenario:=scenario.yaml", "move_group:=true", "use_sim_time:=true")
        stack.drive(demo.START_JOINTS["ceiling"])
        yield stack


def test_a_dry_run_shows_the_plan_and_moves_nothing(stack):
    shown, seen = [], len(stack.states)
    stack.node.create_subscription(MarkerArray, "auto_calibrate/markers", shown.append, LATCHED)
    words = ("namespace:=cell", "dry_run:=true", "tool_shape:=sphere 0.05")
    run = stack.calibrate(*CELL, *words, attach=True)
    assert run.wait() == 0, run.output
    for text in ("Group arm on /cell/arm_controller", "wrench_rate_hz", "expected_duration_s"):
        assert text in run.output
    _, moves = stack.planned_moves()
    kinds = [marker.type for marker in shown[-1].markers[1:]]
    assert kinds.count(Marker.ARROW) == len(moves) - 1
    assert Marker.SPHERE in kinds
    assert all(positions == stack.states[-1][1] for _, positions in stack.states[seen:])


def test_a_tool_without_a_shape_is_refused_unless_that_is_waived(stack):
    bare = ("sensor_frame:=tool", "gravity_frame:=room", "dry_run:=true")  # nothing hangs on it
    run = stack.calibrate(*bare, attach=True)
    assert run.wait() == 1
    assert "no collision shape" in run.output
    run = stack.calibrate(*bare, "tool_shape:=none", attach=True)
    assert run.wait() == 0, run.output


def test_a_misspelt_argument_starts_nothing(stack):
    run = stack.calibrate("dryrun:=true")
    assert run.wait() == 1
    assert "Did you mean 'dry_run'" in run.output
    assert "process started" not in run.output


def test_a_confirmed_run_with_a_tare_is_accepted_and_stored(stack):
    words = ("confirm:=true", "tare_service:=ft_sensor/tare", "namespace:=cell")
    run, start = stack.calibrate(*CELL, *FAST, *words, attach=True), stack.joints()
    moves = sum(move.moves for move in stack.planned_moves()[1])
    for move in range(moves):
        run.wait_for_output("To go ahead", count=move + 1)
        if move == 0:
            time.sleep(1.0)
            np.testing.assert_array_equal(stack.joints(), start)
        assert stack.call(Trigger, "auto_calibrate/go_ahead").success
    assert run.wait() == 0, run.output
    result = load_calibration(run.folder / "payload_estimate.yaml")
    assert result.mass_kg == pytest.approx(0.8, rel=0.005)
    assert result.force_bias_N[2] == pytest.approx(-0.8 * 9.80665, abs=0.05)
    assert read_run(run)["tared"]
    assert Store(run.store).active("default").mass_kg == result.mass_kg
    np.testing.assert_allclose(stack.joints(), start, atol=1e-3)
