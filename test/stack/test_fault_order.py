"""Controllers report on topics of their own, so DDS may deliver a consequence before its cause."""

from threading import Timer
from types import SimpleNamespace

from std_msgs.msg import Empty, String

from auto_calibrate.compliance import COMPENSATOR, ControllerSpec
from auto_calibrate.ros.compliance.controllers import Controllers
from auto_calibrate.ros.graph import LATCHED, open_graph
from support.ros import ros_node


def test_the_compensators_fault_is_named_and_not_the_interlock_that_it_trips(tmp_path):
    manager = SimpleNamespace(name="/manager", namespace="/", load=lambda *_: None)
    with ros_node() as robot, open_graph(robot, 30.0) as graph:
        controllers, faults = Controllers(graph, manager, SimpleNamespace(holders=()), tmp_path), {}
        for name in (COMPENSATOR, "impedance"):
            faults[name] = robot.create_publisher(String, f"{name}/fault", LATCHED)
            robot.create_subscription(Empty, f"{name}/heartbeat", print, 1)
            controllers.load(ControllerSpec(name, "plugin", {"heartbeat_timeout_s": 1.0}))
        faults["impedance"].publish(String(data="interlock"))
        assert graph.wait(controllers.fault)
        assert controllers.cause(0.1) == "interlock"
        Timer(0.2, faults[COMPENSATOR].publish, [String(data="sensor_not_finite")]).start()
        assert controllers.cause(30.0) == "sensor_not_finite"
