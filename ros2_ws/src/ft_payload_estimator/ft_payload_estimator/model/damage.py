"""Signs that a calibration file, though each value in it is valid, is not what was meant."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model.conventions import Conventions
from ft_payload_estimator.model.dynamics import is_possible_inertia, tensor
from ft_payload_estimator.model.records import Corrections, Precompensated, Values
from ft_payload_estimator.version import FORMAT

_FARTHEST_COM_M = 2.0
_LONGEST_DELAY_S = 0.5
# The keys of a written file in their order. All but the optional ones are always there.
_OF_MOTION = (*Values.OPTIONAL, "partial_inertia_kgm2", "sensor_origin_m")
KEYS = (
    *("format", *Values.SHAPES, *_OF_MOTION),
    *("diagnostics", "ci95", "conventions", "corrections", "findings"),
    *("held_out", "provenance", "precompensated", "push_test", "bias_valid"),
)
_OPTIONAL = ("ci95", "corrections", "precompensated", "push_test", *_OF_MOTION)
_SECTIONS = {
    "conventions": Conventions.declarations().keys(),
    "corrections": Corrections.SHAPES.keys(),
    "precompensated": Precompensated.SHAPES.keys(),
}
_ALIKE = 0.8


def check_whole(document: Mapping[Any, Any]) -> None:
    """Refuse the content of a file that a program wrote and that was cut short.

    It has our keys in our order and stops before the last. A hand-written file may do so too, but
    has no ``format``, or not the many digits and the diagnostics of a fit.
    """
    always = [key for key in KEYS if key not in _OPTIONAL]
    present = [key for key in document if key not in _OPTIONAL]
    if present != always[: len(present)] or not _is_written(document):
        return
    missing = always[len(present) :]
    # Release 0.1.0 ended a file that has no corrections with an empty section of them.
    if not missing and "corrections" not in document and _model(document) != "auto":
        missing = ["corrections"]
    if missing:
        raise InputError(
            f"is damaged: it ends at {list(document)[-1]}, without {', '.join(missing)}",
            advice="Restore it, or fit again. If you shortened it on purpose, delete its first "
            "line, 'format: 1'.",
        )


def _is_written(document: Mapping[Any, Any]) -> bool:
    if document.get("format") != FORMAT:
        return False
    values = [document.get(key) for key in Values.SHAPES]
    numbers = [x for value in values for x in (value if isinstance(value, list) else [value])]
    many_digits = sum(isinstance(x, float) and float(f"{x:.12g}") != x for x in numbers) >= 3
    saved_again = document.get("diagnostics") == {}
    return None in values or many_digits or saved_again or bool(_model(document))


def _model(document: Mapping[Any, Any]) -> object:
    diagnostics = document.get("diagnostics")
    return diagnostics.get("model") if isinstance(diagnostics, Mapping) else None


def check_own_keys(document: Mapping[Any, Any]) -> None:
    """Refuse a key that is not ours but was meant as one. Any other is the user's own."""
    # Files have long had keys of their users' own that look like those of motion.
    absent = [key for key in KEYS if key not in document and key not in _OF_MOTION]
    for key, value in document.items():
        if key not in KEYS and (meant := _meant(str(key), value, absent)):
            raise InputError(
                "unknown key",
                where=str(key),
                advice=f"Did you mean {meant!r}? If it is a key of your own, rename it.",
            )


def _meant(key: str, value: object, absent: list[str]) -> str | None:
    """Our key in another case, an absent one that is spelt alike, or one with this content."""
    ours = {name.lower(): name for name in KEYS}
    word = key.strip().lower().replace("-", "_").replace(" ", "_")
    if word in ours:
        return ours[word]
    for name in get_close_matches(word, [name.lower() for name in absent], cutoff=_ALIKE):
        # A line of text under a key such as "connections" is a note, not a section.
        if not isinstance(value, str) or ours[name] in (*Values.SHAPES, "bias_valid"):
            return ours[name]
    if isinstance(value, Mapping) and value:
        for name, inner in _SECTIONS.items():
            whole = name == "conventions" or value.keys() == inner
            if name in absent and whole and value.keys() <= inner:
                return name
    return None


def check_loose_conventions(extra: Mapping[Any, Any], conventions: Conventions) -> None:
    """Refuse a convention that has lost its indentation, and would have made a difference."""
    for key, value in conventions.as_mapping().items():
        if extra.get(key, value) != value:
            raise InputError("has no effect here", where=key, advice="Indent it under conventions.")


def check_inertia(entries: Any, mass_kg: float) -> None:
    """Refuse a tensor that no body has, or none of this mass that a wrist sensor can carry."""
    if not is_possible_inertia(tensor(entries)):
        problem = "is the inertia of no body: no moment may exceed the sum of the other two"
        advice = "The order is ixx, iyy, izz, ixy, ixz, iyz."
        raise InputError(problem, where="inertia_com_kgm2", advice=advice)
    if sum(entries[:3]) / 2 > max(mass_kg, 0.1) * _FARTHEST_COM_M**2:
        problem = f"is too large for a tool of {mass_kg:.3g} kg"
        raise InputError(problem, where="inertia_com_kgm2", advice="Give it in kg·m².")


def check_delay(delay_s: float) -> None:
    """Refuse a delay that no driver has."""
    if abs(delay_s) > _LONGEST_DELAY_S:
        problem = f"is {delay_s:g} s, which no wrench's delay is"
        raise InputError(problem, where="wrench_delay_s", advice="Give it in seconds.")


def check_centre(key: str, com_m: Any, share: float) -> None:
    """Refuse a centre that no wrist sensor can carry. Its mass is this ``share`` of the tool's."""
    if (distance := float(np.linalg.norm(com_m))) * share > _FARTHEST_COM_M:
        raise InputError(
            f"is {distance:.3g} m from the sensor, which no tool's centre of mass is",
            where=key,
            advice="Is it in millimetres? Give it in metres.",
        )
