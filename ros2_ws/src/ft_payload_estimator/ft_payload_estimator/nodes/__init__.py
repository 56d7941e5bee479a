"""ROS 2 nodes around the estimator. They only wire things together."""
