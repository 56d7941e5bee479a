"""The sensor's position among a table's columns, in metres. Only motion uses it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.io.samples.names import LENGTHS, ORIENTATIONS, POSITION, Heading, words

_PLACE = "p|pos|position|trans|translation|tcp|pose|ee|eef|tool|flange|cart"
_HEADING = re.compile(
    rf"(?:(?:(?P<source>.*)_)?(?:{_PLACE})_?)?(?P<axis>[xyz])(?:_pos|_position)?"
    r"(?:_(?:in_)?(?P<unit>[a-z]+))?"
)
_ENTRY = re.compile(
    r"(?P<source>(?:.*_)?(?:tcp_pose|position|pos|translation|xyz))_(?P<axis>[012])"
)
# An arm reaches a few metres, or a few hundred millimetres. What lies between may be cm or inches.
_MOST_METRES, _FEWEST_MILLIMETRES = 8.0, 150.0


def position_columns(
    headings: Sequence[Heading], chosen: Mapping[str, tuple[int, Heading]]
) -> dict[str, tuple[int, Heading]]:
    """The columns of x, y and z, other than those already ``chosen``, if there are all three.

    Among several, those of the orientation's source are meant.

    Raises:
        InputError: That leaves more than one.
    """
    taken, has_wrench = {index for index, _ in chosen.values()}, "fx" in chosen
    source = next((chosen[form[0]][1].source for form in ORIENTATIONS if form[0] in chosen), "")
    found = [
        (index, meaning)
        for index, heading in enumerate(headings)
        if index not in taken and (meaning := _meaning(heading, has_wrench))
    ]
    stated = [c for c in found if headings[c[0]].name in POSITION and not c[1].source]
    own = [c for c in found if c[1].source == source]
    actual = [c for c in found if not c[1].source.startswith("target")]
    for columns in (stated, own, actual):
        if sorted(heading.name for _, heading in columns) == list(POSITION):
            return {heading.name: (index, heading) for index, heading in columns}
    if {heading.name for _, heading in actual} != set(POSITION):
        return {}
    raise InputError(
        f"the columns {', '.join(repr(h.text) for _, h in actual[:12])} could each be the position",
        advice="Choose with --columns 'x=HEADING,y=HEADING,z=HEADING'.",
    )


def _meaning(heading: Heading, has_wrench: bool) -> Heading | None:
    if heading.name in POSITION or (not has_wrench and heading.name in ("tx", "ty", "tz")):
        return Heading(heading.text, heading.name[-1], heading.source, heading.unit)
    text = words(re.sub("(?<=[a-z])(?=[A-Z])", "_", heading.text))
    if heading.name:
        return None
    if entry := _ENTRY.fullmatch(text):
        return Heading(heading.text, POSITION[int(entry["axis"])], entry["source"])
    match = _HEADING.fullmatch(text)
    if not match or not (heading.unit or match["unit"] in (None, *LENGTHS)):
        return None
    return Heading(
        heading.text, match["axis"], match["source"] or "", heading.unit or match["unit"] or ""
    )


def in_metres(values: Floats, units: Sequence[str], stated: str, notes: list[str]) -> Floats:
    """(n, k) ``values`` by their headings' ``units``, else the ``stated`` one, else their size.

    Raises:
        InputError: A unit is unknown, or the size does not tell it.
    """
    unit = next(filter(None, units), stated)
    if unit == "auto":
        reach = float(np.abs(values).max())
        unit = "m" if reach <= _MOST_METRES else "mm"
        if _MOST_METRES < reach < _FEWEST_MILLIMETRES:
            problem = f"the positions reach {reach:.3g}, which may be in m, cm, mm or inches"
            raise InputError(problem, advice="State their unit with --position-unit.")
        if unit == "mm":
            notes.append(
                f"the positions reach {reach:.4g}, so they are taken as mm. "
                "--position-unit states it."
            )
    for name in (given := [each or unit for each in units]):
        if name not in LENGTHS:
            advice = "Convert them to metres, or state it: --columns 'x[mm]=HEADING,...'."
            raise InputError(f"the unit {name!r} of the positions is unknown", advice=advice)
    return np.asarray(values * [LENGTHS[name] for name in given])
