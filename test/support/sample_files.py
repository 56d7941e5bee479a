"""Made-up samples, and text files that hold them."""

import numpy as np
from scipy.spatial.transform import Rotation

from ft_payload_estimator import Samples
from support.calibrations import random_quaternions, reading

HEADER = "qx,qy,qz,qw,fx,fy,fz,tx,ty,tz"


def poses(count=8, seed=0):
    rng = np.random.default_rng(seed)
    turns = random_quaternions(rng, count)
    return Samples(reading(turns) + rng.normal(0, np.repeat([0.01, 2e-4], 3), (count, 6)), turns)


def table(header, *columns, separator=","):
    rows = np.column_stack(columns).tolist()
    lines = [separator.join(map(str, row)) for row in rows]
    return "".join(line + "\n" for line in ([header] if header else []) + lines)


def text_of(samples):
    return table(HEADER, samples.orientation, samples.wrench)


def swing(t):
    """The orientation of an arm that holds a pose for 1 s, then takes 1 s to reach the next."""
    corners = np.radians([(0, 0), (60, 0), (0, 60), (-60, 0), (0, -60), (40, 40), (-40, 40)])
    times = np.arange(2 * len(corners))
    angles = [np.interp(t, times, np.repeat(column, 2)) for column in corners.T]
    return Rotation.from_euler("XY", np.column_stack([np.pi + angles[0], angles[1]]))


def degrees_apart(first, second):
    return np.degrees((Rotation.from_quat(first).inv() * Rotation.from_quat(second)).magnitude())


def demo_orientations(joints):
    """The quaternions of the demo arm's sensor, by Pinocchio."""
    import pinocchio as pin

    from auto_calibrate.sim.demo import urdf_path

    model = pin.buildModelFromXML(urdf_path().read_text())
    data, frame, quaternions = model.createData(), model.getFrameId("ft_sensor"), []
    for q in joints:
        pin.framesForwardKinematics(model, data, q)
        quaternions.append(Rotation.from_matrix(data.oMf[frame].rotation.copy()).as_quat())
    return np.array(quaternions)
