"""The embedded cell: an arm, a sensor and their faults on a virtual clock."""
