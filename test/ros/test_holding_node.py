"""The holding-torque node over real rclpy."""

import pytest
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ft_payload_estimator.io import save_calibration
from ft_payload_estimator.nodes import LATCHED
from support.calibrations import rigid
from support.live import Probe
from support.pendulum import LIMIT_NM, URDF, by_hand
from support.ros import node_command


@pytest.mark.parametrize("source", [{}, {"urdf_file": "arm.urdf"}], ids=["topic", "file"])
def test_it_answers_each_state_within_the_limits_and_commands_nothing(tmp_path, source):
    save_calibration(rigid(provenance={"sensor_frame": "ft"}), tmp_path / "cal.yaml")
    (tmp_path / "arm.urdf").write_text(URDF)
    with Probe(tmp_path) as probe:
        if not source:
            description = probe.node.create_publisher(String, "robot_description", LATCHED)
            description.publish(String(data=URDF))
        motors = {"gear_ratios": [100], "torque_constants": [0.05]}
        probe.start(node_command("holding_torque", calibration_file="cal.yaml", **motors, **source))
        torques = probe.listen(JointState, "holding_torque/torque")
        currents = probe.listen(JointState, "holding_torque/current")
        states = probe.node.create_publisher(JointState, "joint_states", 100)

        def send(number):
            state = JointState(name=["grip", "swing"], position=[9.0, 0.1 * number])
            state.header.stamp.sec = number
            states.publish(state)

        probe.until(lambda: torques and currents, lambda: send(0))
        for number in range(1, 21):
            send(number)
        probe.until(lambda: torques[-1].header.stamp.sec == currents[-1].header.stamp.sec == 20)

        expected = {n: pytest.approx(max(by_hand(0.1 * n), -LIMIT_NM)) for n in range(21)}
        assert {m.header.stamp.sec: m.effort[0] for m in torques} == expected
        assert {m.header.stamp.sec: 5 * m.effort[0] for m in currents} == expected
        assert torques[-1].name == ["swing"]
        assert "clamped to the effort limit: swing" in probe.output
        probe.until(lambda: "holding_torque" in probe.node.get_node_names())
        topics = dict(probe.node.get_publisher_names_and_types_by_node("holding_torque", "/"))
        assert set(topics) - {"/rosout", "/parameter_events"} == {
            "/holding_torque/torque",
            "/holding_torque/current",
        }
