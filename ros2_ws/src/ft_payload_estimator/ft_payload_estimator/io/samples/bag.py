"""ROS 2 bags (mcap, sqlite3) and ROS 1 bags, read through the ``rosbags`` package."""

from array import array
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.columns import ColumnRequest
from ft_payload_estimator.io.samples.convert import LARGEST_VALUE
from ft_payload_estimator.io.samples.joints import Arm, JointStates
from ft_payload_estimator.io.samples.names import LENGTHS
from ft_payload_estimator.io.samples.options import ReadOptions
from ft_payload_estimator.io.samples.recording import Recording, Stream
from ft_payload_estimator.io.samples.tf_tree import TfTree, check_quaternions, compose, seconds

MAX_MESSAGES = 10_000_000
_RECEIVED, _STAMP = 0, 1  # the first two columns of a topic's rows
_MARKS = {b"#ROSBAG": ".bag", b"\x89MCAP": ".mcap", b"SQLite format 3": ".db3"}
_WRENCHES = ("geometry_msgs/msg/WrenchStamped", "geometry_msgs/msg/Wrench")
_TF = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
_JOINT_STATE = "sensor_msgs/msg/JointState"
_ARRAY = "std_msgs/msg/Float64MultiArray"
_QUATERNIONS: dict[str, Callable[[Any], Any]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: m.pose.orientation,
    "geometry_msgs/msg/Pose": lambda m: m.orientation,
    "geometry_msgs/msg/QuaternionStamped": lambda m: m.quaternion,
    "geometry_msgs/msg/Quaternion": lambda m: m,
    "geometry_msgs/msg/TransformStamped": lambda m: m.transform.rotation,
    "sensor_msgs/msg/Imu": lambda m: m.orientation,
}
_POSITIONS: dict[str, Callable[[Any], Any]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: m.pose.position,
    "geometry_msgs/msg/Pose": lambda m: m.position,
    "geometry_msgs/msg/TransformStamped": lambda m: m.transform.translation,
}


def is_bag(path: str) -> bool:
    """A folder, a bag's ``metadata.yaml``, or a file that starts as a bag does."""
    return Path(path).is_dir() or Path(path).name == "metadata.yaml" or bool(_suffix(Path(path)))


def add_bag(where: str, request: ColumnRequest, options: ReadOptions, recording: Recording) -> None:
    """Add the wrenches, orientations or both that ``request`` asks for to ``recording``.

    Raises:
        InputError: The bag is damaged, or a topic or a frame is missing or ambiguous.
    """
    bag = _bag_path(Path(where))
    try:
        from rosbags import rosbag1, rosbag2, typesys
    except ImportError:
        problem = "reading a bag needs the Python package rosbags"
        raise InputError(problem, where=where, advice="Run: pip install rosbags") from None
    contents = _Contents(where, request, options)
    # The stock types serve, so that no unrelated topic's definition is ever parsed.
    ros1 = bag.suffix == ".bag" and bag.is_file()
    types = typesys.get_typestore(typesys.Stores.ROS1_NOETIC if ros1 else typesys.Stores.LATEST)
    for kind in set(_TF).difference(types.types):
        types.register(
            typesys.get_types_from_msg("geometry_msgs/TransformStamped[] transforms", kind)
        )
    deserialize = types.deserialize_ros1 if ros1 else types.deserialize_cdr
    try:
        with rosbag1.Reader(bag) if ros1 else rosbag2.Reader(bag) as reader:
            for connection, nanoseconds, data in reader.messages(contents.pick(reader.connections)):
                contents.add(connection, 1e-9 * nanoseconds, deserialize(data, connection.msgtype))
    except InputError:
        raise
    except Exception as error:  # a damaged bag fails in sqlite, struct, zstd and rosbags alike
        raise InputError(
            f"cannot be read as a bag ({str(error).rstrip('.') or type(error).__name__})",
            where=where,
            advice=f"If the recording was cut short, {_repair(bag)}.",
        ) from None
    contents.add_to(recording)


def _repair(bag: Path) -> str:
    suffixes = {file.suffix for file in bag.iterdir()} if bag.is_dir() else {bag.suffix}
    if ".bag" in suffixes:
        return "run `rosbag reindex` on it"
    first = "run `mcap recover` on each .mcap file, then " if ".mcap" in suffixes else "run "
    return first + "`ros2 bag reindex` on its folder"


def _suffix(path: Path) -> str:
    try:
        if not path.is_file():  # reading from a pipe would take its first bytes away
            return ""
        with path.open("rb") as file:
            head = file.read(16)
    except OSError:
        return ""
    return next((suffix for mark, suffix in _MARKS.items() if head.startswith(mark)), "")


