"""The manual's examples run, its files load with our own readers, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

import ft_payload_estimator
from auto_calibrate.poses import load_pose_set
from auto_calibrate.ros.options import (
    ONE_SHOT_GROUPS,
    SERVICE_GROUPS,
    parameter_values,
    parse_tool_shape,
)
from auto_calibrate.service import Tool, load_toolbox
from auto_calibrate.sim.scenario import Flaws, load_scenario
from auto_calibrate.sim.scenario.faults import KINDS
from ft_payload_estimator import FitOptions, load_calibration, read_samples
from ft_payload_estimator.compensator import CompensatorOptions
from ft_payload_estimator.export import FORMATS
from ft_payload_estimator.io import read_yaml
from ft_payload_estimator.manual import EstimatorOptions

ROOT = Path(__file__).resolve().parents[2]
DOCS, SOURCE = ROOT / "docs", ROOT / "ros2_ws" / "src"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]
# A key that only one kind of file has, and the reader of that kind.
READERS = {
    "mass_kg": load_calibration,
    "poses": load_pose_set,
    "tools": lambda path: load_toolbox(path, Tool(), parse_tool_shape),
    "payload": load_scenario,
    "mass_com_estimator": lambda path: parameter_values([EstimatorOptions, FitOptions], {}, path),
}


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    shell("auto-calibrate sim --out out", folder)
    return folder


@pytest.mark.parametrize("page", pages_with("bash"))
def test_commands_run(page, demo, tmp_path):
    """A ``bash`` block needs only a rehearsal in out/. Commands for a robot are ``console``."""
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    shell("\n".join(blocks(page, "bash")), tmp_path)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_runs(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_yaml_loads(page, tmp_path):
    path = tmp_path / "example.yaml"
    for block in blocks(page, "yaml"):
        path.write_text(block)
        kinds = READERS.keys() & read_yaml(path).keys()
        assert len(kinds) == 1, f"READERS must tell which kind of file this is:\n{block}"
        READERS[kinds.pop()](path)


@pytest.mark.parametrize(
    ("launch_file", "groups"),
    [
        ("auto_calibrate", ONE_SHOT_GROUPS),
        ("recalibration", SERVICE_GROUPS),
        ("compensate", [CompensatorOptions]),
    ],
)
def test_launch_arguments_are_valid(launch_file, groups):
    text = "".join(block for page in PAGES for block in blocks(page, "console"))
    commands = re.findall(rf" {launch_file}\.launch\.py(.*)", text.replace("\\\n", ""))
    assert commands
    for command in commands:
        arguments = dict(word.split(":=") for word in shlex.split(command, comments=True))
        parameter_values(groups, arguments)


def test_the_example_of_samples_loads(tmp_path):
    (example,) = blocks(DOCS / "files.md", "text")
    (tmp_path / "samples.csv").write_text(example)
    samples = read_samples(tmp_path / "samples.csv")
    assert (samples.wrench[0, 2], samples.orientation[0, 0]) == (16.77, 1.0)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings
            ]


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("api.md", ft_payload_estimator.__all__),
        ("exports.md", FORMATS),
        ("simulation.md", [*KINDS, *Flaws.declarations()]),
    ],
)
def test_a_page_names_all_of_its_subject(page, names):
    text = (DOCS / page).read_text()
    assert [name for name in names if not re.search(rf"`{name}[`(]", text)] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in DOCS.glob("*.md")}


def test_the_parameters_page_matches_the_declarations():
    script = DOCS / "make_parameters.py"
    made = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert made.stdout == (DOCS / "parameters.md").read_text(), "run `make docs`"


def test_the_names_that_release_0_1_made_public_remain():
    functions = {"fit", "load_calibration", "read_samples", "save_calibration"}
    classes = {"Calibration", "Finding", "FitOptions", "InputError", "PayloadError", "Samples"}
    exported = {
        name for name in ft_payload_estimator.__all__ if hasattr(ft_payload_estimator, name)
    }
    assert {*functions, *classes, "__version__"} <= exported


def test_the_paths_that_its_manual_showed_remain():
    assert (files("auto_calibrate.sim") / "demo_arm/demo_arm.urdf").is_file()
    config = SOURCE / "auto_calibrate" / "config"
    for name in ("external_sensor.yaml", "ur_builtin_sensor.yaml"):
        assert "wrench_topic" in parameter_values(ONE_SHOT_GROUPS, {}, config / name)
    launches = ("auto_calibrate", "sim", "recalibration", "compensate")
    paths = [
        config / "auto_calibrate.rviz",
        SOURCE / "ft_payload_estimator/config/estimator.yaml",
        SOURCE / "ft_payload_estimator/config/validator.yaml",
        SOURCE / "ft_payload_estimator/include/ft_payload_estimator/compensation.hpp",
        *(SOURCE / f"auto_calibrate/launch/{name}.launch.py" for name in launches),
        *(ROOT / f"pose_sets/{name}.yaml" for name in ("quick", "standard", "precise", "confined")),
        ROOT / "examples/cpp_compensator/package.xml",
        ROOT / "examples/ros2_control/controllers.yaml",
        ROOT / "examples/ros2_control/unchained.yaml",
    ]
    assert [path for path in paths if not path.is_file()] == []
