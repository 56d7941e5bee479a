"""A calibration and its findings, for the terminal."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import Validation, pose_names
from ft_payload_estimator.model import Calibration, Finding
from ft_payload_estimator.report.digits import rounded, with_interval
from ft_payload_estimator.robot import flange_payload, flange_preset, preset_is_unknown

_POSES_SHOWN = 100
_FORMS = {"kg": (1.0, 5), "mm": (1e3, 2), "N": (1.0, 3), "N·m": (1.0, 4)}  # scale, most decimals
_FORMS |= {"g·m²": (1e3, 4), "ms": (1e3, 2)}


class Value(NamedTuple):
    """One result as text. ``ci95`` is empty when the calibration has none."""

    label: str
    unit: str
    numbers: list[str]
    ci95: list[str]

    @classmethod
    def of(cls, label: str, unit: str, si: ArrayLike, ci95: ArrayLike | None = None) -> "Value":
        """From one or three numbers in SI units."""
        scale, most = _FORMS[unit]
        numbers = scale * np.atleast_1d(np.asarray(si, float))
        if ci95 is None:
            return cls(label, unit, [rounded(n, None, most) for n in numbers], [])
        widths = scale * np.atleast_1d(np.asarray(ci95, float))
        texts = [rounded(n, width, most) for n, width in zip(numbers, widths, strict=True)]
        return cls(label, unit, texts, [rounded(width, width, most) for width in widths])

    def __str__(self) -> str:
        return f"{', '.join(self.numbers)} {self.unit}"


def values(calibration: Calibration) -> list[Value]:
    """The mass, its centre and the two biases, to the digits that their intervals support.

    For a sensor that subtracts a set payload they are the whole tool's, and the centre is from
    the flange if the run recorded that: as the robot's pendant shows them.
    """
    mass, centre = "Mass", "Centre of mass"
    if calibration.precompensated:
        mass, centre = "Total mass", "Centre, sensor frame"
    elif preset_is_unknown(calibration):
        mass, centre = "Mass difference only", "Centre of difference"
    ci95 = vars(calibration.ci95) if calibration.ci95 else {}
    centres = [Value.of(centre, "mm", calibration.total_com_m, ci95.get("com_sensor_m"))]
    if calibration.precompensated:
        centres = _from_flange(calibration) or centres
    return [
        Value.of(mass, "kg", calibration.total_mass_kg, ci95.get("mass_kg")),
        *centres,
        Value.of("Force bias", "N", calibration.force_bias_N, ci95.get("force_bias_N")),
        Value.of("Torque bias", "N·m", calibration.torque_bias_Nm, ci95.get("torque_bias_Nm")),
        *_of_motion(calibration, ci95),
    ]


def _of_motion(calibration: Calibration, ci95: Mapping[str, Any]) -> Iterator[Value]:
    if (inertia := calibration.inertia_com_kgm2) is not None:
        widths = ci95.get("inertia_com_kgm2")
        for label, at in (("Inertia xx, yy, zz", slice(3)), ("Inertia xy, xz, yz", slice(3, 6))):
            yield Value.of(label, "g·m²", inertia[at], None if widths is None else widths[at])
    for name, entry in calibration.partial_inertia_kgm2.items():
        yield Value.of(f"Inertia {name[1:]}", "g·m²", entry["value"], entry["ci95"])
    if calibration.wrench_delay_s is not None:
        yield Value.of("Wrench delay", "ms", calibration.wrench_delay_s, ci95.get("wrench_delay_s"))


def _from_flange(calibration: Calibration) -> list[Value]:
    try:
        payload = flange_payload(calibration)
    except InputError:
        return []
    width = payload.com_ci95_m if calibration.ci95 else None
    return [Value.of("Centre from the flange", "mm", payload.com_m, width)]


def _set_payload(calibration: Calibration) -> dict[str, str]:
    """The total is only as right as this, so it is shown in the terms that a user can check."""
    if not (preset := calibration.precompensated):
        return {}
    centre, origin = preset.com_sensor_m, "in the sensor frame"
    with suppress(InputError):
        centre, origin = flange_preset(calibration).com_m, "from the flange, as on the pendant"
    where = f" at {Value.of('', 'mm', centre)} {origin}" if preset.mass_kg else ""
    width = calibration.ci95.mass_kg if calibration.ci95 else None
    return {
        "Taken as set on the robot": f"{preset.mass_kg:g} kg{where}",
        "Measured difference": f"{with_interval(calibration.mass_kg, width)} kg",
    }


def quality(calibration: Calibration) -> dict[str, str]:
    """What a calibration says about its own fit, as text by label."""
    figures, lines = calibration.diagnostics, _set_payload(calibration)
    parts = [f"{figures[key]} {key}" for key in ("poses", "model") if key in figures]
    if figures.get("poses") == 1:
        parts[0] = "1 pose"
    if "seconds" in figures:
        parts.insert(0, f"{figures['seconds']} s of motion")
    if "rank" in figures:
        parts.append(f"rank {figures['rank']} of {figures.get('required_rank', 10)}")
    if isinstance(condition := figures.get("condition_number"), int | float):
        parts.append(f"condition number {condition:.1f}")
    if parts:
        lines["Fit"] = ", ".join(parts)
    for label, errors in (("Residual RMS", figures), ("Held-out RMS", calibration.held_out)):
        if "force_rmse_N" in errors and "torque_rmse_Nm" in errors:
            lines[label] = _errors(errors["force_rmse_N"], errors["torque_rmse_Nm"])
    if changed := calibration.conventions.changed():
        lines["Conventions"] = ", ".join(f"{name} = {value}" for name, value in changed.items())
    if calibration.push_test:
        verdict = "passed" if calibration.push_test.get("passed") else "failed"
        lines["Push test"] = f"{verdict}, {calibration.push_test.get('time', 'at an unknown time')}"
    return lines


def calibration_table(calibration: Calibration) -> Table:
    """The four results with their intervals."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
    for heading in ("", "Estimate", "± (95%)", "Unit"):
        table.add_column(heading, overflow="fold")
    for value in values(calibration):
        table.add_row(value.label, ", ".join(value.numbers), ", ".join(value.ci95), value.unit)
    return table