def _bag_path(path: Path) -> Path:
    if path.name == "metadata.yaml":
        return path.parent
    if path.is_dir() and not (path / "metadata.yaml").exists():
        files = [file for file in path.iterdir() if file.suffix in (".mcap", ".db3")]
        if not files:
            advice = "Give the file of samples, or a bag's folder with its metadata.yaml."
            raise InputError("is a folder, and no bag", where=str(path), advice=advice)
        if len(files) > 1:
            advice = f"If the recording was cut short, {_repair(path)}."
            raise InputError("is a bag without its metadata.yaml", where=str(path), advice=advice)
        return files[0]
    if (suffix := _suffix(path)) and path.suffix != suffix:
        problem, advice = f"is a bag, but does not end in {suffix}", "Rename it."
        raise InputError(problem, where=str(path), advice=advice)
    return path


class _Contents:
    """Chooses a bag's topics and gathers their messages."""

    def __init__(self, where: str, request: ColumnRequest, options: ReadOptions) -> None:
        self._where, self._request, self._options = where, request, options
        self._wrench_topic = self._orientation_topic = self._frame = ""
        self._wrenches, self._poses = array("d"), array("d")
        self._tree, self._joints = TfTree(where), JointStates(where)

    def pick(self, connections: Sequence[Any]) -> list[Any]:
        """The connections to read."""
        kinds = {c.topic: c.msgtype for c in connections if c.msgcount}
        topics: list[str] = []
        if self._request.wrench:
            wanted = self._options.wrench_topic
            self._wrench_topic = self._topic(kinds, _WRENCHES, wanted, "wrench")
            topics.append(self._wrench_topic)
        if self._request.orientation:
            topics += self._orientation_topics(kinds)
        picked = [c for c in connections if c.topic in topics]
        if sum(c.msgcount for c in picked) > MAX_MESSAGES:
            problem = f"has more than the limit of {MAX_MESSAGES:,} messages on the topics to read"
            raise InputError(problem, where=self._where, advice="Cut it to the poses.")
        return picked

    def add(self, connection: Any, received: float, message: Any) -> None:
        """Take in one message."""
        header = getattr(message, "header", None)
        times = (received, seconds(header) if header else 0.0)
        if connection.topic == self._wrench_topic:
            wrench = message.wrench if header else message
            f, m = wrench.force, wrench.torque
            self._wrenches.extend((*times, f.x, f.y, f.z, m.x, m.y, m.z))
            self._frame = header.frame_id.lstrip("/") if header else ""
        elif connection.msgtype in _TF:
            self._tree.add(message, received, connection.topic.endswith("tf_static"))
        elif connection.msgtype == _JOINT_STATE:
            self._joints.add(message, times)
        elif connection.msgtype == _ARRAY:
            self._poses.extend((*times, *[*message.data[:4], *[np.nan] * 7][:7]))
        else:
            q = _QUATERNIONS[connection.msgtype](message)
            p = (
                _POSITIONS[connection.msgtype](message)
                if connection.msgtype in _POSITIONS
                else None
            )
            self._poses.extend((*times, q.x, q.y, q.z, q.w))
            self._poses.extend((np.nan,) * 3 if p is None else (p.x, p.y, p.z))

    def add_to(self, recording: Recording) -> None:
        """Hand over all that was gathered, on one clock."""
        wrenches = np.frombuffer(self._wrenches).reshape(-1, 8) / [1, 1, *self._options.counts]
        self._check(wrenches)
        sensor = self._options.sensor_frame.lstrip("/") or self._frame
        sensor = sensor or recording.frames.get("sensor_frame", "")
        links: list[tuple[Floats, bool]] = []
        if self._orientation_topic:
            links = [(np.frombuffer(self._poses).reshape(-1, 9), False)]
            check_quaternions(
                links[0][0][:, 2:6], f"{self._where}, topic {self._orientation_topic}"
            )
        elif self._request.orientation and self._options.urdf:
            arm = Arm(self._options.urdf, sensor, self._options.base_frame)
            links = [(self._joints.poses(arm), False)]
            recording.frames |= arm.frames
        elif self._request.orientation:
            base, links = self._tree.chain(sensor, self._options.base_frame.lstrip("/"))
            recording.frames["base_frame"] = base
            recording.notes.append(f"{self._where}: the orientation is that of {sensor} in {base}.")
        if sensor:
            recording.frames["sensor_frame"] = sensor
        moving = [rows for rows, static in links if not static]
        clock = _clock([wrenches, *moving] if len(wrenches) else moving)
        if clock == _RECEIVED:
            recording.notes.append(
                f"{self._where}: the stamps are missing or on different clocks, so the times at "
                "which the bag received the messages are used."
            )
        if len(wrenches):
            recording.wrench = Stream(wrenches[:, 2:], wrenches[:, clock])
        if moving:
            t = max(moving, key=len)[:, clock]
            poses = compose(links, t, clock)
            known = ~np.isnan(poses[:, 0])
            if not known.any():
                problem = f"the links of tf above {sensor!r} are never all known at one time"
                advice = "Give --base-frame, the robot's own base."
                raise InputError(problem, where=self._where, advice=advice)
            recording.orientation = Stream(poses[known, :4], t[known])
            if np.isfinite(poses[known]).all():
                unit = LENGTHS.get(self._options.position_unit, 1.0)  # some drivers break the rule
                recording.position = poses[known, 4:] * (unit if self._orientation_topic else 1.0)

    def _check(self, wrenches: Floats) -> None:
        where = f"{self._where}, topic {self._wrench_topic}"
        if self._request.wrench and not len(wrenches):
            raise InputError("has no messages", where=where, advice="Record it again.")
        if (bad := ~(np.abs(wrenches[:, 2:]) <= LARGEST_VALUE).all(axis=1)).any():
            raise InputError(
                f"the wrench holds NaN, infinity or a value beyond ±{LARGEST_VALUE:g}",
                where=f"{where}, message {bad.argmax() + 1}",
                advice="Cut that part from the bag, or record again.",
            )

    def _orientation_topics(self, kinds: dict[str, str]) -> list[str]:
        wanted = self._options.orientation_topic
        if self._options.urdf:
            topics = [topic for topic, kind in kinds.items() if kind == _JOINT_STATE]
            plain = [topic for topic in topics if topic.lstrip("/") == "joint_states"]
            wanted = wanted or "".join(plain) or (topics[0] if len(topics) == 1 else "")
            return [self._topic(kinds, [_JOINT_STATE], wanted, "orientation")]
        tf = [topic for topic, kind in kinds.items() if kind in _TF]
        spaces = {topic.rpartition("/")[0] for topic in tf}
        if f"/{wanted.lstrip('/')}" in tf:
            spaces = {f"/{wanted.lstrip('/')}".rpartition("/")[0]}
        elif wanted or not tf:
            self._orientation_topic = self._topic(
                kinds, [*_QUATERNIONS, _ARRAY], wanted, "orientation"
            )
            return [self._orientation_topic]
        elif len(spaces) > 1:  # robots in namespaces may use the same frame names
            spaces = {space for space in spaces if self._wrench_topic.startswith(space + "/")}
        if not spaces:
            advice = f"Choose with --orientation-topic: {', '.join(tf)}."
            raise InputError("has several tf trees", where=self._where, advice=advice)
        return [topic for topic in tf if topic.rpartition("/")[0] in spaces]

    def _topic(self, kinds: dict[str, str], types: Collection[str], wanted: str, what: str) -> str:
        offered = [topic for topic, kind in kinds.items() if kind in types]
        matching = [topic for topic in offered if topic.lstrip("/") == wanted.lstrip("/")]
        # Any pose or array might be something else, so an orientation topic is never assumed.
        if matching or (not wanted and len(offered) == 1 and what == "wrench"):
            return (matching or offered)[0]
        problem = f"has several {what} topics" if what == "wrench" else "has no /tf"
        if _JOINT_STATE in types:
            problem = f"has {len(offered) or 'no'} topics of joint states"
        if wanted or (what == "wrench" and not offered):
            problem = f"has no {what} topic {wanted}".strip()
        advice = f"Choose with --{what}-topic: {', '.join(offered)}."
        if not offered:
            advice = f"Its topics are: {', '.join(kinds) or 'none'}."
            advice += " Record /tf and /tf_static, or give --orientation-file." * (what != "wrench")
        if what != "wrench" and _JOINT_STATE in set(kinds.values()).difference(types):
            advice += " With --urdf, its joint states give the orientation."
        raise InputError(problem, where=self._where, advice=advice)


def _clock(topics: Sequence[Floats]) -> int:
    """The messages' own stamps, if all have them and from the same clock."""
    delays = [float(np.median(rows[:, _RECEIVED] - rows[:, _STAMP])) for rows in topics]
    stamped = all((rows[1:, _STAMP] > 0).all() and np.ptp(rows[:, _STAMP]) > 0 for rows in topics)
    return _STAMP if stamped and np.ptp(delays) < 0.5 else _RECEIVED
