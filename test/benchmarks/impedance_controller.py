"""The ImpedanceController's drift and stiffness on the arm in MuJoCo, and its time for a cycle."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

MAX_DRIFT_RAD, MAX_STIFFNESS_ERROR = 0.005, 0.05
RATE_HZ, CYCLES = 1000, 20_000


def on_the_arm(cell, calibration):
    """Prints a row for each pose. Returns whether the targets were met."""
    from support.impedance import (
        CARTESIAN,
        FLOAT,
        JOINT,
        POSES,
        cartesian_stiffness,
        drift_rad,
        joint_stiffness,
        start,
    )

    def drift(settings, pose, choice="whole_arm"):
        return drift_rad(cell, start(cell, calibration, settings, pose, choice))

    def error(measure, settings, name, pose):
        measured = measure(cell, start(cell, calibration, settings, pose))
        return np.abs(measured / settings[name] - 1).max()

    falling = FLOAT | {"tool.mass_kg": 0.0, "limits.joint_speed": 0.0, "limits.speed_m_s": 0.0}
    print("drift in 5 s (mrad): whole_arm, tool_only, undamped, no tool model; stiffness error")
    met = True
    for pose in POSES:
        drifts = [drift(FLOAT, pose), drift(FLOAT, pose, "tool_only")]
        others = [drift({}, pose), drift(falling, pose)]
        errors = [
            error(cartesian_stiffness, CARTESIAN, "cartesian.stiffness", pose),
            error(joint_stiffness, JOINT, "joint.stiffness", pose),
        ]
        shown = ", ".join(f"{1e3 * value:.2f}" for value in drifts + others)
        print(f"{pose}: {shown}; Cartesian {errors[0]:.2%}, joint {errors[1]:.2%}", flush=True)
        met &= max(drifts) < MAX_DRIFT_RAD and max(errors) < MAX_STIFFNESS_ERROR
    return met


def update_time(folder, urdf, calibration):
    """With every term on, and the loop asleep between its cycles as the manager's is."""
    from ft_payload_estimator.robot import impedance_parameters
    from support.hosted_plugins import HostedPlugins
    from support.impedance import CARTESIAN, JOINT, NAME, PLUGIN, POSES

    parameters = impedance_parameters(calibration, urdf, "tool_only") | CARTESIAN | JOINT
    parameters |= {"null_space.stiffness": 1.0, "null_space.damping": 1.0}
    parameters |= {"feed_forward.inertia": True, "feed_forward.coriolis": True}
    t, moving = np.arange(CYCLES) / RATE_HZ, {}
    for joint, position in zip(parameters["joints"], POSES["askew"], strict=True):
        moving[f"{joint}/position"] = position + 0.1 * (1 - np.cos(t))
        moving[f"{joint}/velocity"] = 0.1 * np.sin(t)
    first = {name: values[0] for name, values in moving.items()}
    controllers = {NAME: (PLUGIN, parameters | {"stop_on_fault": True})}
    with HostedPlugins(folder, urdf, controllers, first, RATE_HZ, paced=True) as host:
        rows = host.run(moving)[NAME]
    for clock in ("cpu", "wall"):
        median, high, worst = np.percentile(rows[f"{clock}_us"], [50, 99.9, 100])
        print(f"update(), {clock} µs: median {median:.1f}, 99.9% {high:.0f}, worst {worst:.0f}")
    return not rows["error"].any() and not rows["heap_calls"].any()


def main():
    if not all(map(find_spec, ("mujoco", "controller_manager", "moveit_msgs"))):
        print("impedance controller: skipped, as it needs MuJoCo and a sourced ROS 2")
        return 0
    from support.mujoco_cell import MujocoCell

    with tempfile.TemporaryDirectory() as folder:
        with MujocoCell(folder, preset="ideal") as cell:
            calibration = cell.calibration()
            met = "--time-only" in sys.argv or on_the_arm(cell, calibration)
        return int(not (update_time(Path(folder), cell.urdf, calibration) and met))


if __name__ == "__main__":
    sys.exit(main())
