"""The joint torques that hold an arm with the identified tool."""

from ft_payload_estimator.robot.holding.follower import JointFollower
from ft_payload_estimator.robot.holding.model import HoldingModel, torque_per_ampere
from ft_payload_estimator.robot.options import ArmOptions, HoldingOptions

__all__ = ["ArmOptions", "HoldingModel", "HoldingOptions", "JointFollower", "torque_per_ampere"]
