"""Slices of the benchmarks store_kill.py and service_cycles.py, and a kill at every write."""

import itertools

import pytest

from auto_calibrate.acceptance import roll_back
from support.service_endurance import Killer, cycle, footprint

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    return Killer(tmp_path_factory.mktemp("killed"))


def test_a_kill_at_random_moments_leaves_a_whole_calibration(killer):
    killer.left.clear()
    measuring_s, storing_s = killer.time_a_run()
    for share in (0.3, 0.7):
        killer.kill_after(share * measuring_s, from_fit=False)
        killer.kill_after(share * storing_s, from_fit=True)
    assert killer.left["old"]


@pytest.mark.parametrize("operation", ["bias", "rollback"])
def test_so_does_a_kill_before_each_file_operation(killer, operation):
    site = killer.site
    actions = {
        "bias": lambda: site.run("bias"),
        "rollback": lambda: roll_back(site.store, "default", 1),
    }
    killer.left.clear()
    for number in itertools.count():
        if not killer.kill_at_file_operation(number, actions[operation]):
            break
    assert killer.left["old"] > 2
    assert killer.left["new"] > 0
    assert site.run("bias").outcome == "accepted"
    assert not list(site.history.path.glob(".*.tmp"))


def test_cycles_leave_nothing_behind(site):
    site.start()
    quick = [1, 2, 5, 8]  # every way to end but a whole tour
    for number in [3, *quick]:
        cycle(site, number)
    before = footprint()
    for number in [3, *quick * 5]:
        cycle(site, number)
    after = footprint()
    assert after.pop("objects") - before.pop("objects") < 20
    assert after == before
