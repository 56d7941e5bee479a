"""The C++ header, found through its CMake config and fed from the ros-params export."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from ft_payload_estimator.export import ExportOptions, export
from ft_payload_estimator.model import Conventions, tensor
from support.calibrations import BIAS, COM, MASS, random_calibration, random_quaternions, reading
from support.motion_logs import Tool, calibration_of, sweep

HERE = Path(__file__).resolve().parent
PACKAGE = HERE.parents[2] / "ros2_ws" / "src" / "ft_payload_estimator"
PROJECT = f"""
cmake_minimum_required(VERSION 3.16)
project(driver CXX)
find_package(ft_payload_estimator REQUIRED)
add_executable(driver "{HERE / "header_driver.cpp"}")
set_target_properties(driver PROPERTIES CXX_STANDARD 14 NO_SYSTEM_FROM_IMPORTED ON)
target_include_directories(driver SYSTEM PRIVATE ${{EIGEN3_INCLUDE_DIRS}})
target_compile_options(driver PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror -fno-exceptions)
target_link_libraries(driver ft_payload_estimator::compensation)
"""
RIGID = [1, MASS, *COM, *BIAS]


@pytest.fixture(scope="module")
def compensate(tmp_path_factory):
    if not all(map(shutil.which, ("cmake", "make", "c++"))):
        pytest.skip("needs cmake, make and a C++ compiler")
    folder = tmp_path_factory.mktemp("header")
    shutil.copytree(PACKAGE / "include", folder / "prefix/include")
    shutil.copytree(PACKAGE / "cmake", folder / "prefix/share/ft_payload_estimator/cmake")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    for step in (["-B", "build", f"-DCMAKE_PREFIX_PATH={folder}/prefix"], ["--build", "build"]):
        done = subprocess.run(["cmake", *step], cwd=folder, capture_output=True, text=True)
        if "Eigen3Config.cmake" in done.stderr and done.returncode:
            pytest.skip("needs Eigen")
        assert done.returncode == 0, done.stdout + done.stderr

    def run(rows):
        text = "\n".join(" ".join(repr(float(value)) for value in row) for row in rows)
        out = subprocess.check_output(folder / "build" / "driver", input=text, text=True)
        table = np.array([line.split() for line in out.splitlines()], dtype=float)
        return table[:, 0].tolist(), table[:, 1:]

    return run


def test_it_matches_python_on_random_input(compensate):
    rng, rows, expected = np.random.default_rng(0), [], []
    for _ in range(50):
        calibration = random_calibration(rng)
        text = export(calibration, "ros-params", ExportOptions(affine_only=True)).text
        affine = yaml.safe_load(text)["/**"]["ros__parameters"]["payload"]["affine"]
        affine.setdefault("base_R_wrench", np.eye(3).ravel())
        for q in random_quaternions(rng, 10) * rng.uniform(0.96, 1.04):
            wrench = rng.normal(0, 100, 6)
            rows.append([0, *np.hstack(list(affine.values())), *wrench, *q])
            expected.append(calibration.compensate(wrench, q))
    statuses, external = compensate(rows)
    assert statuses == [0] * 500
    assert np.abs(external - expected).max() < 1e-9


def test_the_four_rigid_values_are_enough(compensate):
    quaternions = random_quaternions(np.random.default_rng(1), 20)
    statuses, external = compensate([[*RIGID, *(reading(q) + 1.0), *q] for q in quaternions])
    assert statuses == [0] * 20
    assert np.abs(external - 1.0).max() < 1e-9


def test_bad_input_is_named_and_leaves_the_output_alone(compensate):
    quaternions = [[0, 0, 0, w] for w in (0.0, np.nan, np.inf, 2.0)]
    rows = [[*RIGID, *BIAS, *q] for q in quaternions] + [[*RIGID, *BIAS[:5], np.nan, 0, 0, 0, 1]]
    statuses, external = compensate(rows)
    assert statuses == [1, 1, 1, 1, 2]
    assert (external[:, :5] == BIAS[:5]).all()


def in_motion(tool, sensor_R_frame=None):
    """Rows of wrench, quaternion, and a, ω and α in the base, by differences of a sweep's poses."""
    motion, t, step = sweep(np.random.default_rng(2)), np.linspace(0, 9, 20), 2e-4
    poses = [motion(t + shift) for shift in (-step, 0, step)]
    before, now, after = (Rotation.from_matrix(rotation) for _, rotation in poses)
    first, second = ((b * a.inv()).as_rotvec() / step for a, b in ((before, now), (now, after)))
    acceleration = (poses[0][0] - 2 * poses[1][0] + poses[2][0]) / step**2
    quaternions = (now * (sensor_R_frame or Rotation.identity())).as_quat()
    rates = acceleration, (first + second) / 2, (second - first) / step
    return np.hstack([tool.wrench(motion, t) + BIAS, quaternions, *rates])


def test_it_removes_the_inertial_load_of_a_body_or_a_point_mass(compensate):
    tool, point = Tool.random(np.random.default_rng(0)), Tool(np.array([MASS]), COM[None])
    body = [*tool.com, *tensor(tool.inertia).ravel()]
    rows = [[7, tool.mass, *tool.com, *BIAS, *row, *body] for row in in_motion(tool)]
    statuses, external = compensate(rows + [[3, *RIGID[1:], *row] for row in in_motion(point)])
    assert statuses == [0] * 40
    assert np.abs(external).max() < 1e-4


def test_the_export_of_a_dynamic_calibration_feeds_it_and_a_missing_load_is_named(compensate):
    tool, rpy = Tool.random(np.random.default_rng(0)), (10.0, -20.0, 60.0)
    calibration = replace(calibration_of(tool, BIAS), conventions=Conventions(mounting_rpy_deg=rpy))
    text = export(calibration, "ros-params", ExportOptions(affine_only=True)).text
    affine = yaml.safe_load(text)["/**"]["ros__parameters"]["payload"]["affine"]
    load = affine.pop("inertial_load")
    given = np.hstack([*affine.values(), np.eye(3).ravel()])
    moving = in_motion(tool, Rotation.from_euler("xyz", rpy, degrees=True).inv())
    rows = [[10, *given, *row, *load] for row in moving]
    rows += [[10, *given, *moving[0, :-1], np.nan, *load], [2, *given, *moving[0]]]
    statuses, external = compensate(rows)
    assert statuses == [0] * 20 + [3, 4]
    assert np.abs(external[:20]).max() < 1e-4
    assert (external[20:] == moving[0, :6]).all()
