"""The PayloadCompensator as it is installed, in lock step with made-up states."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import InertiaStamped, WrenchStamped
from scipy.spatial.transform import Rotation
from std_msgs.msg import Bool, Empty, String
from std_srvs.srv import Trigger

from auto_calibrate.ros.graph import LATCHED
from ft_payload_estimator.export import ExportOptions, compensator_parameters, export
from ft_payload_estimator.robot import Urdf, pose_matrix
from support import motion_logs
from support.calibrations import BIAS, COM, reading, rigid
from support.compensator_vectors import FRAMES, VECTORS, vector
from support.hosted_compensator import CHANNELS, PLUGIN, named_states, wrenches
from support.hosted_plugins import HostedPlugins, NotLoaded
from support.ros import values

REST = np.array([0.3, -0.2, 0.4, 0.5, 0.6, 0.1])
PUSH = np.array([6.0, 0.0, -8.0, 0.0, 0.3, 0.0])
LONG_NAME = "a_frame_whose_name_needs_the_heap"
# With a base that is turned from the root, as a UR's is.
URDF = motion_logs.urdf().replace(
    "</robot>",
    '<link name="base"/><joint name="turned" type="fixed"><parent link="l0"/><child link="base"/>'
    '<origin xyz="0.1 0 0" rpy="0.5 0 3"/></joint></robot>',
)
ROOT_T_SENSOR = Urdf(URDF, "").root_T_link(
    "sensor", {f"joint{i + 1}": q for i, q in enumerate(REST)}
)
QUATERNION = Rotation.from_matrix(ROOT_T_SENSOR[:3, :3]).as_quat()


def parameters(calibration=None, **more):
    calibration = calibration or rigid(provenance=FRAMES)
    return {"sensor.name": "ft", **compensator_parameters(calibration), **more}


class Host(HostedPlugins):
    """One compensator, ``ours``, on an arm at rest. No cycle of it may allocate or wait."""

    def __init__(self, folder, given):
        super().__init__(folder, URDF, {"ours": (PLUGIN, given)}, named_states(np.zeros(6), REST))
        self._noise = np.random.default_rng(0)

    def hold(self, more=0.0, cycles=20):
        raw = reading(QUATERNION) + more + self._noise.normal(0.0, 1e-9, (cycles, 6))
        rows = self.run(named_states(raw, REST))["ours"]
        assert not rows["heap_calls"].any()
        assert not rows["lock_calls"].any()
        return rows

    def until(self, condition, more=0.0):
        """Run cycles until their rows meet ``condition``."""
        self.wait(lambda: condition(self.hold(more, cycles=100)))

    def listen(self, kind, topic, qos=100):
        heard = []
        subscription = self.node.create_subscription(kind, f"ours/{topic}", heard.append, qos)
        self.wait(subscription.get_publisher_count)
        return heard

    def trigger(self, service, more=0.0):
        return self.call(Trigger, f"ours/{service}", meanwhile=lambda: self.hold(more, cycles=100))


def shows(expected, kind="external"):
    return lambda rows: np.allclose(wrenches(rows, kind)[-1], expected, atol=1e-5)


@pytest.mark.parametrize("name", VECTORS)
def test_it_agrees_with_python_on_the_shared_vectors_in_the_same_cycle(name, tmp_path):
    case, stream = vector(name), vector(name).stream
    (exported,) = yaml.safe_load(export(case.calibration, "compensator").text).values()
    given = {"sensor.name": "ft", "use_velocities": stream.velocities is not None}
    controllers = {"ours": (PLUGIN, exported["ros__parameters"] | given)}
    states = named_states(case.raw, stream.positions, stream.velocities)
    with HostedPlugins(tmp_path, case.urdf, controllers, dict.fromkeys(states, 0.0), 500) as host:
        rows = host.run(states)["ours"]
    case.check(rows["ours/valid"] == 1.0, wrenches(rows))
    assert not (rows["heap_calls"] + rows["lock_calls"] + rows["error"]).any()


def test_the_host_notices_an_allocation_and_a_lock(tmp_path):
    """The stock broadcaster copies its frame's name, and locks its parameters."""
    kind = "force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster"
    stock = {"stock": (kind, {"sensor_name": "ft", "frame_id": LONG_NAME})}
    with HostedPlugins(tmp_path, URDF, stock, {f"ft/{c}": 0.0 for c in CHANNELS}) as host:
        rows = host.run(cycles=5)["stock"]
    assert rows["heap_calls"].any()
    assert rows["lock_calls"].all()


