"""What a column's heading means: which quantity, in which unit, from which source."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

WRENCH = ("fx", "fy", "fz", "tx", "ty", "tz")
QUATERNION = ("qx", "qy", "qz", "qw")
MATRIX = tuple(f"r{i}{j}" for i in "123" for j in "123")
ANGLES = ("roll", "pitch", "yaw")
ROTATION_VECTOR = ("rotvec_x", "rotvec_y", "rotvec_z")
POSITION = ("x", "y", "z")
GRAVITY = ("gx", "gy", "gz")
FANUC = ("w", "p", "r")
AXIS_ANGLES, LETTERS = ("rx", "ry", "rz"), ("a", "b", "c")
# In order of preference, for a file that has several.
ORIENTATIONS = (QUATERNION, MATRIX, ROTATION_VECTOR, ANGLES, GRAVITY, FANUC, AXIS_ANGLES, LETTERS)
# The convention of each form of three angles. Makers differ in what the last two mean.
CONVENTIONS: dict[tuple[str, ...], str] = {ROTATION_VECTOR: "rotation-vector"}
CONVENTIONS |= {ANGLES: "fixed-xyz", FANUC: "fixed-xyz", AXIS_ANGLES: "auto", LETTERS: "auto"}
# Other letters for A, B, C: Epson's, Kawasaki's, and the textbooks'.
OTHER_LETTERS = (("u", "v", "w"), ("o", "a", "t"), ("phi", "theta", "psi"))
JOINTS = tuple(f"j{number}" for number in range(32))
COUNTS = ("counts", "count", "cts")

_POUND, _INCH = 4.4482216152605, 0.0254
_FORCES = {"n": 1.0, "kn": 1e3, "mn": 1e-3, "dan": 10.0, "kgf": 9.80665, "gf": 9.80665e-3}
_FORCES |= {"lbf": _POUND, "lb": _POUND, "lbs": _POUND, "ozf": _POUND / 16}
_FORCES |= {"newton": 1.0, "newtons": 1.0, "klbf": 1e3 * _POUND}
LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 1e-3, "in": _INCH, "ft": 12 * _INCH}
LENGTHS |= {"meter": 1.0, "meters": 1.0, "metre": 1.0, "metres": 1.0}
_TORQUES = {f + arm: a * b for f, a in _FORCES.items() for arm, b in LENGTHS.items()}
_TORQUES |= {arm + f: LENGTHS[arm] * _POUND for arm in ("in", "ft") for f in ("lb", "lbs", "lbf")}
_ANGLES = dict.fromkeys(("deg", "degs", "degree", "degrees"), math.pi / 180)
_ANGLES |= dict.fromkeys(("rad", "rads", "radian", "radians"), 1.0)
TIMES = dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
TIMES |= {"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "min": 60.0}
TIMES |= {"us": 1e-6, "usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6}
TIMES |= {"ns": 1e-9, "nanoseconds": 1e-9, "days": 86400.0}
UNITS: dict[str, dict[str, float]] = {
    **dict.fromkeys(WRENCH[:3], _FORCES | dict.fromkeys(COUNTS, 1.0)),
    **dict.fromkeys(WRENCH[3:], _TORQUES | dict.fromkeys(COUNTS, 1.0)),
    **{name: _ANGLES for form in CONVENTIONS for name in form},
    **dict.fromkeys(JOINTS, _ANGLES | LENGTHS),
    "t": TIMES,
}

_AXIS = "_?(?P<axis>[xyz])"
_PATTERNS = [
    (re.compile(rf"(?:(?P<source>.*)_)?(?:{pattern})(?:_(?P<rest>.*))?"), name)
    for pattern, name in (
        (f"(?:f|forces?){_AXIS}", "f{axis}"),
        (f"(?:t|m|torques?|moments?|tau|τ|trq){_AXIS}", "t{axis}"),
        (f"{_AXIS}_force", "f{axis}"),
        (f"{_AXIS}_(?:torque|moment)", "t{axis}"),
        ("(?:q|quat|quaternion|orientation|ori|rotation|rot)_?(?P<axis>[xyzw])", "q{axis}"),
        (f"(?:rotvec|rotation_vector){_AXIS}", "rotvec_{axis}"),
        (f"(?:g|grav|gravity){_AXIS}", "g{axis}"),
        ("(?:r|m|t|rot|rotation|matrix|pose|transform)_?(?P<axis>[0-3]_?[0-3])", "r{axis}"),
        ("(?P<axis>roll|pitch|yaw)", "{axis}"),
        (f"(?:r|e|euler|angle|theta){_AXIS}", "r{axis}"),
        (
            "(?:q|j|a|axis|theta|joints?(?:_(?:angle|pos|position)s?)?)_?(?P<axis>[12]?[0-9])"
            "(?:_(?:angle|pos|position))?",
            "j{axis}",
        ),
        ("(?P<axis>[abcwpr])", "{axis}"),
    )
]
_TIME = re.compile(
    r"(?:(?P<source>.*)_(?=stamp|timestamp)|(?:ros|unix|epoch|elapsed|sim|rel|date|host|bag)_?)?"
    r"(?:t|time|stamp|timestamp|elapsed)(?:_(?P<rest>.*))?"
)
_STAMP = re.compile(r"(?:(?P<source>.*)_)?(?:stamp_)(?P<part>sec|nsec|nanosec)s?")
_WORDS = {"sec": "sec", "secs": "sec", "seconds": "sec", "role": "role", "pose": "pose"}
_WORDS |= dict.fromkeys(("nanosec", "nsec", "nsecs"), "nanosec")
_WORDS |= {f"pose_{word}": "pose" for word in ("id", "index", "idx", "no", "nr", "number", "name")}
_WORDS |= {axis: axis for axis in "xyzw"}
_WORDS |= {"rdt_sequence": "sequence", "alpha": "a", "beta": "b", "gamma": "c"}
# Arrays, whose entries are headed such as force_0.
_ARRAYS: dict[str, tuple[str, ...]] = dict.fromkeys(("force", "wrench", "ft"), WRENCH)
_ARRAYS |= dict.fromkeys(("torque", "moment"), WRENCH[3:])
_ARRAYS |= {"xyzw": QUATERNION, "wxyz": ("qw", *QUATERNION[:3]), "gravity": GRAVITY}
_ARRAYS |= {"rpy": ANGLES, "rotvec": ROTATION_VECTOR, "euler": LETTERS, "abc": LETTERS}
_ARRAYS |= {"actual_tcp_pose": ("", "", "", *ROTATION_VECTOR)}  # UR's RTDE
_ARRAYS |= {"o_t_ee": (*MATRIX[::3], "", *MATRIX[1::3], "", *MATRIX[2::3])}  # Franka's, by columns
_ARRAY = re.compile(rf"(?P<source>(?:.*_)?(?P<array>{'|'.join(_ARRAYS)}))_(?P<index>1?[0-9])")
_OF_A_POSE = re.compile(r"(.*_)?(tcp|pos|pose|position|cart|robot|act|actual|rist)")  # RIst: KUKA
_QUALIFIERS = {"raw", "mean", "avg", "average", "sensor", "measured", "meas"}
_BRACKETS = re.compile(r"[\[({]([^\])}]*)[\])}]\s*$")


@dataclass(frozen=True)
class Heading:
    """A column's heading, understood.

    Attributes:
        name: Our name for the quantity, or empty if we know none.
        source: What else the heading says, such as a topic. Columns of one source belong together.
        unit: As in `UNITS` if it is known, and empty if none is given.
    """

    text: str
    name: str = ""
    source: str = ""
    unit: str = ""


def words(text: str) -> str:
    """``text`` as lower-case words joined by underscores."""
    text = unicodedata.normalize("NFKC", text).replace("μ", "u").replace("°", "deg")
    return "_".join(re.findall(r"[^\W_]+", text.lower()))


def unit_of(text: str) -> str:
    """A unit as `UNITS` spells it."""
    return words(text).replace("_", "")


@lru_cache(maxsize=4096)
def heading(text: str) -> Heading:
    """Understand a heading such as ``Fx [N]``, ``Mx_Nmm`` or ``/ft/wrench/force/x``."""
    text = text.strip()
    if len(text) > 300:
        return Heading(text[:300])
    bracket = _BRACKETS.search(text)
    unit = unit_of(bracket[1]) if bracket and not bracket[1].isdigit() else ""
    body = text[: bracket.start()] if bracket and not bracket[1].isdigit() else text
    if unit in ("x", "y", "z", "w"):  # force[x]
        body, unit = text, ""
    for spelling in (words(body), words(re.sub("(?<=[a-z])(?=[A-Z])", "_", body))):
        if found := _meaning(spelling):
            return Heading(text, found[0], found[1], unit or found[2])
    last = words(body).rpartition("_")[2]
    is_unit = len(body) > 1 and any(last in units for units in UNITS.values())  # S names an axis
    return Heading(text, unit=unit or (last if is_unit else ""))


def _meaning(spelling: str) -> tuple[str, str, str] | None:
    if spelling in _WORDS:
        return _WORDS[spelling], "", ""
    if match := _STAMP.fullmatch(spelling):
        return ("sec" if match["part"] == "sec" else "nanosec"), match["source"] or "", ""
    if match := _ARRAY.fullmatch(spelling):
        name = dict(enumerate(_ARRAYS[match["array"]])).get(int(match["index"]), "")
        return name, re.sub("torque|moment", "force", match["source"]), ""
    for pattern, template in (*_PATTERNS, (_TIME, "t")):
        if match := pattern.fullmatch(spelling):
            name = template.format(axis=match.groupdict().get("axis", "").replace("_", ""))
            rest = (match["rest"] or "").removeprefix("in_").split("_")
            unit = "".join(word for word in rest if word not in _QUALIFIERS)
            if name in FANUC + LETTERS and not _OF_A_POSE.fullmatch(match["source"] or "pose"):
                continue  # sensor_a is no angle
            if not unit or unit in UNITS.get(name, ("ms2", "mps2")):
                source = [match["source"] or "", *(word for word in rest if word in _QUALIFIERS)]
                return name, "_".join(source).strip("_"), unit
    return None


def joint_heading(text: str, joints: Sequence[str]) -> Heading:
    """As `heading`, but a name among ``joints`` stands for that joint's number, from 1."""
    for name in sorted(joints, key=len, reverse=True):
        before, found, after = f"_{words(text)}_".partition(f"_{words(name)}_")
        if found and (known := heading(f"{before} j{joints.index(name) + 1} {after}")).name:
            return replace(known, text=text.strip())
    return heading(text)
