"""Make a calibrated arm compliant, until Ctrl-C or a fault gives it back to its controller."""

from auto_calibrate.compliance import ComplianceOptions
from auto_calibrate.ros.launch import flag, launch_description, main_node

HELP = {
    "demo": "true to show the mode on the demo arm, with a command that pushes its tool.",
    "namespace": "The robot's namespace. Empty: that of the only controller manager.",
    "use_sim_time": "true to follow /clock. That is also done whenever the manager does.",
}


def generate_launch_description():
    return launch_description([ComplianceOptions], actions, HELP)


def actions(parameters, texts):
    if flag(texts, "demo"):
        from auto_calibrate.ros.compliance.demo import demo_actions  # the simulator loads slowly

        return demo_actions(parameters, texts)
    return [main_node("compliance", parameters, texts)]
