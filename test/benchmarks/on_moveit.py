"""On real MoveIt and ros2_control: how fast a contact stops the arm, and what computing costs."""

import statistics
import sys
import tempfile
import time
from importlib.util import find_spec

CONTACT_N, TRIALS = 25.0, 10
STOP_TARGET_S, COMPUTING_TARGET = 0.150, 0.15


def stop_time(stack, distance_rad):
    """From asking the sensor for a contact to the first joint state at the final position."""
    stack.push(0.0)
    stack.drive()
    run = stack.calibrate()
    stack.wait_until_moving(distance_rad)
    pushed = time.time()
    stack.push(CONTACT_N)
    assert run.wait() == 1 and "contact" in run.output, run.output
    final = stack.states[-1][1]
    moving = max(i for i, (_, positions) in enumerate(stack.states) if positions != final)
    return stack.states[moving + 1][0] - pushed


def main():
    if not all(find_spec(name) for name in ("rclpy", "moveit", "controller_manager")):
        print("on_moveit: skipped, since it needs a sourced ROS 2 with moveit_py and ros2_control")
        return 0
    from support.stack import Stack, read_run

    with tempfile.TemporaryDirectory() as folder, Stack(folder) as stack:
        stack.demo_robot("move_group:=true")
        run = stack.calibrate(attach=True)
        assert run.wait() == 0, run.output
        record = read_run(run)
        stops = [stop_time(stack, 0.05 + 0.03 * trial) for trial in range(TRIALS)]
    share = record["times_s"]["computing"] / record["robot_time_s"]
    print(f"Default run: robot time {record['robot_time_s']:.1f} s, {record['times_s']}")
    print(f"Computing adds {share:.1%} (target: under {COMPUTING_TARGET:.0%})")
    print(
        f"A {CONTACT_N:g} N contact stops the joints in {1e3 * statistics.median(stops):.0f} ms, "
        f"at worst {1e3 * max(stops):.0f} ms of {TRIALS} (target: {1e3 * STOP_TARGET_S:.0f} ms)"
    )
    return int(share >= COMPUTING_TARGET or max(stops) > STOP_TARGET_S)


if __name__ == "__main__":
    sys.exit(main())
