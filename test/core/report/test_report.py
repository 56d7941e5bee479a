"""The report is one self-contained file, and text from users stays text."""

from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from ft_payload_estimator import Finding, Samples, fit
from ft_payload_estimator.report import render_report
from ft_payload_estimator.signals import SettlingTrace
from support.calibrations import rigid
from support.sample_files import poses, swing

HOSTILE = '</title></svg><script>alert("x")</script><img src=x onerror=y> & \'"'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)
        self.tags = Counter(name for name, _ in self.elements)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def of_class(self, name):
        return [attributes for _, attributes in self.elements if attributes.get("class") == name]


def trace(label, rows=500, settled_s=0.4):
    t = np.arange(rows) / 500
    return SettlingTrace(label, t, np.outer(np.exp(-5 * t) * np.sin(70 * t), np.ones(6)), settled_s)


def test_it_shows_the_result_every_pose_and_each_trace():
    samples = replace(poses(10), validation=np.arange(10) > 7)
    calibration = fit(samples)
    calibration = replace(calibration, diagnostics={**calibration.diagnostics, "left_out": [2]})
    traces = [trace("pose 1"), trace("pose 2", 5000, None)]
    page = Page(render_report(calibration, samples, verdict="accepted", traces=traces))
    assert f"{calibration.mass_kg:.5f} ± {calibration.ci95.mass_kg:.5f}" in page.text
    drawn = 1 + 6 * 3  # on the sphere, and in each plot of residuals
    counts = [len(page.of_class(kind)) for kind in ("fitted", "validation", "left-out")]
    assert counts == [n * drawn + 2 for n in (7, 2, 1)]  # and in two legends
    assert (page.tags["polyline"], len(page.of_class("settled"))) == (6, 1)
    assert "pose 2: never settled" in page.text


def test_a_residual_is_drawn_where_it_belongs():
    samples = poses(6)
    samples.wrench[3, 1] += 2.0
    page = Page(render_report(rigid(), samples, verdict="rejected"))
    start = [a.get("aria-label") for _, a in page.elements].index("Fy, N against pose")
    heights = [float(a["cy"]) for name, a in page.elements[start:] if name == "circle"][:6]
    assert np.argmin(heights) == 3
    assert np.ptp(np.delete(heights, 3)) < 2


def test_text_from_users_stays_text_and_nothing_is_fetched():
    finding = Finding(HOSTILE, HOSTILE, HOSTILE, True)
    diagnostics = {"model": HOSTILE}
    calibration = rigid(findings=(finding,), provenance={"tool": HOSTILE}, diagnostics=diagnostics)
    html = render_report(
        calibration,
        poses(),
        verdict=HOSTILE,
        findings=[finding],
        traces=[trace(HOSTILE)],
        facts={HOSTILE: [HOSTILE]},
    )
    page = Page(html)
    assert "<script" not in html
    assert page.text.count(HOSTILE) == 10
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not any({"src", "href", "onerror"} & set(attributes) for _, attributes in page.elements)
    assert "url(" not in html


NEVER_STILL = np.arange(1.1, 1.9, 0.01)


@pytest.mark.parametrize(
    "samples",
    [
        None,
        poses()[:0],
        poses(1),
        Samples(np.ones((80, 6)), swing(NEVER_STILL).as_quat(), NEVER_STILL),
    ],
    ids=["none", "empty", "one pose", "never still"],
)
@pytest.mark.parametrize("calibration", [None, rigid()], ids=["no result", "bare result"])
def test_a_run_that_ended_early_still_gets_one(calibration, samples):
    broken = trace("broken")
    broken.wrench[10:] = np.nan
    traces = [trace("empty", 0, None), broken]
    html = render_report(calibration, samples, verdict="stopped", traces=traces)
    assert "<h1>Stopped</h1>" in html
    assert "nan" not in html


def test_very_many_poses_are_thinned():
    html = render_report(rigid(), poses(20_000), verdict="accepted")
    assert "300 of 20000 poses are drawn" in html
    assert len(html) < 1_000_000
