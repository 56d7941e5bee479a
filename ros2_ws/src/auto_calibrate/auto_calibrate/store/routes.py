"""A route's file: the paths that an unattended run replays, or that lead back to the start."""

import json
from pathlib import Path

from auto_calibrate.routine import Route
from auto_calibrate.store.documents import checked
from ft_payload_estimator import InputError
from ft_payload_estimator.io import MEGABYTE, read_text, write_atomic
from ft_payload_estimator.version import FORMAT

MAX_BYTES = 64 * MEGABYTE


def write_route(path: Path, route: Route) -> None:
    """Replace ``path`` atomically."""
    write_atomic(path, json.dumps({"format": FORMAT, **route.to_mapping()}, separators=(",", ":")))


def read_route(path: Path) -> Route:
    """The route in ``path``. Raises InputError."""
    if not path.exists():
        raise InputError("it is missing", where=str(path))
    text = read_text(path, MAX_BYTES)
    try:
        values = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("it is cut, or not JSON", where=str(path)) from None
    return Route.from_mapping(checked(values, path), str(path))
