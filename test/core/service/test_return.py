"""The goal that takes a stranded arm back to its start."""

import numpy as np
import pytest

from auto_calibrate.routine import RunHooks
from auto_calibrate.service import summary
from support.mistakes import codes
from support.service_site import Site

IN_FLIGHT_S = 6.0


def away_from(site, start):
    return np.abs(site.cell.arm.joints().value - start).max()


def test_an_interrupted_unattended_run_is_retraced_after_a_restart(site):
    start = site.cell.arm.joints().value
    site.later(IN_FLIGHT_S, site.start().stop)
    assert "mode return" in summary(site.ask("full").result)
    site.clock.sleep(1.0)
    site.start()
    assert codes(site.ask("check").result) == ["wrong_start"]
    assert site.ask("return").result.outcome == "returned"
    assert (away_from(site, start) < 0.01, site.history.way_back()) == (True, None)
    assert site.ask("check").result.outcome == "accepted"
    assert [record.mode for record in site.history.records()] == ["full", "full", "return", "check"]


def test_after_a_contact_in_a_first_run_it_waits_for_the_acknowledgement(tmp_path):
    site = Site(tmp_path)
    start, service = site.cell.arm.joints().value, site.start()
    site.fault("contact", IN_FLIGHT_S, duration_s=0.3)
    assert codes(site.ask(supervised=True).result) == ["contact"]
    site.clock.sleep(1.0)
    assert codes(site.ask("return").result) == ["latched"]
    service.acknowledge()
    assert site.ask("return").result.outcome == "returned"
    assert away_from(site, start) < 0.01


def test_a_run_that_crashed_left_its_route(tmp_path):
    class Crash(RunHooks):
        def progress(self, progress):
            if progress.done == 3:
                raise MemoryError

    site = Site(tmp_path)
    start = site.cell.arm.joints().value
    with pytest.raises(MemoryError):
        site.run(hooks=Crash())
    assert away_from(site, start) > 0.1
    site.start().acknowledge()
    assert site.ask("return").result.outcome == "returned"
    assert away_from(site, start) < 0.01


def test_the_way_back_is_guarded_and_can_be_taken_up_again(site):
    start, service = site.cell.arm.joints().value, site.start()
    site.later(IN_FLIGHT_S, service.stop)
    site.ask("full")
    site.clock.sleep(1.0)
    site.fault("contact", 1.5, duration_s=0.3)
    assert codes(site.ask("return").result) == ["contact"]
    assert service.status().state == "latched"
    site.clock.sleep(1.0)
    service.acknowledge()
    assert site.ask("return").result.outcome == "returned"
    assert away_from(site, start) < 0.01


def test_without_a_route_nothing_moves(tmp_path):
    site = Site(tmp_path)
    site.start()
    assert (codes(site.ask("return").result), site.last_move_s) == (["no_way_back"], None)
