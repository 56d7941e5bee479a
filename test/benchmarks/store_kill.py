"""kill -9 at 200 random moments of a run: is the old or the new calibration always whole?

Half of the moments are spread over the whole run, and half over its fit and its writes.
"""

import random
import sys
import tempfile
from pathlib import Path

from support.service_endurance import Killer

KILLS = 200


def main():
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        killer, kills = Killer(Path(folder)), 0
        while kills < KILLS:
            if kills % 20 == 0:
                measuring_s, storing_s = killer.time_a_run()
            from_fit = kills % 2 == 1
            span_s = 1.2 * storing_s if from_fit else measuring_s + storing_s
            kills += killer.kill_after(moments.uniform(0.0, span_s), from_fit)  # asserts
        recovered = killer.site.run().outcome == "accepted"
    left = killer.left
    print(f"Whole after kill -9: {left['old'] + left['new']} of {KILLS} (target: all)")
    print(f"  the old one {left['old']}, the new one {left['new']}; latched {left['latched']}")
    print(f"  the next run was accepted: {recovered}")
    return 0 if recovered else 1


if __name__ == "__main__":
    sys.exit(main())
