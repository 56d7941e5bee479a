"""The guided push test: ask for each push, wait for it, and record the verdict."""

import time
from collections.abc import Iterator
from pathlib import Path

from ft_payload_estimator.diagnosis import (
    Push,
    find_pushes,
    judge_pushes,
    push_prompt,
    with_push_test,
)
from ft_payload_estimator.errors import ExitCode, InputError, PayloadError
from ft_payload_estimator.io import check_outputs, load_calibration, save_calibration
from ft_payload_estimator.io.samples import append_samples
from ft_payload_estimator.manual.options import PushTestOptions
from ft_payload_estimator.model import Samples
from ft_payload_estimator.report import print_findings
from ft_payload_estimator.robot import for_tf
from ft_payload_estimator.signals import disturbance

REST_S = 0.5


def push_test_by_hand(stream: Iterator[Samples], options: PushTestOptions) -> ExitCode:
    """Guide the user through the pushes in ``stream``, whose times count from its start.

    A failed test is recorded too, so that nothing takes the calibration until a test passes.
    """
    prompts = [push_prompt(direction) for direction in options.directions]
    if len(prompts) < 2:
        raise InputError("needs two pushes or more, such as down,+x", where="pushes")
    path = options.calibration_path
    stamp = time.strftime("%Y%m%d_%H%M%S")
    recording = (path.parent if path else Path()) / f"pushes_{stamp}.csv"
    check_outputs({"the recording": recording}, [])
    samples, pushes = _guide(stream, prompts, options.push_timeout_s)
    append_samples(samples, recording)
    print(f"The pushes are in {recording}.")
    if path is None:
        flag = f"--push-test {recording} --pushes={','.join(options.directions)}"
        print(f"To let them decide a fit: ft-payload fit SAMPLES {flag}")
        return ExitCode.ACCEPTED
    calibration = load_calibration(path)  # a run may have replaced it by now
    judged = for_tf(calibration) if options.sensor_frame else calibration
    test = judge_pushes(judged, pushes, options.directions, options.push_point_m or None)
    print("\n".join(test.lines))
    print_findings(test.findings)
    save_calibration(with_push_test(calibration, test), path)
    if test.passed:
        print(f"Passed. {path} records that.")
        return ExitCode.ACCEPTED
    print(f"Failed. {path} is marked as rejected until a push test passes.")
    return ExitCode.REJECTED


def _guide(
    stream: Iterator[Samples], prompts: list[str], timeout_s: float
) -> tuple[Samples, list[Push]]:
    print("Keep the arm still and stiff, and do not touch the tool yet.", flush=True)
    samples = next(stream)
    while _end_s(samples) < REST_S:
        samples = Samples.join([samples, next(stream)])
    if disturbance(samples.wrench) is not None:
        advice = "Let the arm rest, and wait for the prompt before you push."
        raise PayloadError("the wrench was not steady before the first push", advice=advice)
    pushes: list[Push] = []
    for number, prompt in enumerate(prompts, start=1):
        print(f"Push {number} of {len(prompts)}: {prompt}", flush=True)
        deadline = _end_s(samples) + timeout_s
        while len(pushes) < number:
            if _end_s(samples) > deadline:
                held = len(find_pushes(samples, finished=True)) >= number
                problem = "the force did not return to rest" if held else "no push was felt"
                advice = "Check that wrench_topic is this sensor's, and start again."
                raise PayloadError(f"{problem} within {timeout_s:g} s", advice=advice)
            samples = Samples.join([samples, next(stream)])
            pushes = find_pushes(samples)
    return samples, pushes


def _end_s(samples: Samples) -> float:
    assert samples.t is not None
    return float(samples.t[-1])
