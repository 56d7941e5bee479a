"""The compensator on joint states, and its workpiece, over real rclpy."""

import json

import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import InertiaStamped
from std_msgs.msg import String
from std_srvs.srv import Trigger

from ft_payload_estimator.io import save_calibration
from ft_payload_estimator.nodes import LATCHED
from support.calibrations import BIAS
from support.motion_logs import calibration_of, urdf
from support.moving_cell import DELAY_S, TOOL, MovingCell


def test_it_removes_the_inertial_load_and_carries_a_workpiece(tmp_path):
    calibration = calibration_of(TOOL, BIAS, wrench_delay_s=DELAY_S)
    save_calibration(calibration, tmp_path / "cal.yaml")
    stored = (tmp_path / "cal.yaml").read_bytes()
    with MovingCell(tmp_path) as cell:
        cell.compensator(motion="always", max_age_s=60, wrench_timeout_s=60)
        cell.says("nothing publishes /robot_description", cell.feed)
        description = cell.node.create_publisher(String, "robot_description", LATCHED)
        description.publish(String(data=urdf().replace("joint3", "elbow")))
        assert cell.says("/joint_states lacks elbow", cell.feed).level == DiagnosticStatus.ERROR
        assert not cell.wrenches
        description.publish(String(data=urdf()))
        cell.leaves(0.0)

        pieces = cell.heard["pieces"]
        topic = "payload_compensator/workpiece"
        cell.node.create_subscription(InertiaStamped, topic, pieces.append, LATCHED)
        weigh, release = (
            cell.node.create_client(Trigger, f"payload_compensator/{name}")
            for name in ("weigh", "release")
        )
        cell.holding = True
        cell.leaves(5.0, within=1.5)
        answer = cell.until(lambda: (reply := cell.call(weigh, cell.feed)).success and reply)
        weighed = json.loads(answer.message)
        assert weighed["mass_kg"] == pytest.approx(0.5, abs=0.05)
        assert 0.0 < weighed["mass_ci95_kg"] < 0.2
        assert weighed["frame_id"] == "sensor"
        cell.leaves(0.0, within=1.5)
        cell.until(lambda: pieces and pieces[-1].inertia.m, cell.feed)
        assert pieces[-1].inertia.m == pytest.approx(weighed["mass_kg"], abs=1e-4)
        assert pieces[-1].inertia.com.z == pytest.approx(weighed["com_m"][2], abs=1e-4)

        cell.holding = False
        assert cell.call(release, cell.feed).message.startswith("released 0.")
        cell.leaves(0.0)
        cell.until(lambda: pieces[-1].inertia.m == 0.0, cell.feed)

        cell.with_joints = False
        cell.says("joint_states is", cell.feed)
        assert "not weighed: the orientation is stale" in cell.call(weigh, cell.feed).message
    assert (tmp_path / "cal.yaml").read_bytes() == stored
