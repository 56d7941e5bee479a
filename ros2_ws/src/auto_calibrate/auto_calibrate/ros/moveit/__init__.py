"""MoveItPy in a process of its own: it holds the GIL, takes over signals, and can hang or crash."""
