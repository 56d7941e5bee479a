"""The PayloadCompensator's maths, built with Eigen alone and driven through a pipe."""

import hashlib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ft_payload_estimator.export import compensator_parameters
from ft_payload_estimator.robot import Urdf

TEST = Path(__file__).resolve().parents[1]
WORKSPACE = TEST.parent / "ros2_ws"
EIGEN = Path("/usr/include/eigen3")
# In the order in which the driver reads them.
_SETTINGS = {
    "timeout_s": 0.0,
    **dict.fromkeys(("force_N", "torque_Nm", "speed", "angular_speed", "distance", "angle"), 0.0),
    "dead_band": (0.0, 0.0),
    "saturation": (0.0, 0.0),
    "set_force_N": 0.0,
    "axis": (0.0, 0.0, -1.0),
    "axis_in_base": True,
    "approach_N": 0.0,
}
_LINES_AT_ONCE = 50


def build(folder):
    """The driver. It is kept for as long as its sources stay the same."""
    packages = [WORKSPACE / f"src/ft_payload_{name}/include" for name in ("control", "estimator")]
    driver = TEST / "core/control/compensator_driver.cpp"
    sources = [driver, *(path for p in packages for path in sorted(p.rglob("*.hpp")))]
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:16]
    if not (program := WORKSPACE / "build" / "compensator_driver" / digest).exists():
        flags = ["-std=c++17", "-DEIGEN_DONT_VECTORIZE", f"-isystem{EIGEN}"]
        command = ["c++", *flags, *(f"-I{p}" for p in packages), driver, "-o", folder / digest]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        program.parent.mkdir(parents=True, exist_ok=True)
        Path(shutil.move(folder / digest, f"{program}.{os.getpid()}")).replace(program)
    return program


@dataclass(frozen=True)
class Outputs:
    """A row for each cycle."""

    faults: list[str]
    valid: np.ndarray
    contact: np.ndarray
    external: np.ndarray
    command: np.ndarray


def _chain(urdf, link):
    numbers, pose, count = [], np.eye(4), 0
    for joint in urdf.chain(link):
        pose = pose @ joint.parent_T_child()
        if joint.kind != "fixed":
            axis = joint.element.find("axis").get("xyz").split()
            numbers += [pose.T, np.array(axis, float), joint.kind == "prismatic"]
            pose, count = np.eye(4), count + 1
    return [count, *numbers, pose.T]


def _text(*values):
    return " ".join(map(repr, np.concatenate([np.ravel(v) for v in values]).astype(float).tolist()))


class CompensatorMaths:
    """``output`` is a link's name, or a (4, 4) pose in the link ``sensor``."""

    def __init__(self, program, description, output="sensor", **settings):
        self._process = subprocess.Popen(
            program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        urdf = Urdf(description, "the URDF")
        frame = [1, *_chain(urdf, output)] if isinstance(output, str) else [0, output.T]
        assert settings.keys() <= _SETTINGS.keys()
        print(
            _text(*_chain(urdf, "sensor"), *frame, *(_SETTINGS | settings).values()),
            file=self._process.stdin,
        )

    def close(self):
        self._process.communicate()
        assert self._process.returncode == 0

    def _send(self, lines):
        answers = []
        for first in range(0, len(lines), _LINES_AT_ONCE):
            part = lines[first : first + _LINES_AT_ONCE]
            print("\n".join(part), file=self._process.stdin, flush=True)
            answers += [self._process.stdout.readline() for _ in part]
        assert all(answers), "the driver has aborted: did it allocate?"
        return answers

    def do(self, command):
        """The numbers of its answer."""
        return np.array(self._send([command])[0].split(), float)

    def offer(self, calibration):
        values = compensator_parameters(calibration, sensor_link="sensor")
        values["calibration.tool"] = sum(values["calibration.tool"].encode())
        self.do("offer " + _text(*(v for k, v in values.items() if k.startswith("calibration."))))

    def run(self, periods, raw, positions, velocities=None):
        """(n, 6) readings, and (n, joints) or (joints,) states."""
        count = len(raw)
        states = np.broadcast_arrays(positions, np.nan if velocities is None else velocities)
        joints = np.broadcast_to(np.stack(states, -1), (count, *states[0].shape[-1:], 2))
        rows = np.column_stack([np.broadcast_to(periods, count), raw, joints.reshape(count, -1)])
        answers = [line.split(",") for line in self._send([f"cycle {_text(r)}" for r in rows])]
        table = np.array([numbers.split() for _, numbers in answers], float)
        faults, flags = [fault for fault, _ in answers], table[:, :2].T.astype(bool)
        return Outputs(faults, *flags, table[:, 2:8], table[:, 8:])
