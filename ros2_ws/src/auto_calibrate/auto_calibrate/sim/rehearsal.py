"""What the owner of a simulated cell would tell a run, and its result beside the truth."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rich import box
from rich.table import Table

from auto_calibrate.routine import Settings
from auto_calibrate.sim.scenario import Scenario
from auto_calibrate.sim.truth import Truth
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.model import INERTIA_ENTRIES
from ft_payload_estimator.report import values


def settings_for(scenario: Scenario, changes: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, with what a data sheet and the robot's pendant say, and then ``changes``."""
    sensor, changes = scenario.sensor, changes or {}
    if "gravity_base" in changes:
        advice = "Set arm.mount in the scenario."
        raise InputError("comes from the cell", where="gravity_base", advice=advice)
    known: dict[str, Any] = {"gain_tolerance": sensor.data_sheet.gain_tolerance}
    if sensor.preset_mass_kg or sensor.tcp_m:
        known["sensor_compensates"] = True
    if sensor.tcp_m and not sensor.preset_mass_kg and "preset_mass_kg" not in changes:
        known["preset_is_zero"] = True
    if sensor.preset_mass_kg and changes.get("preset_mass_kg") != 0:
        known |= {"preset_mass_kg": sensor.preset_mass_kg, "preset_com_m": sensor.preset_com_m}
    return Settings.from_mapping({**known, **changes})


def comparison_table(calibration: Calibration, truth: Truth) -> Table:
    """One row for each value. For a compensated sensor it shows the whole tool."""
    mass_kg, com_m = calibration.total_mass_kg, calibration.total_com_m
    whole = replace(calibration, mass_kg=mass_kg, com_sensor_m=com_m, precompensated=None)
    true = Calibration(truth.mass_kg, truth.com_sensor_m, truth.force_bias_N, truth.torque_bias_Nm)
    entries = dict(zip(INERTIA_ENTRIES, truth.inertia_com_kgm2.tolist(), strict=True))
    true = replace(
        true,
        inertia_com_kgm2=None if whole.inertia_com_kgm2 is None else truth.inertia_com_kgm2,
        partial_inertia_kgm2={
            name: {**entry, "value": entries[name]}
            for name, entry in whole.partial_inertia_kgm2.items()
        },
        wrench_delay_s=None if whole.wrench_delay_s is None else truth.wrench_delay_s,
    )
    table = Table("", box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Estimate", "± (95%)", "Truth"):
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("Unit")
    for estimate, actual in zip(values(whole), values(true), strict=True):
        axes = [""] if len(actual.numbers) == 1 else [" x", " y", " z"]
        if estimate.label.startswith("Inertia") and len(axes) == 3:
            axes = estimate.label.removeprefix("Inertia").split(",")
            estimate = estimate._replace(label="Inertia")
        intervals = estimate.ci95 or [""] * len(axes)
        for axis, *numbers in zip(axes, estimate.numbers, intervals, actual.numbers, strict=True):
            table.add_row(estimate.label + axis, *numbers, estimate.unit)
    return table
