"""The impedance controller's maths, built with Eigen alone. The cases are in C++."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().with_name("impedance_cases.cpp")
PACKAGE = CASES.parents[3] / "ros2_ws" / "src" / "ft_payload_control"
EIGEN = Path("/usr/include/eigen3")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("c++") or not EIGEN.is_dir():
        pytest.skip("needs a C++ compiler and Eigen")
    program = tmp_path_factory.mktemp("impedance") / "cases"
    # As one unit, so that Eigen is compiled once.
    sources = [f"-include{PACKAGE}/src/impedance/{n}.cpp" for n in ("settings", "control_law")]
    folders = [f"-I{PACKAGE / 'include'}", f"-isystem{EIGEN}"]
    command = ["c++", "-std=c++17", "-DNDEBUG", *folders, *sources, CASES, "-o", program]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return program


@pytest.mark.parametrize("case", re.findall(r'^  \{"(\w+)",', CASES.read_text(), re.MULTILINE))
def test_case(program, case):
    done = subprocess.run([program, case], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
