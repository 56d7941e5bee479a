"""The nodes that the launch files start. They only wire things together."""
