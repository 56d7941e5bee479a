"""The report's text and layout."""

from collections.abc import Mapping, Sequence
from html import escape

from ft_payload_estimator.estimation.calibration import Calibration
from ft_payload_estimator.estimation.findings import Finding
from ft_payload_estimator.estimation.samples import Samples
from ft_payload_estimator.files.summary import values
from ft_payload_estimator.signals.trace import SettlingTrace


def render_report(
    calibration: Calibration | None,
    samples: Samples | None,
    *,
    verdict: str,
    findings: Sequence[Finding] = (),
    traces: Sequence[SettlingTrace] = (),
    facts: Mapping[str, object] | None = None,
) -> str:
    """The HTML of a fit or a run. ``findings`` may repeat the calibration's own."""
    lines = [f"{f.code}: {f.message} {f.advice}" for f in findings]
    if calibration:
        lines += [f"{v.label}: {', '.join(v.numbers)} {v.unit}" for v in values(calibration)]
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return f'<!doctype html><meta charset="utf-8"><h1>{escape(verdict)}</h1><ul>{items}</ul>'
