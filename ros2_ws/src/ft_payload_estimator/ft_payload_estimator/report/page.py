"""The report's text and layout."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files

import numpy as np

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Calibration, Finding, Samples
from ft_payload_estimator.report.markup import Markup, tag
from ft_payload_estimator.report.poses import Poses, legend, residuals, sphere
from ft_payload_estimator.report.summary import quality, values
from ft_payload_estimator.report.traces import settling
from ft_payload_estimator.signals import SettlingTrace

_GOOD = ("accepted", "measured", "ready")
_META = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def render_report(
    calibration: Calibration | None,
    samples: Samples | None,
    *,
    verdict: str,
    findings: Sequence[Finding] = (),
    traces: Sequence[SettlingTrace] = (),
    facts: Mapping[str, object] | None = None,
) -> str:
    """The HTML of a fit or a run, however it ended.

    Args:
        verdict: A run's outcome, such as ``accepted``, ``rejected`` or ``stopped``.
        findings: Shown with the calibration's own, which they may repeat.
        facts: Plain values, perhaps nested, for the table at the end.
    """
    own = calibration.findings if calibration else ()
    found = sorted(dict.fromkeys([*findings, *own]), key=lambda f: not f.blocking)
    body = [_verdict(str(verdict), found)]
    if found:
        body.append(_section("Findings", *map(_finding, found)))
    if calibration:
        text = "In the sensor frame" + (", with 95% intervals." if calibration.ci95 else ".")
        if not str(verdict).lower().startswith(_GOOD):
            text += " These values were not accepted: do not use them."
        body.append(
            _section("Result", tag("p", text), _values(calibration), _table(quality(calibration)))
        )
    if samples is not None and len(samples):
        body += _poses(samples, calibration)
    if traces:
        key = [tag("span", f"F{axis}", class_=f"key {axis}") for axis in "xyz"]
        text = "Force in N, less its final value, against seconds since the arm stopped. "
        caption = tag("p", text, "The dashed line marks where it counted as settled. ", *key)
        body.append(_section("Settling", caption, settling(traces)))
    if details := dict(_flat({**(calibration.provenance if calibration else {}), **(facts or {})})):
        body.append(_section("Details", _table(details)))
    style = Markup(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
    head = tag("head", _META, tag("title", f"Payload calibration: {verdict}"), tag("style", style))
    return f"<!doctype html>\n{tag('html', head, tag('body', tag('main', *body)), lang='en')}\n"


def _section(title: str, *content: Markup) -> Markup:
    return tag("section", tag("h2", title), *content)


def _verdict(verdict: str, findings: Sequence[Finding]) -> Markup:
    text, kind = verdict[:1].upper() + verdict[1:], "bad"
    if verdict.lower().startswith(_GOOD):
        kind = "warn" if findings else "good"
        if findings:
            text += f", with {len(findings)} warning{'s' * (len(findings) > 1)}"
    return tag("header", tag("p", "Payload calibration"), tag("h1", text), class_=kind)


def _finding(finding: Finding) -> Markup:
    level, kind = ("Error", "bad") if finding.blocking else ("Warning", "warn")
    lines = [tag("p", tag("strong", level), " ", tag("code", finding.code), " ", finding.message)]
    if finding.advice:
        lines.append(tag("p", finding.advice, class_="advice"))
    return tag("div", *lines, class_=f"finding {kind}")


def _values(calibration: Calibration) -> Markup:
    rows = [tag("tr", *(tag("th", text) for text in ("", "x", "y", "z")))]
    for value in values(calibration):
        widths = [f" ± {width}" for width in value.ci95] or [""] * len(value.numbers)
        cells = [
            tag("td", number, tag("small", width), colspan=3 // len(value.numbers))
            for number, width in zip(value.numbers, widths, strict=True)
        ]
        rows.append(tag("tr", tag("th", f"{value.label}, {value.unit}"), *cells))
    return tag("table", rows[1], rows[0], *rows[2:], class_="values")


def _table(lines: Mapping[str, str]) -> Markup:
    return tag("table", *(tag("tr", tag("th", k), tag("td", v)) for k, v in lines.items()))


def _poses(samples: Samples, calibration: Calibration | None) -> list[Markup]:
    try:
        poses = Poses.of(samples, calibration)
    except InputError as error:
        return [_section("Poses", tag("p", f"None can be drawn: {error}"))]
    text = "The direction of gravity in the sensor frame, on the two halves of a sphere."
    sections = [_section("Poses", tag("p", text), legend(poses), sphere(poses))]
    if poses.residuals is not None:
        text = (
            "What remains at each pose after compensation with the final bias. A slope against "
            "the pose is drift; a pattern against roll or pitch suggests a cable or a wrong frame. "
            f"Angles are from the sensor's z axis pointing {'up' if poses.up else 'down'}."
        )
        if "left-out" in poses.kinds:
            text += " A pose that was left out sits on the edge if it is off the scale."
        sections.append(_section("Residuals", tag("p", text), legend(poses), residuals(poses)))
    return sections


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
