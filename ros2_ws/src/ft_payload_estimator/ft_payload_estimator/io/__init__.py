"""Reading and writing: calibrations, tables, bags, YAML and atomic writes."""

from ft_payload_estimator.io.atomic import check_outputs, sync_folder, write_atomic
from ft_payload_estimator.io.calibration import (
    calibration_from_yaml,
    calibration_to_yaml,
    load_calibration,
    load_usable_calibration,
    save_calibration,
)
from ft_payload_estimator.io.text import MEGABYTE, PathLike, read_text
from ft_payload_estimator.io.yaml_io import (
    MAX_BYTES,
    dump_yaml,
    located,
    parse_yaml,
    read_yaml,
)

__all__ = [
    "MAX_BYTES",
    "MEGABYTE",
    "PathLike",
    "calibration_from_yaml",
    "calibration_to_yaml",
    "check_outputs",
    "dump_yaml",
    "load_calibration",
    "load_usable_calibration",
    "located",
    "parse_yaml",
    "read_text",
    "read_yaml",
    "save_calibration",
    "sync_folder",
    "write_atomic",
]
