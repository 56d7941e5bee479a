"""The calibration file."""

from ft_payload_estimator.errors import InputError, within
from ft_payload_estimator.io.atomic import write_atomic
from ft_payload_estimator.io.text import PathLike, read_text
from ft_payload_estimator.io.yaml_io import MAX_BYTES, dump_yaml, located, parse_yaml
from ft_payload_estimator.model import Calibration, check_whole
from ft_payload_estimator.robot import require_accepted


def load_calibration(path: PathLike) -> Calibration:
    """Read a calibration file.

    Raises:
        InputError: It is unreadable, is no calibration, or comes from a newer release.
    """
    return calibration_from_yaml(read_text(path, MAX_BYTES), str(path))


def load_usable_calibration(path: PathLike) -> Calibration:
    """As `load_calibration`, but a calibration that was rejected is an InputError too."""
    calibration = load_calibration(path)
    require_accepted(calibration, str(path))
    return calibration


def save_calibration(calibration: Calibration, path: PathLike) -> None:
    """Replace ``path`` with ``calibration``, atomically."""
    write_atomic(path, calibration_to_yaml(calibration))


def calibration_to_yaml(calibration: Calibration) -> str:
    """The text of a calibration file."""
    return dump_yaml(calibration.to_mapping())


def calibration_from_yaml(text: str, where: str) -> Calibration:
    """As `load_calibration`, for text that came from ``where``."""
    try:
        if (mapping := parse_yaml(text, where)) is None:
            raise InputError("is empty", where=where)
    except InputError as error:
        error.advice = f"{error.advice} If it is damaged, restore it or fit again.".lstrip()
        raise
    if not isinstance(mapping, dict):
        problem = "is no calibration: it has no key mass_kg"
        raise InputError(problem, where=where, advice="Give the YAML file that a fit wrote.")
    try:
        with within(where):
            check_whole(mapping)
        return Calibration.from_mapping(mapping, where)
    except InputError as error:
        if key := error.where.removeprefix(where).removeprefix(": "):
            outer, _, inner = key.partition(".")
            outer_place = located(where, mapping, outer)
            inner_place = located(where, mapping.get(outer), inner)
            error.where = f"{outer_place if inner_place == where else inner_place}: {key}"
        error.advice = error.advice or "Correct it, or fit again."
        raise
