"""Arms other than the demo arm, as URDF text."""

import numpy as np

from auto_calibrate.planner import Chain


def serial_urdf(joints):
    """``joints`` are (type, axis, xyz, rpy) from the base. The last link is called ``sensor``."""
    links = ["base", *(f"link{i}" for i in range(1, len(joints))), "sensor"]
    parts = [f'<link name="{link}"/>' for link in links]
    for i, (kind, axis, xyz, rpy) in enumerate(joints):
        parts.append(
            f'<joint name="j{i}" type="{kind}"><parent link="{links[i]}"/>'
            f'<child link="{links[i + 1]}"/><origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>'
            '<limit lower="-2.1" upper="2.1" effort="1" velocity="1"/></joint>'
        )
    return f'<robot name="arm">{"".join(parts)}</robot>'


def seven_joint_arm():
    """A chain with alternating axes and a spherical wrist, and joints at which it looks down."""
    lengths = (0.15, 0.2, 0.2, 0.2, 0.2, 0.2, 0.12)
    joints = [
        ("revolute", "0 1 0" if i % 2 else "0 0 1", f"0 0 {length}", "0 0 0")
        for i, length in enumerate(lengths)
    ]
    chain = Chain(serial_urdf(joints), [f"j{i}" for i in range(7)], "sensor")
    return chain, np.array([0.0, 0.5, 0.0, 1.4, 0.0, np.pi - 1.9, 0.0])
