"""The PayloadCompensator's interfaces, for the arm of `motion_logs` with the sensor ``ft``."""

import numpy as np

PLUGIN = "ft_payload_control/PayloadCompensator"
CHANNELS = [f"{kind}.{axis}" for kind in ("force", "torque") for axis in "xyz"]


def named_states(raw, positions, velocities=None):
    """From (6,) or (n, 6) arrays."""
    states = {f"ft/{channel}": raw[..., i] for i, channel in enumerate(CHANNELS)}
    for kind, values in (("position", positions), ("velocity", velocities)):
        if values is not None:
            states |= {f"joint{i + 1}/{kind}": values[..., i] for i in range(6)}
    return states


def wrenches(rows, kind="external"):
    """(n, 6) from the rows of the controller ``ours``."""
    return np.column_stack([rows[f"ours/{kind}/{channel}"] for channel in CHANNELS])
