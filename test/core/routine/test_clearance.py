import numpy as np

from auto_calibrate.poses import Pose, PoseSet
from auto_calibrate.routine import Job, run
from auto_calibrate.sim import build_cell, demo, settings_for
from auto_calibrate.sim.scenario import ArmSpec, Obstacle, Scenario
from support.mistakes import codes

HOME = np.array(demo.START_JOINTS["floor"])
TOOL_LENGTH_M = 0.12


def tool_end(joints):
    return (build_cell().cell.arm.chain.base_T_sensor(joints) @ [0, 0, TOOL_LENGTH_M, 1])[:3]


def table_below(gap_m):
    x, y, z = tool_end(HOME)
    return Obstacle((x, y, z - gap_m - 0.05), (0.4, 0.4, 0.1))


def dry_run(obstacle, job=None, start=HOME, **changes):
    scenario = Scenario(obstacles=(obstacle,), arm=ArmSpec(start_joints=start))
    cell = build_cell(scenario).cell
    settings = settings_for(scenario, {"poses": 5, **changes})
    return cell.arm, run(cell, settings, Job(**(job or {}), dry_run=True))


def keeps(arm, leg, clearance_m):
    return arm.is_free(leg.trajectory.path(0.01), clearance_m).all()


def test_every_path_keeps_the_clearance():
    arm, result = dry_run(table_below(0.0125))
    assert (result.outcome, codes(result)) == ("ready", [])
    assert all(keeps(arm, leg, 0.0095) for leg in result.route.legs)
    arm, careless = dry_run(table_below(0.0125), clearance_m=0.0)
    assert not all(keeps(arm, leg, 0.0095) for leg in careless.route.legs)


def test_a_close_start_runs_with_a_warning_and_the_other_moves_keep_the_clearance():
    arm, result = dry_run(table_below(0.006))
    assert (result.outcome, codes(result)) == ("ready", ["low_clearance"])
    assert "the start" in result.findings[0].message and not result.findings[0].blocking
    moves = [leg for leg in result.route.legs if leg.trajectory.moves]
    assert all(keeps(arm, leg, 0.0045) for leg in moves)
    assert all(keeps(arm, leg, 0.0095) for leg in moves[1:-1])


def test_a_close_pose_of_the_users_runs_with_a_warning():
    near = Pose(None, None, joints=tuple(HOME + np.array([0, 0, 0, 0, 0.02, 0])))
    poses = PoseSet("mine", (near, Pose(40, 10), Pose(-10, 40), Pose(-40, -10), Pose(10, -40)))
    above = HOME + np.array([0, -0.1, 0, 0.1, 0, 0])
    _, result = dry_run(table_below(0.006), {"pose_set": poses}, above)
    assert (result.outcome, codes(result)) == ("ready", ["low_clearance"])
    assert near.label in result.findings[0].message and "start" not in result.findings[0].message


def test_a_stored_route_that_is_close_runs_with_a_warning_unless_it_collides():
    route = dry_run(table_below(0.0125), clearance_m=0.0)[1].route
    _, result = dry_run(table_below(0.0125), {"route": route})
    assert (result.outcome, codes(result)) == ("ready", ["low_clearance"])
    on_the_way = Obstacle(tool_end(route.legs[2].trajectory.positions[-1]), (0.01, 0.01, 0.01))
    _, result = dry_run(on_the_way, {"route": route})
    assert (result.outcome, codes(result)[0]) == ("refused", "route_blocked")
