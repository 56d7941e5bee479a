"""The named states of an SRDF, which a pose set can refer to."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from ft_payload_estimator.errors import InputError


@dataclass(frozen=True)
class NamedState:
    """A ``group_state``: joints by name, in rad or m. Groups may each have one of the same name."""

    name: str
    joints: tuple[tuple[str, float], ...]


def named_states(srdf: Element, where: str) -> tuple[NamedState, ...]:
    """The states in the ``<robot>`` element of an SRDF. Raises InputError."""
    states = []
    for state in srdf.findall("group_state"):
        name = state.get("name", "")
        try:
            joints = tuple(
                (joint.get("name", ""), float(joint.get("value", "").split()[0]))
                for joint in state.findall("joint")
            )
        except (ValueError, IndexError):
            problem = f"the group_state {name!r} has a joint without a number"
            raise InputError(problem, where=where) from None
        states.append(NamedState(name, joints))
    return tuple(states)
