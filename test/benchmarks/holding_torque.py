"""How many joint states of the demo arm the holding-torque node answers, and at what cost."""

import os
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from compensator import cpu_s, taken  # which also keeps DDS on this host

RATE_HZ = 500
SECONDS = 5
TARGET_HZ = 200


def main():
    if find_spec("rclpy") is None:
        print("holding torque: skipped, as it needs rclpy")
        return 0
    from sensor_msgs.msg import JointState

    from auto_calibrate.sim import SENSOR_FRAME, urdf_path
    from auto_calibrate.sim.demo import JOINT_NAMES
    from ft_payload_estimator.io import save_calibration
    from support.calibrations import rigid
    from support.live import Probe
    from support.ros import node_command

    with tempfile.TemporaryDirectory() as folder, Probe(Path(folder)) as probe:
        save_calibration(rigid(provenance={"sensor_frame": SENSOR_FRAME}), f"{folder}/cal.yaml")
        files = {"calibration_file": "cal.yaml", "urdf_file": os.fspath(urdf_path())}
        motors = {"gear_ratios": [100], "torque_constants": [0.1]}
        process = probe.start(node_command("holding_torque", **files, **motors))
        states = probe.node.create_publisher(JointState, "joint_states", 100)
        torques = probe.node.create_subscription(JointState, "holding_torque/torque", print, 4000)

        def stream(count):
            start = time.monotonic()
            for i in range(count):
                time.sleep(max(0.0, start + i / RATE_HZ - time.monotonic()))
                states.publish(JointState(name=JOINT_NAMES, position=[1e-3 * i] * 6))
            time.sleep(0.2)
            return taken(torques)

        for _ in range(100):  # until it has started and is discovered
            if stream(10):
                break
        before = cpu_s(process)
        answered = stream(SECONDS * RATE_HZ)
        cost_us = 1e6 * (cpu_s(process) - before) / max(answered, 1)
    print(
        f"holding torque: {answered / SECONDS:.0f} answers a second to {RATE_HZ} joint states "
        f"(target {TARGET_HZ}), {cost_us:.0f} µs of CPU each"
    )
    return int(answered < TARGET_HZ * SECONDS)


if __name__ == "__main__":
    sys.exit(main())
