"""The manual's commands run, its YAML loads and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_yaml_loads(page):
    for block in blocks(page, "yaml"):
        assert isinstance(yaml.safe_load(block), dict | list), block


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


def test_the_parameters_page_matches_the_declarations():
    script = ROOT / "docs" / "make_parameters.py"
    made = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert made.stdout == (ROOT / "docs" / "parameters.md").read_text(), "run `make docs`"
