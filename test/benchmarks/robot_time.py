"""Robot time and compensation error of the default run, against two recipes in common use."""

import argparse
import sys

import numpy as np

from auto_calibrate.sim.scenario import Payload, Scenario, SensorSpec
from support.recipes import force_torque_tools, manual, ours

PRESETS = ("industrial", "builtin", "coarse")
TARGET_MASS_KG, LIGHT_MASS_KG = 1.2, 0.3
COLUMNS = {
    "time_s": ("time s", 1.0, ".1f"),
    "moving_s": ("moving", 1.0, ".1f"),
    "settling_s": ("settling", 1.0, ".1f"),
    "sampling_s": ("sampling", 1.0, ".1f"),
    "force_N": ("force N", 1.0, ".3f"),
    "torque_Nm": ("torque mN·m", 1e3, ".2f"),
}
# The recipe, the figure, the greatest ratio of ours to theirs, and the presets that it binds.
TARGETS = (
    (force_torque_tools, "time_s", 0.25, PRESETS),
    (force_torque_tools, "force_N", 0.60, PRESETS),
    (force_torque_tools, "torque_Nm", 1.00, PRESETS),
    (manual, "time_s", 1.00, PRESETS),
    (manual, "force_N", 0.60, ("industrial",)),
)
VARIANTS = (
    {"poses": 6},
    {"poses": 13},
    {"poses": 18},
    {"model": "rigid"},
)


def row(label, scores):
    """Print the medians of some runs, and return them."""
    medians = {name: np.median([getattr(score, name) for score in scores]) for name in COLUMNS}
    cells = (f"{scale * medians[name]:12{form}}" for name, (_, scale, form) in COLUMNS.items())
    rejected = sum(np.isinf(score.force_N) for score in scores)
    print(f"  {label:20}", *cells, f"{rejected} not accepted" if rejected else "", flush=True)
    return medians


def heading(text):
    print(f"{text:22}", *(f"{title:>12}" for title, _, _ in COLUMNS.values()))


def compare(preset, mass_kg, seeds):
    """Run the three recipes on the same cells. Are the targets met?"""
    scenario = Scenario(Payload(mass_kg), SensorSpec(preset))
    heading(f"{preset}, {mass_kg} kg")
    medians = {
        recipe: row(recipe.__name__, [recipe(scenario, seed) for seed in range(seeds)])
        for recipe in (force_torque_tools, manual, ours)
    }
    met = True
    for recipe, name, most, presets in TARGETS:
        ratio = medians[ours][name] / medians[recipe][name]
        verdict = ""
        if mass_kg == TARGET_MASS_KG and preset in presets:
            verdict = f" (target {most:.2f}: {'met' if ratio <= most else 'MISSED'})"
            met &= ratio <= most
        print(f"  {name.partition('_')[0]} against {recipe.__name__}: {ratio:.2f}{verdict}")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--variants", action="store_true", help="compare settings of ours instead")
    args = parser.parse_args()
    print(f"Medians of {args.seeds} seeds")
    if args.variants:
        heading(f"industrial, {TARGET_MASS_KG} kg")
        for changes in ({}, *VARIANTS):
            label = " ".join(f"{key}={value}" for key, value in changes.items()) or "default"
            scenario = Scenario(Payload(TARGET_MASS_KG))
            row(label, [ours(scenario, seed, changes) for seed in range(args.seeds)])
        return 0
    masses = TARGET_MASS_KG, LIGHT_MASS_KG
    met = [compare(preset, mass_kg, args.seeds) for mass_kg in masses for preset in PRESETS]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
