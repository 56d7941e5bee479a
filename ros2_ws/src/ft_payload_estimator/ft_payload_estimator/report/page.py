"""The report: one self-contained HTML page."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, Finding, Samples
from ft_payload_estimator.report.poses import MOST_TRACES, Poses
from ft_payload_estimator.report.summary import printable, quality, values
from ft_payload_estimator.report.windows import Windows
from ft_payload_estimator.signals import SettlingTrace


def render_report(
    calibration: Calibration | None,
    samples: Samples | None,
    *,
    verdict: str,
    findings: Sequence[Finding] = (),
    traces: Sequence[SettlingTrace] = (),
    facts: Mapping[str, object] | None = None,
    figures: bool = True,
    in_motion: bool = False,
) -> str:
    """The HTML of a fit or a run, however it ended.

    Args:
        verdict: A run's outcome, such as ``accepted``, ``rejected`` or ``stopped``.
        findings: Shown with the calibration's own, which they may repeat.
        facts: Plain values, perhaps nested, for the table at the end.
        figures: They take about two seconds. ``FT_PAYLOAD_FIGURES=0`` leaves them out as well.
        in_motion: The samples are a log in motion, and not poses.
    """
    poses, windows, no_poses, drawn = None, None, "", {}
    figures = figures and os.environ.get("FT_PAYLOAD_FIGURES") != "0"
    if samples and not in_motion:
        try:
            poses = Poses.of(samples, calibration)
        except InputError as error:
            no_poses = str(error)
    elif samples and figures:
        with suppress(InputError):  # a sweep that was stopped early is too short
            windows = Windows.of(samples, calibration)
    if figures and (poses or windows or traces):
        from ft_payload_estimator.report.figures import draw

        drawn = draw(poses, traces, windows)
    own, provenance = (calibration.findings, calibration.provenance) if calibration else ((), {})
    page = _template().render(
        verdict=str(verdict),
        good=str(verdict).lower().startswith(("accepted", "measured", "ready")),
        findings=sorted(dict.fromkeys([*findings, *own]), key=lambda f: not f.blocking),
        values=values(calibration) if calibration else [],
        quality=quality(calibration) if calibration else {},
        poses=poses,
        no_poses=no_poses,
        traces=traces,
        most_traces=MOST_TRACES,
        figures=drawn,
        details=dict(_flat({**provenance, **(facts or {})})),
    )
    return printable(page)


@cache
def _template() -> Template:
    return Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("page.html")


def _flat(facts: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in facts.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", _shown(value)


def _shown(value: object) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:z.6g}" if isinstance(value, float) else str(value)
