"""An arm that we did not write, attached to through its move_group, with something in the way."""

import numpy as np
import pytest
from moveit_msgs.srv import GetStateValidity
from std_msgs.msg import String

from auto_calibrate.planner import Chain
from auto_calibrate.sim.scenario import Payload
from ft_payload_estimator.io import load_calibration
from support.stack import FAST, HERE, Stack


def collisions(stack, names, states):
    """How many of the states collide, according to the user's move_group."""
    request = GetStateValidity.Request(group_name="panda_arm")
    request.robot_state.is_diff, request.robot_state.joint_state.name = True, list(names)
    count = 0
    with stack.graph.client(GetStateValidity, "check_state_validity") as client:
        for state in states:
            request.robot_state.joint_state.position = list(map(float, state))
            count += not stack.graph.ask(client, request).valid
    return count


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("panda")) as stack:
        stack.robot(HERE / "panda.launch.py")
        yield stack


def test_it_is_calibrated_around_an_obstacle_that_only_move_group_knows(stack):
    package = "moveit_config_package:=moveit_resources_panda_moveit_config"
    dry = stack.calibrate(package, "dry_run:=true", *FAST)
    assert dry.wait() == 0, dry.output
    names, moves = stack.planned_moves()
    poses = np.array([move.positions[-1] for move in moves])
    chain = Chain(stack.graph.latched(String, "robot_description").data, names, "panda_link8")
    palms = (chain.base_T_sensor(poses) @ [0.0, 0.0, 0.09, 1.0])[:, :3]
    stack.obstacle(max(palms, key=lambda palm: np.linalg.norm(palm - palms[-1])), radius_m=0.03)
    assert collisions(stack, names, poses) > 0

    seen, run = len(stack.states), stack.calibrate(*FAST, attach=True)
    assert run.wait() == 0, run.output
    executed = {tuple(positions[name] for name in names) for _, positions in stack.states[seen:]}
    assert len(executed) > 200
    assert collisions(stack, names, executed) == 0
    result, truth = load_calibration(run.folder / "payload_estimate.yaml"), Payload()
    assert result.mass_kg == pytest.approx(truth.mass_kg, rel=0.005)
    assert np.linalg.norm(np.subtract(result.com_sensor_m, truth.com_sensor_m)) < 0.0005
