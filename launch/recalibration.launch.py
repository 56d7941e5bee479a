"""Keep a robot's calibration fresh: the Calibrate action, a schedule and a drift watch."""

from auto_calibrate.ros.launch import demo_config, demo_robot, flag, launch_description, main_node
from auto_calibrate.ros.options import SERVICE_GROUPS

DEMO = {"demo": "true to rehearse on the demo arm with fake controllers. Needs a store of its own."}


def generate_launch_description():
    return launch_description(SERVICE_GROUPS, actions, DEMO)


def actions(parameters, texts):
    if not flag(texts, "demo"):
        return [main_node("recalibration", parameters, texts)]
    defaults = {"wrench_topic": "ft_sensor/wrench", "startup_timeout_s": 90.0}
    fixed = {"moveit_config_package": str(demo_config()), "rehearsal": True}
    return [
        *demo_robot({}, texts),
        main_node("recalibration", defaults | parameters | fixed, texts),
    ]
