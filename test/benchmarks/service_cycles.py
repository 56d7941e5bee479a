"""500 goals in one process, on the embedded cell: do memory, threads or open files grow?"""

import sys
import tempfile
from pathlib import Path

from support.service_endurance import cycle, footprint
from support.service_site import Site

WARM_UP, CYCLES = 60, 500
# What counts as no growth: less than one object and 10 kB a cycle.
ALLOWED = {"objects": CYCLES - 1, "threads": 0, "files": 0, "resident_MB": CYCLES * 0.01}


def measure():
    """The kernel's own counts include threads and memory that Python does not know of."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    resident_MB = round(int(status["VmRSS"].split()[0]) * 1024 / 1e6, 1)
    return footprint() | {"threads": int(status["Threads"]), "resident_MB": resident_MB}


def main():
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder), preset="industrial")
        site.start(drift_watch=True, min_interval_s=1e6)
        for number in range(WARM_UP + CYCLES):
            if number == WARM_UP:
                before = measure()
            cycle(site, number)
        after = measure()
        runs = site.history.folders()
        size_MB = sum(path.stat().st_size for path in Path(folder).rglob("*")) / 1e6
    print(f"{CYCLES} cycles, after {WARM_UP} to warm up:")
    for name, allowed in ALLOWED.items():
        print(f"  {name}: {before[name]} to {after[name]} (target: at most {allowed:g} more)")
    print(f"  the store keeps {len(runs)} of {max(runs)} runs, in {size_MB:.0f} MB")
    return int(any(after[name] - before[name] > allowed for name, allowed in ALLOWED.items()))


if __name__ == "__main__":
    sys.exit(main())
