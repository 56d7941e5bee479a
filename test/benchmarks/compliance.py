"""The figures of compliance.launch.py, on the MuJoCo cell with the `industrial` sensor.

`python compliance.py [--seed N] [--fitted] [MODE ...]`. The cell is calibrated once, by
auto_calibrate.launch.py, and every mode has its default arguments. Needs the ROS stack.
"""

import argparse
import tempfile
import time
from contextlib import contextmanager

import numpy as np

from auto_calibrate.sim.demo import START_JOINTS
from support.compliance_runs import (
    SERVO_CONFIG,
    assert_ends,
    commanding,
    start_mode,
    store_calibration,
)
from support.mujoco_cell import MujocoCell
from support.stack import FAST

START = np.array(START_JOINTS["floor"])
# Turns of the three wrist joints: the tool looks down, ahead, up, to the side, and askew.
WRISTS = np.radians([[0, 0, 0], [-90, 0, 0], [-180, 0, 0], [0, 55, 90], [-45, -40, -120]])
AXES = np.concatenate([[axis, -axis] for axis in np.eye(3)])
PUSH_N, SPEED_M_S, HALTED_M_S = 10.0, 0.05, 0.005


@contextmanager
def mode(cell, *arguments):
    run = start_mode(cell, *arguments)
    cell.speed(1 if arguments[0] == "servo" else 3)
    yield
    run.ctrl_c()
    assert_ends(run, 0, "holds the arm")


def admittance(cell):
    for wrist, axis in zip(WRISTS, AXES, strict=False):
        cell.reset(START + np.append(np.zeros(3), wrist))
        start = cell.now().position
        with mode(cell, "admittance"):
            rest = cell.run(6.0).position[-1]
            cell.push(PUSH_N * axis)
            pushed = cell.run(8.0).position[-1]
        yield "rest, mm", 1e3 * np.linalg.norm(rest - start)
        yield "yield to 10 N, mm", 1e3 * (pushed - rest) @ axis


def guide(cell):
    with mode(cell, "guide"):
        start = cell.now().position
        cell.push([0.0, 6.0, 0.0], [0.3, 0.0, 0.0])
        cell.run(2.0)
        cell.push()
        released = cell.now().position
        left = cell.run(0.5).position[-1]
        rows = cell.run(60.0)
    yield "moved by hand, mm", 1e3 * np.linalg.norm(left - start)
    yield "run-on, mm", 1e3 * np.linalg.norm(left - released)
    yield "drift in 60 s, mm", 1e3 * np.linalg.norm(rows.position - left, axis=1).max()


def force(cell):
    for interface in ("position", "velocity"):
        cell.reset()
        began = cell.time()
        cell.surface(cell.now().tip[2] - 0.02)
        with mode(cell, "force", f"command_interface:={interface}"):
            cell.wait(lambda: cell.now().contact_N > 0)
            cell.run(1.0)
            held = cell.run(10.0).contact_N
            yield "peak, N", cell.since(began).contact_N.max()
        yield from (("held, N", extreme) for extreme in (held.min(), held.max()))


def servo(cell):
    with mode(cell, "servo", SERVO_CONFIG):
        for axis in (*AXES, *AXES):
            start = cell.now().position
            with commanding(cell, SPEED_M_S * axis):
                # DDS takes a while to find the new publisher.
                cell.wait(lambda start=start: np.linalg.norm(cell.now().position - start) > 1e-3)
                cell.run(0.3)
                began = time.monotonic()
                free = cell.run(1.5)
                yield "simulated time over wall time", 1.5 / (time.monotonic() - began)
                cell.push(-PUSH_N * axis)
                cell.run(0.6)
            rows = cell.since(free.t[-1])
            cell.run(0.4)
            cell.push()
            travel = (free.position[-1] - free.position[0]) @ axis
            yield "speed, mm/s", 1e3 * travel / (free.t[-1] - free.t[0])
            moving = np.gradient(rows.position @ axis, rows.t) > HALTED_M_S
            yield "halt, ms", 1e3 * (rows.t[moving][-1] - rows.t[rows.push_N.any(axis=1)][0])


MODES = {measure.__name__: measure for measure in (admittance, force, guide, servo)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="*", default=list(MODES))
    parser.add_argument("--seed", type=int, default=0, help="Which sensor.")
    parser.add_argument("--fitted", action="store_true", help="Fit without moving the arm.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, MujocoCell(folder, seed=arguments.seed) as cell:
        if arguments.fitted:
            store_calibration(cell)
        else:
            run = cell.calibrate(*FAST, f"store:={folder}/ros_home/auto_calibrate")
            assert run.wait(1800.0) == 0, run.output
        calibrated = cell.time()
        for name in arguments.modes:
            cell.reset()
            figures = {}
            for figure, value in MODES[name](cell):
                figures.setdefault(figure, []).append(value)
            print(f"{name}, until {cell.time() - calibrated:.0f} s after the calibration")
            for figure, values in figures.items():
                print(f"  {figure}: {' '.join(f'{value:.2f}' for value in values)}", flush=True)


if __name__ == "__main__":
    main()
