"""The routine on ROS 2: MoveIt 2, tf2, subscriptions and nodes."""