def print_findings(findings: Iterable[Finding], console: Console | None = None) -> None:
    """Print each finding on one unwrapped line, blocking ones first, and its advice below."""
    for finding in sorted(findings, key=lambda f: not f.blocking):
        kind, style = ("error", "bold red") if finding.blocking else ("warning", "yellow")
        line = Text.assemble(
            (f"{kind} [{printable(finding.code)}]", style), " ", printable(finding.message)
        )
        if finding.advice:
            line.append(f"\n  {printable(finding.advice)}")
        (console or Console()).print(line, soft_wrap=True)


def print_calibration(calibration: Calibration, console: Console | None = None) -> None:
    """Print the results, then the findings."""
    console = console or Console()
    console.print(calibration_table(calibration))
    for label, text in quality(calibration).items():
        console.print(Text(f" {label}: {printable(text)}"), soft_wrap=True)
    print_findings(calibration.findings, console)


def print_validation(result: Validation, console: Console | None = None) -> None:
    """Print the residual at each pose, then the findings and the verdict."""
    console = console or Console()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for heading in ("Pose", "Force, N", "Torque, N·m", ""):
        table.add_column(heading, justify="right")
    sizes = np.linalg.norm(result.residuals.reshape(-1, 2, 3), axis=2)
    excess = (sizes / [result.force_limit_N, result.torque_limit_Nm]).max(axis=1)
    names = pose_names(result.poses)
    for row in np.sort(np.argsort(-excess)[:_POSES_SHOWN]):
        verdict = Text("ok") if result.passed[row] else Text("too large", "bold red")
        name = Text(printable(names[row]))
        table.add_row(name, f"{sizes[row, 0]:.3f}", f"{sizes[row, 1]:.4f}", verdict)
    console.print(table)
    lines = [f" These are the worst {_POSES_SHOWN} poses."] if len(sizes) > _POSES_SHOWN else []
    lines.append(f" RMS per axis: {_errors(result.force_rmse_N, result.torque_rmse_Nm)}")
    lines.append(f" Limits: {_errors(result.force_limit_N, result.torque_limit_Nm)}")
    console.print(Text("\n".join(lines)), soft_wrap=True)
    print_findings(result.findings, console)
    verdict_text = "Passed" if result.accepted else "Failed"
    console.print(
        Text(f"{verdict_text}: {result.passed.sum()} of {len(sizes)} poses within limits.")
    )


def _errors(force: float, torque: float) -> str:
    return f"{force:.3f} N, {torque:.4f} N·m"


def printable(text: str) -> str:
    """Without control characters, which a terminal would obey, or what UTF-8 cannot hold."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text)
