"""compliance.launch.py on a `Stack`, as a user starts it."""

import threading
from contextlib import contextmanager
from dataclasses import replace

from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState

from auto_calibrate.ros.launch import demo_config
from auto_calibrate.store import Store
from ft_payload_estimator import save_calibration
from support.launches import PATIENCE_S

SERVO_CONFIG = f"moveit_config_package:={demo_config()}"
READY = "The arm is compliant"
NOISE = ("Traceback", "process has died", "Caught exception")


def launch_mode(stack, mode, *arguments):
    """With a heartbeat that forgives a starved machine, unless ``arguments`` set another."""
    patient = (f"startup_timeout_s:={PATIENCE_S}", "heartbeat_timeout_s:=5.0")
    return stack.launch(
        "auto_calibrate", "compliance.launch.py", f"mode:={mode}", *patient, *arguments
    )


def start_mode(stack, mode, *arguments):
    """The launch, once it has the arm."""
    run = launch_mode(stack, mode, *arguments)
    run.wait_for_output(READY)
    return run


def assert_ends(run, status, words):
    assert run.wait() == status, run.output
    assert words in run.output, run.output
    assert not [noise for noise in NOISE if noise in run.output], run.output


def newest_joints(stack):
    """The positions by name in the next joint state, for a `Stack` that does not follow them."""
    heard = []
    subscription = stack.node.create_subscription(JointState, "joint_states", heard.append, 1)
    stack.wait(lambda: heard)
    stack.node.destroy_subscription(subscription)
    return dict(zip(heard[0].name, heard[0].position, strict=True))


def store_calibration(cell, **changes):
    """Make the `MujocoCell`'s calibration of now active in the robot's store, and return that."""
    store, calibration = Store(cell.folder / "ros_home" / "auto_calibrate"), cell.calibration()
    provenance = {**calibration.provenance, "wrench_topic": "/ft_broadcaster/wrench"}
    path = store.history().active_path
    path.parent.mkdir(parents=True, exist_ok=True)
    save_calibration(replace(calibration, provenance=provenance, **changes), path)
    return store


@contextmanager
def commanding(stack, linear, frame="base_link"):
    """Publish a velocity in m/s for the mode servo."""
    publisher = stack.node.create_publisher(TwistStamped, "compliance/twist", 1)
    message, done = TwistStamped(), threading.Event()
    message.header.frame_id = frame
    message.twist.linear.x, message.twist.linear.y, message.twist.linear.z = map(float, linear)

    def publish():
        while not done.wait(0.02):
            publisher.publish(message)

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        stack.node.destroy_publisher(publisher)
