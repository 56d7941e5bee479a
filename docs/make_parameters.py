"""Print parameters.md from the declarations in the source. `make docs` runs this."""

import json
import math

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.compliance import ComplianceOptions
from auto_calibrate.planner import TourOptions
from auto_calibrate.ros.options import CellOptions, OneShotOptions, SimulatedSensorOptions
from auto_calibrate.ros.options.recalibration import SwitchOptions
from auto_calibrate.routine import GuardOptions, RunOptions
from auto_calibrate.service import PermitOptions, ServiceOptions
from ft_payload_estimator import FitOptions
from ft_payload_estimator.compensator import CompensatorOptions
from ft_payload_estimator.io.samples import ReadOptions
from ft_payload_estimator.manual import EstimatorOptions, PushTestOptions, ValidatorOptions
from ft_payload_estimator.robot.holding import HoldingOptions

INTRODUCTION = """\
# Parameters

`make docs` writes this page from the declarations in the source.

Give a parameter to a launch file as `name:=value`, or many in a ROS parameter file with
`params_file:=`. `auto-calibrate sim` takes those of the poses, settling, the guard and the fit as
`--set name=value`. As a flag of `ft-payload`, `some_name` is written `--some-name`.
The commands list their other flags under `--help`."""

EVERY_RUN = "Every launch file that moves an arm."
SECTIONS = [
    ("The robot", EVERY_RUN, CellOptions),
    ("Poses", EVERY_RUN, TourOptions),
    ("Moving and settling", EVERY_RUN, RunOptions),
    ("The guard", EVERY_RUN, GuardOptions),
    ("The permit", EVERY_RUN, PermitOptions),
    ("The fit", f"{EVERY_RUN} `ft-payload fit` has them as flags.", FitOptions),
    ("The gates", EVERY_RUN, GateOptions),
    ("One run", "`auto_calibrate.launch.py` and `sim.launch.py`.", OneShotOptions),
    ("The simulated sensor", "`sim.launch.py`.", SimulatedSensorOptions),
    ("Recalibration", "`recalibration.launch.py`.", ServiceOptions),
    ("Switching controllers", "`recalibration.launch.py`.", SwitchOptions),
    ("Reading samples", "Flags of `ft-payload`, and keywords of `read_samples`.", ReadOptions),
    ("The compensator", "`compensate.launch.py`.", CompensatorOptions),
    ("Force control", "`compliance.launch.py`.", ComplianceOptions),
    ("Holding torque", "The `holding_torque` node.", HoldingOptions),
    ("Manual estimation", "The `estimate_payload` node.", EstimatorOptions),
    ("Manual validation", "The `validate_payload` node.", ValidatorOptions),
    ("The push test", "The `push_test` node.", PushTestOptions),
]


def allowed(declaration):
    if declaration.choices:
        return ", ".join(f"`{choice}`" if choice else "empty" for choice in declaration.choices)
    if math.isfinite(declaration.high):
        return f"{declaration.low:g} to {declaration.high:g}"
    return f"≥ {declaration.low:g}" if math.isfinite(declaration.low) else ""


def section(title, where, group):
    rows = [
        f"| `{name}` | `{json.dumps(d.default)}` | {allowed(d)} | {d.doc.replace('|', '&#124;')} |"
        for name, d in group.declarations().items()
    ]
    head = [
        f"## {title}",
        "",
        where,
        "",
        "| Name | Default | Allowed | Meaning |",
        "|---" * 4 + "|",
    ]
    return "\n".join(head + rows)


if __name__ == "__main__":
    print("\n\n".join([INTRODUCTION, *(section(*entry) for entry in SECTIONS)]))
