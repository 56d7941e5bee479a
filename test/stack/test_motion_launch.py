"""compensate.launch.py beside robot_state_publisher, as a dynamic calibration comes and goes."""

from diagnostic_msgs.msg import DiagnosticStatus

from ft_payload_estimator.io import save_calibration
from support.calibrations import BIAS, rigid
from support.motion_logs import calibration_of, urdf
from support.moving_cell import DELAY_S, TOOL, MovingCell


def test_the_joints_take_over_from_tf_and_give_it_back(tmp_path):
    def calibrate(calibration):
        save_calibration(calibration, tmp_path / "cal.yaml")

    def dynamic(tool):
        provenance = {"tool": tool, "sensor_frame": "sensor", "base_frame": "l0"}
        return calibration_of(TOOL, BIAS, wrench_delay_s=DELAY_S, provenance=provenance)

    (tmp_path / "arm.urdf").write_text(urdf())
    calibrate(dynamic("first"))
    with MovingCell(tmp_path) as cell:
        launch = ["ros2", "launch", "auto_calibrate", "compensate.launch.py"]
        cell.start([*launch, "wrench_topic:=wrench", "calibration_file:=cal.yaml"])
        publisher = ["ros2", "run", "robot_state_publisher", "robot_state_publisher"]
        cell.start([*publisher, "arm.urdf"])
        assert cell.says("compensating in motion", cell.feed).level == DiagnosticStatus.OK
        cell.leaves(0.0)

        calibrate(rigid(TOOL.mass, TOOL.com, provenance={"tool": "second", "base_frame": "l0"}))
        cell.until(lambda: cell.says("compensating", cell.feed).message == "compensating")
        cell.leaves(11.0, within=10.0)

        calibrate(dynamic("third"))
        cell.leaves(0.0)
