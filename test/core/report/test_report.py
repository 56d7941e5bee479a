"""The report is one self-contained file, and text from users stays text."""

import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from ft_payload_estimator import Finding, Samples, fit
from ft_payload_estimator.estimation import validate
from ft_payload_estimator.report import figures, print_validation, render_report, values
from ft_payload_estimator.report.poses import Poses
from ft_payload_estimator.report.windows import Windows
from ft_payload_estimator.signals import SettlingTrace
from support import motion_logs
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


@pytest.fixture
def with_figures(monkeypatch):
    monkeypatch.delenv("FT_PAYLOAD_FIGURES", raising=False)


def trace(label, rows=500, settled_s=0.4):
    t = np.arange(rows) / 500
    return SettlingTrace(label, t, np.outer(np.exp(-5 * t) * np.sin(70 * t), np.ones(6)), settled_s)


def marked(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def test_it_shows_the_result_and_every_pose():
    samples = replace(poses(10), validation=np.arange(10) > 7)
    calibration = fit(samples)
    calibration = replace(calibration, diagnostics={**calibration.diagnostics, "left_out": [2]})
    page = Page(render_report(calibration, samples, verdict="accepted", figures=False))
    mass = values(calibration)[0]
    assert f"{mass.numbers[0]} ± {mass.ci95[0]}" in page.text
    assert page.text.count("left out") == 1
    assert "svg" not in page.tags
    shown = Poses.of(samples, calibration)
    drawn = Counter()
    for axes in figures.spheres(shown).axes:
        drawn.update({k: np.isfinite(xy[:, 1]).sum() for k, xy in marked(axes).items()})
    assert [drawn[kind] for kind in ("fitted", "validation", "left out")] == [7, 2, 1]


def test_a_residual_is_drawn_where_it_belongs():
    samples = poses(6)
    samples.wrench[3, 1] += 2.0
    against_pose = figures.residuals(Poses.of(samples, rigid())).axes[3]
    assert against_pose.get_ylabel() == "Fy, N"
    assert marked(against_pose)["fitted"][:, 1] == pytest.approx([0, 0, 0, 2, 0, 0], abs=0.1)


def test_the_longest_waits_are_drawn_even_if_their_readings_are_broken():
    broken = trace("broken", settled_s=0.9)
    broken.wrench[10:] = np.nan
    traces = [trace("quick", settled_s=0.1)] * 20 + [broken, trace("empty", 0, None)]
    titles = [axes.get_title() for axes in figures.settling(traces).axes]
    assert titles == ["quick: 0.10 s"] * 10 + ["broken: 0.90 s", "empty: never settled"]


@pytest.mark.usefixtures("with_figures")
def test_text_from_users_stays_text_and_nothing_is_fetched():
    finding = Finding(HOSTILE, HOSTILE, HOSTILE, True)
    diagnostics = {"model": HOSTILE}
    calibration = rigid(findings=(finding,), provenance={"tool": HOSTILE}, diagnostics=diagnostics)
    labels = ["</svg><script>", r"$\nothing{$ 姿勢"]
    html = render_report(
        calibration,
        poses(),
        verdict=HOSTILE,
        findings=[finding],
        traces=[trace(label) for label in (*labels, "\x1b\udc80")],
        facts={HOSTILE: [HOSTILE]},
    )
    page = Page(html.encode().decode())
    assert page.tags["svg"] == 3
    assert page.text.count(HOSTILE) == 9
    assert all(f"{label}: 0.40 s" in page.text for label in labels)
    assert not {"script", "img", "link", "iframe"} & set(page.tags)
    assert not any({"src", "onerror"} & set(attributes) for _, attributes in page.elements)
    assert not re.search(r'(url\(|href=")[^#]', html)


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
@pytest.mark.usefixtures("with_figures")
def test_a_run_that_ended_early_still_gets_one(calibration, samples):
    html = render_report(calibration, samples, verdict="stopped")
    assert "<h1>Stopped</h1>" in html
    assert "nan" not in html


def test_very_many_poses_are_thinned():
    html = render_report(rigid(), poses(20_000), verdict="accepted")
    assert "300 of 20000 poses are shown" in html
    assert len(html) < 1_000_000


@pytest.mark.usefixtures("with_figures")
def test_poses_keep_their_names(capsys):
    names = ["P0", "<b>$x^$", "[red]", "P3", "P4", "P5"]
    samples = replace(poses(6), pose=np.arange(1, 7), name=names)
    page = Page(render_report(rigid(), samples, verdict="accepted"))
    assert [page.text.count(name) for name in names] == [3] * 6  # the sphere, an axis, the table
    assert "b" not in page.tags
    print_validation(validate(rigid(), samples))
    assert re.findall(r"(?m)^ *(\S+) .* ok", capsys.readouterr().out) == names


@pytest.mark.usefixtures("with_figures")
def test_a_log_in_motion_is_drawn_against_time_and_shows_a_touch():
    random = np.random.default_rng(0)
    log = motion_logs.record(random, motion_logs.sweep(random), "ideal", seconds=4)
    calibration = motion_logs.calibration_of(log.tool, log.bias, wrench_delay_s=log.delay_s)
    wrench = log.samples.wrench.copy()
    wrench[np.abs(log.samples.t - log.samples.t[0] - 2.0) < 0.4, 1] += 5.0
    touched = replace(log.samples, wrench=wrench)
    seconds, force = figures.motion(Windows.of(touched, calibration)).axes[1].lines[1].get_data()
    np.testing.assert_allclose(force[np.abs(seconds - 2.0) < 0.2], 5.0, atol=0.05)
    np.testing.assert_allclose(force[np.abs(seconds - 2.0) > 0.6], 0.0, atol=0.05)
    for samples, drawn in ((touched, 1), (touched[:100], 0)):
        page = Page(render_report(None, samples, verdict="stopped", in_motion=True))
        assert page.tags["svg"] == drawn
