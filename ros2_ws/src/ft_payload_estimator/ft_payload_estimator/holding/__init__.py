"""The joint torques that hold an arm with the identified tool."""
