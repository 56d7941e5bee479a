"""Which of a table's columns hold the wrench, the orientation and the time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.names import (
    AXIS_ANGLES,
    FANUC,
    JOINTS,
    LETTERS,
    MATRIX,
    ORIENTATIONS,
    OTHER_LETTERS,
    QUATERNION,
    UNITS,
    WRENCH,
    Heading,
    joint_heading,
    words,
)
from ft_payload_estimator.parameters import suggestion

_KNOWN = [*WRENCH, *(n for form in ORIENTATIONS for n in form), "t", "pose", "role"]
_NUMBERED = re.compile(r"(^|_)(q|quat|quaternion|orientation|rotation|pose)_?[0-6]$")


@dataclass(frozen=True)
class ColumnRequest:
    """What is wanted from one table, and what the user said about it.

    Attributes:
        option: The flag that gave ``columns``, for messages.
        wrench_source, orientation_source: Part of the headings to choose, among several.
        joints: The names of the joints, if those are to give the orientation.
        position: Whether the position that goes with the orientation is wanted too.
    """

    wrench: bool = True
    orientation: bool = True
    columns: str = ""
    option: str = "--columns"
    wrench_source: str = ""
    orientation_source: str = ""
    joints: tuple[str, ...] = ()
    position: bool = False

    def heading(self, text: str) -> Heading:
        """What a heading, or a name that the user gave, means."""
        return joint_heading(text, self.joints)

    @property
    def names(self) -> list[Heading]:
        """The user's names for all columns, or none if the header is to be used."""
        if not self.columns.strip() or "=" in self.columns:
            return []
        separator = "[,;]" if re.search("[,;]", self.columns) else r"\s+"
        return [self.heading(name) for name in re.split(separator, self.columns.strip())]


def choose(
    headings: Sequence[Heading], request: ColumnRequest, where: str
) -> dict[str, tuple[int, Heading]]:
    """The index of each column to read by our name for it, and its heading as now understood.

    Raises:
        InputError: A column is missing or ambiguous, or has an unknown unit.
    """
    headings = _from_one(renamed(list(headings), request, where))
    if request.orientation and not request.joints and not has_orientation(headings):
        headings = _lettered(headings)
    chosen = _time(headings)
    if request.wrench:
        wrench = _group(headings, WRENCH, request.wrench_source, request, where)
        if not wrench:
            raise _missing(headings, WRENCH, request, where)
        chosen |= wrench
        for name in ("pose", "role"):
            chosen |= _group(headings, (name,), "", request, where)
    if request.orientation:
        chosen |= (_joints if request.joints else _orientation)(headings, request, where)
    for name, index in chosen.items():
        text, unit = headings[index].text, headings[index].unit
        if unit and name in UNITS and unit not in UNITS[name] and unit not in ("utc", "unix"):
            advice = f"Convert it to SI, or state its unit: {request.option} '{name}[UNIT]={text}'."
            problem = f"the unit {unit!r} of the column {text!r} is unknown"
            raise InputError(problem, where=where, advice=advice)
    return {name: (index, headings[index]) for name, index in chosen.items()}


def has_orientation(headings: Sequence[Heading]) -> bool:
    """Do they name every column of one form of orientation?"""
    return any(map({h.name for h in headings}.issuperset, ORIENTATIONS))


def _lettered(headings: list[Heading]) -> list[Heading]:
    """Take neighbours such as U, V, W or O, A, T for A, B, C, and not for a quaternion or time."""
    firsts = [words(h.text).partition("_")[0] for h in headings]
    for start in range(len(headings)):
        if tuple(firsts[start : start + 3]) in OTHER_LETTERS:
            pairs = zip(headings[start:], LETTERS, strict=False)
            angles = [Heading(h.text, name, unit=h.unit) for h, name in pairs]
            return [*headings[:start], *angles, *headings[start + 3 :]]
    return headings


