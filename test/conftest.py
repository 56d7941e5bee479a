"""Keeps ROS tests on this host, and skips what this machine cannot run, saying so."""

import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest

# Set before any rclpy starts, so that no test can reach a real robot.
os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(60 + os.getpid() % 40)
for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY"):
    os.environ.pop(name, None)

# Reports without their figures, which take Matplotlib two seconds.
os.environ.setdefault("FT_PAYLOAD_FIGURES", "0")

# A shell's background job ignores Ctrl-C, and so would every process that a test sends it to.
signal.signal(signal.SIGINT, signal.default_int_handler)

NEEDS = {
    "ros": ["rclpy"],
    "stack": ["rclpy", "tf2_ros", "launch_testing", "moveit", "controller_manager"],
}


class SkippedModule(pytest.Module):
    reason = ""

    def collect(self):
        pytest.skip(self.reason, allow_module_level=True)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    folder = module_path.resolve().relative_to(Path(__file__).resolve().parent).parts[0]
    missing = [name for name in NEEDS.get(folder, []) if find_spec(name) is None]
    if not missing:
        # launch_testing's own hook imports each module, and one that skips itself there ends the
        # whole collection, which then passes with no test run. So it sees launch tests only.
        if "generate_test_description" in module_path.read_text():
            return None
        return pytest.Module.from_parent(parent, path=module_path)
    module = SkippedModule.from_parent(parent, path=module_path)
    module.reason = f"test/{folder} needs a sourced ROS 2 with {', '.join(missing)}"
    return module


@pytest.fixture(scope="session")
def recordings():
    """The folder of real recordings."""
    folder = os.environ.get("FT_RECORDINGS", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FT_RECORDINGS does not name the folder of real recordings")
    return Path(folder)
