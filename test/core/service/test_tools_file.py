import re
from pathlib import Path

import pytest

from auto_calibrate.poses import load_pose_set, pose_set_to_yaml
from auto_calibrate.ros.options import parse_tool_shape
from auto_calibrate.routine import Settings
from auto_calibrate.service import Tool, load_toolbox
from ft_payload_estimator import InputError

COMMON = Tool(settings=Settings.from_mapping({"max_torque_Nm": 7.0}), shape="sphere 0.1")
MANUAL = Path(__file__).resolve().parents[3] / "docs" / "unattended.md"


def load(folder, text):
    (folder / "tools.yaml").write_text(text)
    return load_toolbox(folder / "tools.yaml", COMMON, parse_tool_shape)


def test_the_manuals_example_overrides_only_what_it_names(tmp_path):
    (example,) = re.findall(r"```yaml\n(format: 1\ntools:.*?)```", MANUAL.read_text(), re.DOTALL)
    gripper, probe = load(tmp_path, example).listed.values()
    assert (gripper.shape, gripper.settings.guard.max_tool_mass_kg) == ("box 0.1 0.1 0.2", 2.0)
    assert (probe.pose_set.name, probe.gates.max_mass_change_kg) == ("confined", 0.02)
    assert probe.settings.guard.max_torque_Nm == 7.0


def test_a_pose_set_is_found_beside_the_file_and_a_lone_tool_is_the_default(tmp_path):
    (tmp_path / "mine.yaml").write_text(pose_set_to_yaml(load_pose_set("quick")))
    toolbox = load(tmp_path, "tools:\n  7: {pose_set: mine.yaml}\n")
    assert toolbox.default == "7"
    assert (toolbox.find("7").pose_set.name, toolbox.find("7").shape) == ("quick", "sphere 0.1")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "lists no tools"),
        ("tools: [a, b]", "lists no tools"),
        ("format: 2\ntools: {a: {}}", "line 1: has format 2"),
        ("tools: {a: {}}\nmax_force_N: 5", "line 2: unknown key"),
        ("tools:\n  a:\n    max_force: 5", "line 3: unknown key 'max_force'. Did you mean"),
        ("tools:\n  a:\n    max_force_N: -5", "line 3: max_force_N: must be from"),
        ("tools:\n  a:\n    tool_shape: box 1", "line 3: tool_shape: 'box 1' is no shape"),
        ("tools:\n  a:\n    pose_set: 3", "line 3: pose_set: must be text"),
        ("tools:\n  a: {pose_set: gone.yaml}", "gone.yaml"),
        ("tools:\n  a: {pose_set: confind}", "Did you mean 'confined'"),
        ("tools:\n  a: box", "line 2: a must hold parameters"),
        ("tools:\n  my tool: {}", "line 2: 'my tool' is no name"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, says):
    with pytest.raises(InputError) as caught:
        load(tmp_path, text)
    assert says in str(caught.value)