def renamed(headings: list[Heading], request: ColumnRequest, where: str) -> list[Heading]:
    """Apply NAME=HEADING. A name given that way is taken from no other column."""
    if "=" not in request.columns:
        return headings
    texts = [h.text for h in headings]
    stated: dict[int, Heading] = {}
    for pair in request.columns.split(","):
        name, _, text = (part.strip() for part in pair.partition("="))
        if not (new := request.heading(name)).name and name != "_":
            advice = suggestion(name, _KNOWN)
            raise InputError(f"{name!r} is no column's name", where=request.option, advice=advice)
        found = [i for i, other in enumerate(texts) if other == text]
        found = found or [i for i, other in enumerate(texts) if words(other) == words(text)]
        if len(found) != 1:
            problem = f"{len(found) or 'no'} columns are headed {text!r}"
            raise InputError(problem, where=where, advice=suggestion(text, texts))
        stated[found[0]] = Heading(text, new.name, unit=new.unit or headings[found[0]].unit)
    names = {h.name for h in stated.values()}
    if form := next((form for form in ORIENTATIONS if names.issuperset(form)), None):
        names.update(n for other in ORIENTATIONS if other != form for n in other)
    return [
        stated.get(i, Heading(h.text) if h.name in names else h) for i, h in enumerate(headings)
    ]


def _from_one(headings: list[Heading]) -> list[Heading]:
    """Count a matrix that starts at r00 from r11."""
    if not any(h.name == "r00" for h in headings):
        return headings
    shifted = {f"r{int(name[1:]) - 11:02}": name for name in MATRIX}
    return [
        replace(h, name=shifted.get(h.name, "")) if re.fullmatch(r"r\d\d", h.name) else h
        for h in headings
    ]


def _time(headings: Sequence[Heading]) -> dict[str, int]:
    """The table's own time before any message's stamp."""
    ranked = sorted(enumerate(headings), key=lambda c: (bool(c[1].source), c[1].text != "t"))
    if counter := [index for index, h in ranked if h.name == "sequence"]:
        return {"sequence": counter[0]}
    for index, h in ranked:
        if h.name == "t" and h.unit not in ("degc", "degf", "c", "k"):  # T is also temperature
            return {"t": index}
        if h.name == "sec":
            parts = [i for i, n in ranked if n.name == "nanosec" and n.source == h.source]
            return {"sec": index, "nanosec": parts[0]} if parts else {"sec": index}
    return {}


def _joints(headings: Sequence[Heading], request: ColumnRequest, where: str) -> dict[str, int]:
    """The joints as j1, j2 and so on, from headings with their names, or numbered from 0 or 1."""
    count, present = len(request.joints), {h.name for h in headings}
    first = int("j0" not in present)
    names = JOINTS[first : first + count]
    found = _group(headings, names, request.orientation_source, request, where)
    if not found or (JOINTS[first + count] in present and not request.columns):
        raise InputError(
            f"the URDF has {count} joints up to the sensor ({', '.join(request.joints)}), but "
            f"not one column for each is among {_listed([h.text for h in headings])}",
            where=where,
            advice=f"Name them with {request.option} '{request.joints[0]}=HEADING,...'.",
        )
    return {f"j{number}": found[name] for number, name in enumerate(names, 1)}


