"""Spares the fault campaign the pure computations that its runs repeat."""

import pickle
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from unittest.mock import patch

from auto_calibrate.planner import TourOptions, tolerances
from auto_calibrate.planner.sweep.design import design_sweep
from ft_payload_estimator.io import parse_yaml

_YAML_READERS = (
    "ft_payload_estimator.io.yaml_io",
    "ft_payload_estimator.io.calibration",
    "auto_calibrate.store.history",
)
_EXPECTED = {k: v for k, v in vars(TourOptions()).items() if k.startswith("expected_")}
_forecast = tolerances.forecast
_sweeps, _forecasts = {}, {}


@contextmanager
def remembering():
    """Every cell must be the demo arm without obstacles. A run still checks its sweep's path."""
    with ExitStack() as stack:
        stack.enter_context(patch("auto_calibrate.planner.sweep.tour.design_sweep", _sweep))
        stack.enter_context(patch.object(tolerances, "forecast", _widths))
        for module in _YAML_READERS:
            stack.enter_context(patch(f"{module}.parse_yaml", _document))
        yield


def _sweep(ik, reference, limits, is_free):
    arrays = reference, ik.start, ik.low, ik.high, *limits
    key = replace(ik.options, **_EXPECTED), *(array.tobytes() for array in arrays)
    if key not in _sweeps:
        _sweeps[key] = design_sweep(ik, reference, limits, is_free)
    return tuple(rows.copy() for rows in _sweeps[key])


def _widths(rotations, options, fitting):
    key = rotations.tobytes(), options, fitting
    if key not in _forecasts:
        _forecasts[key] = _forecast(rotations, options, fitting)
    return _forecasts[key]


def _document(text, where):
    return pickle.loads(_pickled(text, where))  # a copy, which its reader may change


@lru_cache(maxsize=32)
def _pickled(text, where):
    return pickle.dumps(parse_yaml(text, where))
