"""Every finding and stop code in the source has its row in docs/troubleshooting.md."""

import ast
import re
from pathlib import Path

import auto_calibrate
import ft_payload_estimator
from auto_calibrate.routine.stops import ADVICE
from auto_calibrate.store.latch import UNCLEAN_EXIT
from support.mistakes import CONVENTIONS

PAGE = Path(__file__).resolve().parents[3] / "docs" / "troubleshooting.md"
THROUGH_TABLES = ("gravity_sign", "wrench_base_rotated")  # as ADVICE and CONVENTIONS reach Finding


def texts(node):
    if isinstance(node, ast.IfExp):
        return texts(node.body) | texts(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def codes_in_the_source():
    codes = {*ADVICE, *CONVENTIONS, *THROUGH_TABLES, UNCLEAN_EXIT}  # from tables and constants
    for package in (auto_calibrate, ft_payload_estimator):
        for path in Path(package.__file__).parent.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                match node:
                    case ast.Call(
                        func=ast.Name(id="Finding" | "Refusal" | "Latch"), args=[code, *_]
                    ):
                        codes |= texts(code)
                    case ast.Assign(targets=[ast.Name(id="code")], value=code):
                        codes |= texts(code)
    return codes - {""}


def test_the_page_lists_exactly_the_codes_in_the_source():
    listed = re.findall(r"^\| `(\w+)` \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(codes_in_the_source())
