"""The node of compliance.launch.py, and its demo."""
