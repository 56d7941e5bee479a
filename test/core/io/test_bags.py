"""Bags of each storage format, written by rosbags."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.demo import JOINT_NAMES, urdf_path
from ft_payload_estimator import FitOptions, InputError, fit, load_calibration, read_samples
from support import motion_logs
from support.calibrations import COM, MASS, reading
from support.sample_files import degrees_apart, demo_orientations, swing

pytest.importorskip("rosbags")
from rosbags import rosbag1, rosbag2, typesys

START = 1000.0
MOUNTING = Rotation.from_euler("xyz", [10, -20, 60], degrees=True)
BASE = Rotation.from_euler("x", 90, degrees=True)
TF = "tf2_msgs/msg/TFMessage"


class Bag:
    """A list of messages, and the types to make them of."""

    def __init__(self, storage):
        self.storage, self.messages = storage, []
        stores = typesys.Stores
        self.store = typesys.get_typestore(
            stores.ROS1_NOETIC if storage == "ros1" else stores.LATEST
        )
        if TF not in self.store.types:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(typesys.get_types_from_msg(definition, TF))

    def new(self, name, *fields):
        return self.store.types[name if "/" in name else f"geometry_msgs/msg/{name}"](*fields)

    def header(self, stamp, frame):
        time = self.new("builtin_interfaces/msg/Time", int(stamp), int(stamp % 1 * 1e9))
        return self.new("std_msgs/msg/Header", *[0] * (self.storage == "ros1"), time, frame)

    def link(self, t, parent, child, rotation, origin=(0, 0, 0)):
        turn = self.new("Quaternion", *rotation.as_quat())
        transform = self.new("Transform", self.new("Vector3", *origin), turn)
        return self.new("TransformStamped", self.header(START + t, parent), child, transform)

    def wrenches(self, topic="/ft", frame="sensor", stamp=lambda t: START + t, spoil=None):
        times = np.arange(0, 13, 0.02)
        values = reading(swing(times).as_quat())
        if spoil:
            values[spoil - 1, 2] = np.nan
        for t, w in zip(times, values, strict=True):
            wrench = self.new("Wrench", self.new("Vector3", *w[:3]), self.new("Vector3", *w[3:]))
            message = self.new("WrenchStamped", self.header(stamp(t), frame), wrench)
            self.messages.append((t, topic, message))
        return self

    def tf(self):
        """world → base → flange → sensor, with a camera on the world."""
        fixed = [
            ("world", "base", BASE),
            ("flange", "/sensor", MOUNTING),
            ("world", "camera", BASE),
        ]
        self.messages.append((0, "/tf_static", self.new(TF, [self.link(0, *f) for f in fixed])))
        times = np.arange(0.005, 13, 0.04)
        for t, flange in zip(times, BASE.inv() * swing(times) * MOUNTING.inv(), strict=True):
            self.messages.append((t, "/tf", self.new(TF, [self.link(t, "base", "flange", flange)])))
        return self

    def array(self):
        layout = self.new("std_msgs/msg/MultiArrayLayout", [], 0)
        times = np.arange(0.005, 13, 0.04)
        for t, q in zip(times, swing(times).as_quat(), strict=True):
            self.messages.append(
                (t, "/turn", self.new("std_msgs/msg/Float64MultiArray", layout, q))
            )
        return self

    def joint_states(self, names, times, positions):
        none = np.empty(0)
        for t, q in zip(times, positions, strict=True):
            header = self.header(START + t, "")
            message = self.new("sensor_msgs/msg/JointState", header, list(names), q, none, none)
            self.messages.append((t, "/joint_states", message))
        return self

    def write(self, folder, unrelated=()):
        if self.storage == "ros1":
            path, serialize = folder / "run.bag", self.store.serialize_ros1
            writer = rosbag1.Writer(path)
        else:
            path, serialize = folder / "run", self.store.serialize_cdr
            plugin = rosbag2.StoragePlugin[self.storage.upper()]
            writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        connections = {}
        with writer:
            for kind, definition in unrelated:
                digest = "RIHS01_" + "0" * 64
                other = writer.add_connection(f"/{kind}", kind, msgdef=definition, rihs01=digest)
                writer.write(other, int(START * 1e9), bytes(8))
            for t, topic, message in sorted(self.messages, key=lambda m: m[0]):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(connections[topic], int((START + t) * 1e9), serialize(message, kind))
        return path


def assert_is_the_swing(samples, base=None):
    expected = (base or Rotation.identity()).inv() * swing(samples.t - START)
    assert len(samples) == 650
    assert degrees_apart(samples.orientation, expected.as_quat()).max() < 0.5


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_a_bag_fits_with_no_options(ft_payload, tmp_path, storage):
    path = Bag(storage).wrenches().tf().write(tmp_path)
    status, said = ft_payload("fit", path, "-o", "cal.yaml")
    assert status == 0, said
    calibration = load_calibration("cal.yaml")
    assert calibration.mass_kg == pytest.approx(MASS, rel=1e-3)
    assert calibration.com_sensor_m == pytest.approx(COM, abs=2e-4)
    assert calibration.provenance["sensor_frame"] == "sensor"
    assert calibration.provenance["base_frame"] == "world"

    storage_file = next(path.glob("run*")) if path.is_dir() else path
    assert_is_the_swing(read_samples(storage_file))
    storage_file.write_bytes(storage_file.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cannot be read as a bag.*cut short.*reindex"):
        read_samples(path)


def test_frames_can_be_chosen(ft_payload, tmp_path):
    path = Bag("mcap").wrenches(frame="").tf().write(tmp_path)
    with pytest.raises(InputError, match=r"no frame_id.*--sensor-frame, one of: base, camera"):
        read_samples(path)
    with pytest.raises(InputError, match="nothing moves between 'flange' and 'sensor'"):
        read_samples(path, sensor_frame="sensor", base_frame="flange")
    assert_is_the_swing(read_samples(path, sensor_frame="sensor", base_frame="camera"), BASE)
    status, said = ft_payload("fit", path, "-o", path / "metadata.yaml")
    assert (status, "is an input" in said) == (2, True)


@pytest.mark.parametrize("stamp", [lambda t: 0.0, lambda t: 50 + t])
def test_stamps_that_tf_cannot_match_give_way_to_the_bags_times(tmp_path, stamp):
    assert_is_the_swing(read_samples(Bag("mcap").wrenches(stamp=stamp).tf().write(tmp_path)))


def test_topics_are_chosen_not_guessed(tmp_path):
    path = Bag("mcap").wrenches().wrenches("/broken", spoil=7).array().write(tmp_path)
    with pytest.raises(InputError, match="--wrench-topic: /ft, /broken"):
        read_samples(path)
    with pytest.raises(InputError, match=r"has no /tf.*--orientation-topic: /turn"):
        read_samples(path, wrench_topic="ft")
    with pytest.raises(InputError, match="topic /broken, message 7: the wrench holds NaN"):
        read_samples(path, wrench_topic="/broken", orientation_topic="/turn")
    assert_is_the_swing(read_samples(path, wrench_topic="/ft", orientation_topic="/turn"))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_unrelated_topics_are_not_looked_at(tmp_path, storage):
    unrelated = [("std_srvs/srv/Trigger_Event", "a/b/c[<=1] x ="), ("std_msgs/msg/Odd", "char c")]
    assert_is_the_swing(read_samples(Bag(storage).wrenches().tf().write(tmp_path, unrelated)))


@pytest.mark.parametrize("storage", ["mcap", "ros1"])
def test_joint_states_from_several_publishers_give_the_orientation(tmp_path, storage):
    times = np.arange(0, 13, 0.04)
    joints = np.sin(0.2 * times[:, None] + np.arange(6))
    bag = Bag(storage).wrenches(frame="ft_sensor")
    bag.joint_states(JOINT_NAMES[:0:-1], times, joints[:, :0:-1].copy())
    bag.joint_states(["gripper", JOINT_NAMES[0]], times + 0.001, joints[:, [3, 0]].copy("C"))
    path = bag.write(tmp_path)
    with pytest.raises(InputError, match="With --urdf, its joint states"):
        read_samples(path)
    samples = read_samples(path, urdf=urdf_path())
    expected = demo_orientations(np.sin(0.2 * (samples.t[:, None] - START) + np.arange(6)))
    assert len(samples) == 650
    assert degrees_apart(samples.orientation, expected).max() < 0.5


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize(
    ("storage", "advice"),
    [("mcap", "mcap recover"), ("sqlite3", "ros2 bag reindex"), ("ros1", "rosbag reindex")],
)
def test_a_cut_bag_is_refused_with_the_command_that_mends_it(tmp_path, storage, advice, metadata):
    path = Bag(storage).wrenches().tf().write(tmp_path)
    data = path if path.is_file() else next(path.glob("run*"))
    data.write_bytes(data.read_bytes()[: data.stat().st_size * 2 // 3])
    if not metadata and path.is_dir():
        (path / "metadata.yaml").unlink()
    with pytest.raises(InputError, match=advice):
        read_samples(path)


@pytest.mark.parametrize("source", ["tf", "joints", "pose"])
def test_a_bag_in_motion_gives_the_inertia_from_poses_at_20_hz(tmp_path, file, source):
    random, bag = np.random.default_rng(0), Bag("mcap")
    motion = motion_logs.sweep(random)
    log = motion_logs.record(random, motion, "ideal", seconds=6.0)
    for t, w in zip(log.samples.t[2::4], log.samples.wrench[2::4], strict=True):
        wrench = bag.new("Wrench", bag.new("Vector3", *w[:3]), bag.new("Vector3", *w[3:]))
        bag.messages.append(
            (t, "/ft", bag.new("WrenchStamped", bag.header(START + t, "sensor"), wrench))
        )
    times = np.arange(0.005, 6, 0.05)
    positions, rotations = motion(times)[0], Rotation.from_matrix(motion(times)[1])
    if source == "joints":
        bag.joint_states([f"joint{i}" for i in range(1, 7)], times, motion.joints(times))
        options = {"urdf": file(motion_logs.urdf(), "arm.urdf")}
    elif source == "pose":
        for t, p, q in zip(times, positions, rotations.as_quat(), strict=True):
            pose = bag.new("Pose", bag.new("Point", *p), bag.new("Quaternion", *q))
            bag.messages.append(
                (t, "/pose", bag.new("PoseStamped", bag.header(START + t, ""), pose))
            )
        options = {"orientation_topic": "/pose"}
    else:  # base ← world → flange → sensor
        lever, shift = np.array([0.02, 0.0, 0.1]), np.array([1.0, 2.0, 3.0])
        fixed = [("world", "base", BASE, shift), ("flange", "sensor", MOUNTING, lever)]
        bag.messages.append((0, "/tf_static", bag.new(TF, [bag.link(0, *f) for f in fixed])))
        flanges = BASE * rotations * MOUNTING.inv()
        origins = BASE.apply(positions) + shift - flanges.apply(lever)
        for t, *pose in zip(times, flanges, origins, strict=True):
            bag.messages.append((t, "/tf", bag.new(TF, [bag.link(t, "world", "flange", *pose)])))
        options = {"base_frame": "base"}
    samples = read_samples(bag.write(tmp_path), **options)
    assert samples.track.position == pytest.approx(positions)
    result = fit(samples, FitOptions(model="dynamic"))
    assert motion_logs.inertia_error(result.inertia_com_kgm2, log.tool.inertia) < 0.01
    assert result.wrench_delay_s == pytest.approx(log.delay_s, abs=1e-4)