def test_its_topics_and_services(tmp_path):
    tcp = {"output.pose": [0.0, 0.0, 0.2, 0.0, 0.0, np.pi / 2], "output.frame_id": LONG_NAME}
    with Host(tmp_path, parameters(**tcp)) as host:
        published = host.listen(WrenchStamped, "wrench")
        valid, contact = host.listen(Bool, "valid"), host.listen(Bool, "contact")
        fault = host.listen(String, "fault", LATCHED)
        pieces = host.listen(InertiaStamped, "workpiece", LATCHED)

        host.until(lambda _: published and valid and contact and contact[-1].data, PUSH)
        assert values(published[-1]) == pytest.approx([0, -6, -8, -0.9, 0, 0], abs=1e-5)
        assert published[-1].header.frame_id == LONG_NAME
        assert "no weight" in host.trigger("weigh", PUSH).message

        held = reading(QUATERNION, 0.5, COM, bias=0.0)
        host.hold(held)
        answer = json.loads(host.trigger("weigh", held).message)
        assert (answer["mass_kg"], answer["com_m"]) == (0.5, pytest.approx(COM, abs=1e-4))
        host.until(lambda rows: pieces and pieces[-1].inertia.m and shows(0.0)(rows), held)
        assert host.trigger("release").success
        host.until(lambda rows: not pieces[-1].inertia.m and shows(0.0)(rows))

        zeroed = host.node.create_publisher(Empty, "sensor_zeroed", 1)
        host.wait(zeroed.get_subscription_count)
        zeroed.publish(Empty())
        host.until(lambda _: fault and fault[-1].data == "sensor_zeroed", PUSH)
        host.until(lambda _: not valid[-1].data and not any(values(published[-1])), PUSH)
        host.wait(lambda: host.hold(PUSH, 600) and host.trigger("tare", PUSH).success)
        host.until(lambda rows: shows(0.0)(rows) and valid[-1].data and not fault[-1].data, PUSH)

        host.hold(np.nan)
        assert host.trigger("tare", np.nan).message == "not tared: the fault is sensor_not_finite"


def test_it_follows_its_calibration_parameters_and_no_others(tmp_path):
    def offer(calibration, **more):
        assert host.set_parameters("ours", compensator_parameters(calibration) | more).successful

    shift, true = np.array([2.0, 0, 0, 0, 0, 0]), rigid(provenance=FRAMES)
    with Host(tmp_path, parameters(**{"limits.force_N": 50.0})) as host:
        fault, forces = host.listen(String, "fault", LATCHED), []
        host.until(shows(shift), shift)
        offer(shifted := rigid(bias=BIAS + shift, provenance=FRAMES))
        host.until(lambda rows: forces.extend(wrenches(rows)[:, 0]) or shows(0.0)(rows), shift)
        assert np.abs(np.diff([2.0, *forces])).max() < 0.005

        for wrong in ({"sensor.link": "l6"}, {"calibration.bias": [np.nan] * 6}):
            offer(shifted, **wrong)
            host.until(lambda _: fault and fault[-1].data == "bad_calibration", PUSH)
            assert shows(0.0)(host.hold(PUSH))
            offer(true)
            host.until(lambda rows: shows(PUSH)(rows) and not fault[-1].data, PUSH)
        offer(replace(true, bias_valid=False))
        host.until(lambda _: fault[-1].data == "bias_invalid")
        assert not host.set_parameters("ours", {"limits.force_N": 5.0}).successful


def test_a_ur_with_a_tcp_is_placed_on_its_flange_and_gravity_in_its_base(tmp_path):
    tcp, root_T_base = (
        pose_matrix((0.03, 0, 0.16, 0.4, -0.2, 1)),
        Urdf(URDF, "").root_T_link("base", {}),
    )
    frames = {"sensor_frame": "tool0_controller", "flange_frame": "sensor", "base_frame": "base"}
    calibration = rigid(provenance=frames | {"flange_T_sensor": tcp.tolist()})
    base_T_tcp = np.linalg.inv(root_T_base) @ ROOT_T_SENSOR @ tcp
    rotation = Rotation.from_matrix(base_T_tcp[:3, :3])
    force, torque = rotation.apply(PUSH.reshape(2, 3))
    with Host(tmp_path, parameters(calibration, **{"output.frame": "base"})) as host:
        rows = host.hold(reading(rotation.as_quat()) - reading(QUATERNION) + PUSH, cycles=200)
    assert shows([*force, *(torque + np.cross(base_T_tcp[:3, 3], force))])(rows)


def test_a_lost_heartbeat_fails_the_update_in_the_cycle_that_zeroes_the_command(tmp_path):
    with Host(tmp_path, parameters(heartbeat_timeout_s=0.3, stop_on_fault=True)) as host:
        rows = host.hold(PUSH, cycles=400)
    first = rows["error"].argmax()
    assert first == pytest.approx(300, abs=1)
    assert wrenches(rows, "command")[first - 1] == pytest.approx(PUSH, abs=1e-5)
    assert not wrenches(rows, "command")[first:].any()


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"sensor.name": "ft"}, "there is no calibration"),
        (parameters(**{"sensor.link": "tool0_controller"}), "'tool0_controller' is no link"),
        (parameters(base_link="l2", **{"output.frame": "l0"}), "'joint1' moves the base"),
        (parameters(**{"limits.force_n": 5.0}), "there is no parameter limits.force_n"),
        (parameters(**{"limits.force_N": np.nan}), "limits.force_N is NaN"),
        (parameters(**{"calibration.link_R_sensor": [1.0] * 9}), "is no rotation"),
    ],
)
def test_it_refuses_to_be_configured_and_says_why(given, complaint, tmp_path):
    with pytest.raises(NotLoaded, match=complaint), Host(tmp_path, given):
        pass


def test_the_manuals_command_loads_a_new_calibration(tmp_path):
    shift = np.array([2.0, 0, 0, 0, 0, 0])
    shifted = rigid(bias=BIAS + shift, provenance=FRAMES)
    text = export(shifted, "compensator", ExportOptions(node="ours")).text
    (tmp_path / "calibration.yaml").write_text(text)
    with Host(tmp_path, parameters()) as host:
        arguments = ["--no-daemon", "--spin-time", "2", "/ours", "calibration.yaml"]
        # Again, if it has not discovered the node in that time.
        host.wait(lambda: host.start("ros2", "param", "load", *arguments).wait() == 0)
        host.until(shows(0.0), shift)
