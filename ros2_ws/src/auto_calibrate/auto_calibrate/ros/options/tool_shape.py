"""A simple collision shape for a tool that the robot's description lacks. Imports no ROS."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError

WAIVED = "none"
_SIZES = {"box": 3, "cylinder": 2, "sphere": 1}
_LARGEST_M = 3.0
EXAMPLES = "'box X Y Z', 'cylinder RADIUS LENGTH' or 'sphere RADIUS' in metres"


@dataclass(frozen=True)
class ToolShape:
    """A primitive in the axes of the sensor's link.

    Attributes:
        size: A box's sides, a cylinder's radius and length (along z), or a sphere's radius.
        at: Its centre. Without one it stands on the link's origin.
    """

    kind: str
    size: tuple[float, ...]
    at: tuple[float, ...] | None = None

    def centre(self, outward: float) -> tuple[float, ...]:
        """Its centre, on a link whose z axis points away from the arm (1) or into it (-1)."""
        return self.at or (0.0, 0.0, outward * self.size[-1] / (1 if self.kind == "sphere" else 2))


def parse_tool_shape(text: str) -> ToolShape | None:
    """The shape that the ``tool_shape`` parameter gives, or None if it is empty or the waiver.

    Raises:
        InputError: It is malformed, or its numbers cannot be metres.
    """
    if text in ("", WAIVED):
        return None
    body, placed, position = text.replace(",", " ").partition(" at ")
    try:
        kind, *words = body.split()
        size, at = tuple(map(float, words)), tuple(map(float, position.split()))
    except ValueError:
        kind, size, at = "", (), ()
    if _SIZES.get(kind) != len(size) or len(at) != (3 if placed else 0):
        advice = f"Write {EXAMPLES}, perhaps followed by 'at X Y Z'; or '{WAIVED}'."
        raise InputError(f"{text!r} is no shape", where="tool_shape", advice=advice)
    if not all(0 < n <= _LARGEST_M for n in size) or not all(abs(n) <= _LARGEST_M for n in at):
        advice = f"Give metres: sizes above 0, and nothing beyond {_LARGEST_M:g}."
        raise InputError(f"{text!r} is no tool's size", where="tool_shape", advice=advice)
    return ToolShape(kind, size, at or None)
