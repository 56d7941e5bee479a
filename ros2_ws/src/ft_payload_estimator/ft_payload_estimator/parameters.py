"""Parameters declared once, with their limits. Files, nodes and the manual all read this."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Self, TypeVar

import numpy as np

from ft_payload_estimator.errors import InputError, within

T = TypeVar("T")


@dataclass(frozen=True)
class Declaration:
    """One parameter. Its type is that of ``default``: bool, int, float, str or tuple of floats."""

    default: Any
    doc: str
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    length: int | None = None

    def checked(self, name: str, value: object) -> object:
        """Return ``value`` in the parameter's type, or raise InputError."""
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise InputError(f"must be true or false, not {value!r}", where=name)
            return value
        if isinstance(self.default, str):
            return self._text(name, value)
        if isinstance(self.default, tuple):
            return self._numbers(name, value)
        return self._number(name, value)

    def from_ros(self, value: object) -> object:
        """What the user typed, given ROS's ``value``: its parser takes a bare ``y`` for true."""
        return "y" if value is True and "y" in self.choices else value

    def _text(self, name: str, value: object) -> str:
        spellings = {choice.lower(): choice for choice in self.choices}
        if not isinstance(value, str) or (spellings and value.lower() not in spellings):
            wanted = "one of " + ", ".join(filter(None, self.choices)) if self.choices else "text"
            raise InputError(f"must be {wanted}, not {value!r}", where=name)
        return spellings.get(value.lower(), value)

    def _numbers(self, name: str, value: Any) -> tuple[float, ...]:
        if isinstance(value, str | Mapping) or not hasattr(value, "__len__"):
            raise InputError(f"must be a list of numbers, not {value!r}", where=name)
        if self.length is not None and len(value) not in (self.length, len(self.default)):
            raise InputError(f"must have {self.length} numbers, not {len(value)}", where=name)
        return tuple(self._number(name, item) for item in value)

    def _number(self, name: str, value: object) -> float:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
            raise InputError(f"must be a finite number, not {value!r}", where=name)
        if not self.low <= value <= self.high:
            raise InputError(f"must be from {self.low:g} to {self.high:g}, not {value}", where=name)
        if not isinstance(self.default, int):
            return float(value)
        if value != int(value):
            raise InputError(f"must be a whole number, not {value}", where=name)
        return int(value)


def parameter(default: T, doc: str, **limits: Any) -> T:
    """Declare a field of a `Parameters` dataclass. ``limits`` are those of `Declaration`."""
    declaration = Declaration(default, doc, **limits)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Parameters:
    """Base of frozen dataclasses whose fields come from `parameter`. Instances are always valid."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        """Every parameter by name."""
        return {f.name: f.metadata["declaration"] for f in fields(cls) if f.metadata}

    @classmethod
    def from_mapping(cls, values: Mapping[str, Any], where: str = "") -> Self:
        """Build from a user's mapping, found at ``where``. An unknown key is an InputError."""
        known = list(cls.declarations())
        with within(where):
            for key in values:
                if key not in known:
                    raise InputError(f"unknown key {key!r}", advice=suggestion(str(key), known))
            return cls(**values)

    def as_mapping(self) -> dict[str, Any]:
        """The plain values that `from_mapping` takes."""
        values = {name: getattr(self, name) for name in self.declarations()}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}


def suggestion(word: str, known: list[str]) -> str:
    """Advice for someone who wrote ``word`` where one of ``known`` belongs."""
    close = get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
