"""Two trials that both a benchmark and a test make: killed runs, and many cycles."""

import gc
import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter

from auto_calibrate.routine import RunHooks
from auto_calibrate.store import Lineage
from support.service_site import Site

_FORK = multiprocessing.get_context("fork")
_FILE_EVENTS = ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")


class _Phases(RunHooks):
    """Shows the parent what a run is doing."""

    def __init__(self):
        self.moving, self.fitting = _FORK.RawValue("b"), _FORK.RawValue("b")

    def progress(self, progress):
        self.moving.value = progress.phase in ("moving", "returning", "settling")
        self.fitting.value = progress.phase == "fitting"


class Killer:
    """Makes runs on one store, each in a process that is killed, and inspects what is left.

    Attributes:
        left: How often that was the ``old`` or the ``new`` calibration, and ``latched``.
    """

    def __init__(self, folder):
        self.site = Site(folder)
        assert self.site.run().outcome == "accepted"
        self.left = Counter()

    def time_a_run(self):
        """Seconds until the fit begins, and from there to the end."""
        phases, began = _Phases(), time.monotonic()
        child = self._start(lambda: self.site.run(hooks=phases))
        self._wait_for_fit(child, phases)
        fitting = time.monotonic()
        child.join()
        return fitting - began, time.monotonic() - fitting

    def kill_after(self, seconds, from_fit):
        """Kill a full run this long after its start or its fit. Was it still running?"""
        phases, before = _Phases(), self._text()
        child = self._start(lambda: self.site.run(hooks=phases))
        if from_fit:
            self._wait_for_fit(child, phases)
        time.sleep(seconds)
        child.kill()
        return self._inspect(child, before, phases.moving.value)

    def kill_at_file_operation(self, number, action):
        """Kill ``action`` as it is about to do that much to the store. Did it get so far?"""
        counter, root = itertools.count(), str(self.site.store.path)

        def hook(event, arguments):
            ours = event in _FILE_EVENTS and str(arguments[0]).startswith(root)
            if ours and next(counter) == number:
                os.kill(os.getpid(), signal.SIGKILL)

        before = self._text()
        child = self._start(lambda: (sys.addaudithook(hook), action()))
        return self._inspect(child, before, moving=False)

    def _start(self, action):
        self.site.clock.sleep(1.0)  # other noise, so that each result differs
        self.site.cell.wrench.drain()
        child = _FORK.Process(target=action)
        child.start()
        return child

    def _wait_for_fit(self, child, phases):
        while child.is_alive() and not phases.fitting.value:
            time.sleep(0.0005)

    def _text(self):
        return self.site.history.active_path.read_text()

    def _inspect(self, child, before, moving):
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
        store, history = self.site.store, self.site.history
        active = history.active()
        record = history.record(Lineage.of(active).run)
        assert record.outcome == "accepted"
        assert record.calibration.mass_kg == active.mass_kg
        assert (record.calibration.force_bias_N == active.force_bias_N).all()
        assert self.site.sim.truth.error(active)[0] < 0.05
        assert history.route().poses >= 4
        assert "unreadable" not in [record.outcome for record in history.records()]
        latch = store.acknowledge()
        assert latch or not moving, "a run that was killed in motion left no latch"
        if child.exitcode:
            self.left["old" if self._text() == before else "new"] += 1
            self.left["latched"] += latch is not None
        return bool(child.exitcode)


def cycle(site, number):
    """One goal. In ten there are all modes, a cancel, and a contact with its acknowledgement."""
    site.idle(1.0)
    for seen in (site.ended.goals, site.ended.starts, site.released):
        seen.clear()
    kind = ("full", "bias", "auto", "check", "bias", "cancel", "auto", "bias", "touch", "check")
    match mode := kind[number % 10]:
        case "cancel":
            site.later(0.2, site.service.stop)
            assert site.ask("check").result.outcome == "stopped"
            site.service.acknowledge()
        case "touch":
            site.fault("contact", 0.3, duration_s=0.2)
            assert site.ask("check").result.stop.cause == "contact"
            site.service.acknowledge()
        case _:
            result = site.ask(mode, supervised=number % 20 == 0).result
            assert result.outcome in ("accepted", "measured"), result.findings


def footprint():
    """Python objects, threads and open files of this process."""
    gc.collect()
    return {
        "objects": len(gc.get_objects()),
        "threads": threading.active_count(),
        "files": len(os.listdir("/dev/fd")),  # noqa: PTH208
    }
