"""YAML, atomic writes, and our own two formats."""

import errno
import os
import re
from pathlib import Path

import numpy as np
import pytest
import yaml

from ft_payload_estimator import InputError, Samples, load_calibration, read_samples
from ft_payload_estimator.io import (
    MAX_BYTES,
    calibration_from_yaml,
    calibration_to_yaml,
    dump_yaml,
    located,
    parse_yaml,
    read_yaml,
    write_atomic,
)
from ft_payload_estimator.io.samples import append_samples
from support.calibrations import random_calibration
from support.sample_files import poses

STORED = Path(__file__).parent / "format1"
MINIMAL = """\
mass_kg: 0.135617
com_sensor_m: [0.012, -0.018, 0.047]
force_bias_N: [0.08, -0.04, 0.12]
torque_bias_Nm: [2e-3, -0.003, 0.001]
diagnostics: {rank: 10, required_rank: 10, condition_number: 12.3, force_rmse_N: 0.02}
"""
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(40))


def test_numbers_mean_what_they_look_like():
    values = parse_yaml("[1e-3, 045, -.5, 1:30, 2025-01-31, '7', .inf, yes]", "text")
    assert values == [0.001, 45, -0.5, "1:30", "2025-01-31", "7", np.inf, True]


def test_what_is_dumped_reads_back_in_any_reader():
    values = {"texts": ["1e-3", "045", "no", "1:30", "é\n#", ""], "numbers": [1e-9, 1e22, 3, None]}
    text = dump_yaml({**values, "array": np.eye(2), "path": Path("a")})
    expected = {**values, "array": [[1, 0], [0, 1]], "path": "a"}
    assert parse_yaml(text, "text") == yaml.safe_load(text) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_lines_are_known_in_any_encoding(file, encoding):
    text = "# é\r\na: &x {b: 1}\r\nlist:\r\n  - 1\r\n  - {<<: *x, c: é}\r\n"
    document = read_yaml(file(text.encode(encoding)))
    assert document["list"][1] == {"b": 1, "c": "é"}
    assert located("f", document, "list") == "f, line 3"
    assert located("f", document["list"], 1) == "f, line 5"


YAML_FAULTS = {
    "line 3: the key 'a' is repeated from line 1": "a: 1\nb: 2\na: 3\n",
    "Indent with spaces": "a:\n\tb: 1\n",
    "line 2": "a: [1, 2\n",
    "several YAML documents": "a: 1\n---\na: 2\n",
    "!!python/object/apply:os.getcwd is not supported": "a: !!python/object/apply:os.getcwd []",
    "this value is no int": "a: !!int x",
    "a key must be": "[1]: 2",
    "line 1: is nested deeper than the limit of 32": "[" * 100_000,
    "line 32: is nested deeper": CHAIN,
    "limit of 250,000 values, aliases expanded": LAUGHS,
    "line 1: holds more": "&a [*a]",
    "limit of 4 MB": "#" * (MAX_BYTES + 1),
    "is not YAML text": "a: \0",
}


@pytest.mark.parametrize("message", YAML_FAULTS)
def test_bad_yaml_is_named(file, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_yaml(file(YAML_FAULTS[message]))


def test_a_calibration_needs_only_the_promised_keys(file):
    calibration = load_calibration(file(MINIMAL))
    assert (calibration.mass_kg, calibration.torque_bias_Nm[0]) == (0.135617, 0.002)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL.replace("-0.04, ", ""), "line 3: force_bias_N: must be a list of 3"),
        (MINIMAL.replace("0.135617", "0,135"), "line 1: mass_kg: must be a number"),
        (MINIMAL.replace("mass_kg", "mass"), "mass_kg: the key is missing"),
        (MINIMAL + "format: 2", "line 6: format: has format 2"),
        (MINIMAL + "conventions:\n  torque_unit: x", "line 7: conventions.torque_unit"),
        ("", "is empty"),
        ("fx,fy\n1,2\n", "is no calibration"),
    ],
    ids=range(7),
)
def test_a_bad_calibration_is_named_with_its_line(file, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_calibration(file(text))


@pytest.mark.parametrize("seed", range(5))
def test_a_calibration_reads_back_exactly(seed):
    calibration = random_calibration(np.random.default_rng(seed))
    again = calibration_from_yaml(calibration_to_yaml(calibration), "text")
    assert again.to_mapping() == calibration.to_mapping()


def assert_same(first, second):
    for name in ("wrench", "orientation", "t", "pose", "validation"):
        assert np.array_equal(getattr(first, name), getattr(second, name)), name


@pytest.mark.parametrize("width", [3, 4])
def test_samples_read_back_exactly(tmp_path, width):
    plain, rows = poses(), np.arange(8)
    turns = plain.orientation[:, :width]
    turns = turns / np.linalg.norm(turns, axis=1, keepdims=True)
    samples = Samples(plain.wrench, turns, 1.7e9 + rows / 3, rows // 2, rows > 5)
    append_samples(samples, tmp_path / "whole.csv")
    assert_same(read_samples(tmp_path / "whole.csv"), samples)
    for part in (samples[:3], samples[3:3], samples[3:]):
        append_samples(part, tmp_path / "parts.csv")
    assert (tmp_path / "parts.csv").read_text() == (tmp_path / "whole.csv").read_text()
    with pytest.raises(InputError, match="other columns"):
        append_samples(plain, tmp_path / "parts.csv")


@pytest.mark.parametrize("write", [lambda _, path: write_atomic(path, "new"), append_samples])
def test_a_full_disk_leaves_the_old_file_and_is_named(tmp_path, monkeypatch, write):
    path = tmp_path / "samples.csv"
    append_samples(poses(), path)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*samples\.csv'"):
        write(poses(seed=1), path)
    assert_same(read_samples(path), poses())
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_follows_links_and_keeps_permissions(file, tmp_path):
    target = file("old")
    target.chmod(0o640)
    (tmp_path / "link").symlink_to(target)
    write_atomic(tmp_path / "link", "new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o640)


def holds(whole, part):
    """Does ``whole`` have every key of ``part``, at any depth, with the same value?"""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_stored_files_of_format_1_open_whole():
    """Users have files like these. Never write them again: mend the reader instead."""
    calibration = load_calibration(STORED / "calibration.yaml")
    assert holds(
        calibration.to_mapping(), yaml.safe_load((STORED / "calibration.yaml").read_text())
    )
    assert not calibration.extra

    samples = read_samples(STORED / "samples.csv")
    text = np.loadtxt(STORED / "samples.csv", str, delimiter=",", skiprows=1)
    numbers = text[:, 3:].astype(float)
    stored = numbers[:, 4:], numbers[:, :4], text[:, 0], text[:, 1], text[:, 2] == "validation"
    assert_same(samples, Samples(*stored))

    expected = np.loadtxt(STORED / "compensated.csv", delimiter=",", skiprows=1)[:, 2:]
    external = calibration.compensate(samples.wrench, samples.orientation)
    assert external == pytest.approx(expected, abs=1e-12)