def _orientation(headings: Sequence[Heading], request: ColumnRequest, where: str) -> dict[str, int]:
    present, bare = {h.name for h in headings}, _group(headings, tuple("xyzw"), "", request, where)
    if "qw" not in present:  # then rot_x, rot_y and rot_z are angles
        angles = dict(zip(QUATERNION, AXIS_ANGLES, strict=False))
        headings = [
            replace(h, name=angles.get(h.name, h.name)) if "rot" in h.text.lower() else h
            for h in headings
        ]
    for form in ORIENTATIONS:
        if found := _group(headings, form, request.orientation_source, request, where):
            return found
        if form == FANUC and bare:
            return {f"q{axis}": index for axis, index in bare.items()}
    if len(present.intersection(JOINTS)) > 4 or sum("joint" in h.text for h in headings) > 2:
        advice = "To use them, give the robot with --urdf and its link with --sensor-frame."
        raise InputError("has joint positions, but no orientation", where=where, advice=advice)
    if len(texts := [h.text for h in headings if _NUMBERED.search(words(h.text))]) >= 4:
        advice = f"Name them qw,qx,qy,qz or qx,qy,qz,qw, with {request.option} NAME=HEADING,..."
        if any(text.endswith("5") for text in texts):
            advice += " Three angles, or a rotation vector, are rx,ry,rz."
        problem = f"the columns {_listed(texts)} do not say which is w"
        raise InputError(problem, where=where, advice=advice)
    nearest = max(ORIENTATIONS[:5], key=lambda form: len(present.intersection(form)))
    if present.intersection(nearest):
        raise _missing(headings, nearest, request, where)
    advice = f"Name its columns with {request.option}"
    raise InputError(
        f"there is no orientation ({','.join(QUATERNION)}, r11 to r33, roll,pitch,yaw or gx,gy,gz)"
        f" among the columns {_listed([h.text for h in headings])}",
        where=where,
        advice=advice + (", or its file with --orientation-file." if request.wrench else "."),
    )


def _group(
    headings: Sequence[Heading],
    names: Sequence[str],
    source: str,
    request: ColumnRequest,
    where: str,
) -> dict[str, int]:
    """One column for each of ``names``, or none at all if one is missing."""
    offered = [(i, h) for i, h in enumerate(headings) if h.name in names]
    if source and any(h.source for _, h in offered):
        offered = _of_source(offered, words(source))
    sources = sorted({h.source for _, h in offered})
    whole = [s for s in sources if {h.name for _, h in offered if h.source == s} == set(names)]
    whole = [s for s in whole if not s.startswith("target")] or whole  # beside the actual values
    if whole and (len(whole) == 1 or whole[0] == ""):
        offered = [(i, h) for i, h in offered if h.source == whole[0]]
    if {h.name for _, h in offered} != set(names):
        return {}
    for name in names:
        if len(twins := [h.text for _, h in offered if h.name == name]) > 1:
            advice = f"Choose with {request.option} '{name}={twins[0]},...'"
            if len(whole) > 1:
                flag = "--wrench-topic" if name in WRENCH else "--orientation-topic"
                advice = f"Choose with {flag}: {' or '.join(whole)}"
            problem = f"the columns {_listed(twins)} could each be {name}"
            raise InputError(problem, where=where, advice=advice + ".")
    return {h.name: i for i, h in offered}


def _of_source(offered: list[tuple[int, Heading]], wanted: str) -> list[tuple[int, Heading]]:
    """The columns of a topic. Another topic's name may start with its name."""
    for pattern in (
        f"{wanted}(_wrench|_pose|_transform)?",
        f"(.*_)?{wanted}",
        f"(.*_)?{wanted}_.*",
    ):
        if found := [(i, h) for i, h in offered if re.fullmatch(pattern, h.source)]:
            return found
    return []


def _missing(
    headings: Sequence[Heading], names: Sequence[str], request: ColumnRequest, where: str
) -> InputError:
    absent = [name for name in names if all(h.name != name for h in headings)]
    source = request.wrench_source if names == WRENCH else request.orientation_source
    what = ", ".join(absent) or f"{names[0]} from {source!r}"
    return InputError(
        f"there is no column for {what} among {_listed([h.text for h in headings])}",
        where=where,
        advice=f"Add what is missing, or name the columns with {request.option}.",
    )


def _listed(texts: Sequence[str]) -> str:
    return ", ".join(repr(text[:80]) for text in texts[:24]) + (", ..." if texts[24:] else "")
