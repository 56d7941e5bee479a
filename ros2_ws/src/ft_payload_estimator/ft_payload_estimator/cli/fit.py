"""Estimate mass, centre of mass and bias from samples; with --model dynamic also inertia.

The calibration is written only if it is accepted. A run's samples.csv is fitted with the options
in the run.yaml beside it, unless flags say otherwise.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import cast

from ft_payload_estimator.cli import flags, inputs, known_weight
from ft_payload_estimator.cli.push_test import add_push_arguments
from ft_payload_estimator.diagnosis import Push, find_pushes, judge_pushes, with_push_test
from ft_payload_estimator.errors import ExitCode, InputError
from ft_payload_estimator.estimation import FitOptions
from ft_payload_estimator.fitting import fit, settle_by_pushes
from ft_payload_estimator.io import (
    check_outputs,
    located,
    read_yaml,
    save_calibration,
    write_atomic,
)
from ft_payload_estimator.model import Provenance
from ft_payload_estimator.version import FORMAT, check_format

NAME = "fit"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command line."""
    parser.add_argument("-o", "--output", metavar="CAL.yaml", help="the calibration to write")
    parser.add_argument("--report", metavar="FILE.html", help="a report to write, even if rejected")
    parser.add_argument(
        "--push-test",
        metavar="PUSHES",
        help="recorded pushes, as for push-test. They choose among set-ups that fit the samples.",
    )
    add_push_arguments(parser)
    flags.add_flags(parser, FitOptions, "the model and the data's conventions")
    inputs.add_samples(parser)
    known_weight.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Fit, print the result and write the files."""
    from ft_payload_estimator.report import print_calibration, render_report

    samples_path = Path(args.samples)
    run_file = samples_path.parent / "run.yaml"
    of_run = samples_path.name == "samples.csv" and run_file.is_file()
    read = [*inputs.sample_paths(args), run_file if of_run else None, args.push_test]
    if second := known_weight.second_recording(args):
        read += inputs.sample_paths(second)
    check_outputs({"-o": args.output, "--report": args.report}, read)
    recorded, provenance = _of_run(run_file) if of_run else (None, {})
    options = flags.from_flags(args, FitOptions, recorded)
    moving = options.model == "dynamic"
    if moving and args.push_test:
        advice = "Fit without it, then give the result to ft-payload push-test."
        raise InputError("needs poses at rest", where="--push-test", advice=advice)
    recording = inputs.recording(args, motion=moving)
    if recording.compensated:
        options = replace(options, sensor_compensates=True)
    samples = recording.raw(options)
    pushes = _pushes(args, options) if args.push_test else []
    with inputs.about(args.samples):
        if pushes:
            options = settle_by_pushes(samples, options, pushes, args.pushes, args.push_point_m)
        if second:
            calibration = known_weight.fit(samples, second, options)
        else:
            calibration = fit(samples, options)
    if pushes:
        test = judge_pushes(calibration, pushes, args.pushes, args.push_point_m)
        print("\n".join(test.lines))
        calibration = with_push_test(calibration, test)
    provenance |= calibration.provenance | recording.frames | {"samples": samples_path.name}
    calibration = replace(calibration, provenance=provenance)

    if args.report:
        verdict = "accepted" if calibration.accepted else "rejected"
        page = render_report(calibration, samples, verdict=verdict, in_motion=moving)
        write_atomic(args.report, page)
    if calibration.accepted and args.output:
        save_calibration(calibration, args.output)
    print_calibration(calibration)
    if second:
        known_weight.print_gain(calibration)
    if not calibration.accepted:
        print(f"Rejected. {args.output} was not written." if args.output else "Rejected.")
        return ExitCode.REJECTED
    print(f"Accepted. Wrote {args.output}." if args.output else "Accepted. -o would save it.")
    return ExitCode.ACCEPTED


def _pushes(args: argparse.Namespace, options: FitOptions) -> list[Push]:
    """The recorded pushes. Their file is read like the samples', but holds its own orientation."""
    one_file = {"samples": args.push_test, "orientation_file": "", "orientation_columns": ""}
    recording = inputs.recording(argparse.Namespace(**vars(args) | one_file))
    with inputs.about(args.push_test):
        pushes = find_pushes(recording.raw(options), finished=True)
        judge_pushes(options, pushes, args.pushes)  # to say of this file what is wrong with it
    return pushes


def _of_run(path: Path) -> tuple[FitOptions | None, Provenance]:
    """A run's options, and its provenance: exports need the frames in that."""
    record = read_yaml(path)
    if not isinstance(record, dict) or record.get("fit_options") is None:
        return None, {}
    check_format(record.get("format", FORMAT), located(path, record, "format"))
    where = f"{located(path, record, 'fit_options')}: fit_options"
    if not isinstance(record["fit_options"], dict):
        raise InputError("must hold keys with values", where=where, advice="Mend or delete it.")
    options = FitOptions.from_mapping(record["fit_options"], where)
    print(f"note: using the fit options in {path}.", file=sys.stderr)
    provenance = record.get("provenance")
    return options, cast(Provenance, provenance) if isinstance(provenance, dict) else {}
