"""The compensator follows what the real store writes."""

import pytest

from auto_calibrate.store import Change, Store, default_store_path
from ft_payload_estimator.compensator import Compensator, CompensatorOptions, Updates, store_path
from ft_payload_estimator.io import save_calibration
from support.calibrations import rigid

LEVEL = [0.0, 0.0, 0.0, 1.0]


def fault(compensator):
    for now in (0.0, 1.0):
        compensator.tick(now)
    compensator.process(1.0, [1.0] * 6, LEVEL)
    return compensator.why_invalid(1.0)


def activate(store, tool, mass_kg, **provenance):
    history = store.history(tool)
    history.path.mkdir(parents=True, exist_ok=True)
    history.activate(rigid(mass_kg, provenance={"tool": tool, **provenance}))
    return history


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def compensator():
    return Compensator(CompensatorOptions())


def test_both_mean_the_same_store(monkeypatch, tmp_path):
    for home in ("", str(tmp_path)):
        monkeypatch.setenv("ROS_HOME", home)
        assert store_path("") == default_store_path()


def test_the_mounted_tool_a_change_and_a_tare(store, compensator):
    updates = Updates(compensator, "")

    def polled():
        updates.poll_store(store.path, chosen=False)
        return fault(compensator)

    assert "no calibration" in polled()
    history = activate(store, "default", 1.2)
    assert (polled(), compensator.active.mass_kg) == ("", 1.2)
    history.report_change(Change(2, "The mass is 1.5 kg."))
    assert "The mass is 1.5 kg." in polled()
    activate(store, "default", 1.5)
    assert (polled(), compensator.active.mass_kg) == ("", 1.5)
    activate(store, "drill", 2.0)
    store.mount("drill")
    assert (polled(), compensator.active.mass_kg) == ("", 2.0)
    store.invalidate_biases()
    assert "bias is invalid" in polled()


@pytest.mark.parametrize("file", ["mounted.yaml", "tools/default/active.yaml"])
def test_nothing_is_used_while_a_file_is_damaged(store, compensator, file):
    activate(store, "default", 1.2)
    store.mount("default")
    updates, whole = Updates(compensator, ""), (store.path / file).read_text()
    for text, usable in ((whole, True), ("", False), (whole, True)):
        (store.path / file).write_text(text)
        updates.poll_store(store.path, chosen=False)
        assert (not fault(compensator), file in updates.problem) == (usable, not usable)


def test_a_store_that_nobody_named_must_be_for_this_sensor(store, compensator):
    activate(store, "default", 1.2, wrench_topic="/left/wrench")
    updates = Updates(compensator, "", "/right/wrench")
    updates.poll_store(store.path, chosen=False)
    assert (compensator.active, "/left/wrench" in updates.problem) == (None, True)


def test_a_named_file_is_not_trusted_once_a_run_has_found_another_tool(
    store, tmp_path, compensator
):
    history = activate(store, "default", 1.2)
    history.report_change(Change(2, "It is heavier."))
    Updates(compensator, str(history.active_path))
    assert "It is heavier." in fault(compensator)

    save_calibration(rigid(), estimate := tmp_path / "payload_estimate.yaml")
    updates = Updates(compensator, str(estimate))
    assert fault(compensator) == ""
    estimate.unlink()
    (tmp_path / "run.yaml").write_text("findings: [{code: tool_changed, message: It is lighter.}]")
    updates.poll()
    assert "It is lighter." in fault(compensator)
