"""Joint positions in place of an orientation."""

import numpy as np
import pytest

from auto_calibrate.sim.demo import JOINT_NAMES, urdf_path
from ft_payload_estimator import InputError, load_calibration, read_samples
from support.calibrations import MASS, reading
from support.sample_files import degrees_apart, demo_orientations, table

JOINTS = np.random.default_rng(0).uniform(-3, 3, (8, 6))
Q = demo_orientations(JOINTS)
WRENCH, ARM = "fx,fy,fz,tx,ty,tz", {"urdf": urdf_path(), "sensor_frame": "ft_sensor"}


def headed(pattern, names=range(1, 7)):
    return ",".join(map(pattern.format, names))


@pytest.mark.parametrize(
    ("header", "values", "columns"),
    [
        (headed("{}", JOINT_NAMES[::-1]), JOINTS[:, ::-1], ""),
        (headed("/joint_states/{}/position", JOINT_NAMES), JOINTS, ""),
        (headed("{} [deg]", JOINT_NAMES), np.degrees(JOINTS), ""),
        (headed("q{}") + "," + headed("v{}"), np.c_[JOINTS, -JOINTS], ""),
        (headed("A{}"), np.degrees(JOINTS), ""),
        (
            headed("target_q_{}", range(6)) + "," + headed("actual_q_{}", range(6)),
            np.c_[-JOINTS, JOINTS],
            "",
        ),
        (
            headed("{}", "SLURBT"),
            JOINTS,
            headed("{0[0]}={0[1]}", zip(JOINT_NAMES, "SLURBT", strict=True)),
        ),
        (headed("{}", "SLURBT"), JOINTS, headed("j{}") + "," + WRENCH),
    ],
    ids=range(8),
)
def test_headings_of_joints(file, header, values, columns):
    path = file(table(f"{header},{WRENCH}", values, reading(Q)))
    assert degrees_apart(read_samples(path, columns=columns, **ARM).orientation, Q).max() < 1e-6


def test_a_fit_from_a_file_of_joints_records_its_frames(ft_payload, file):
    wrench, joints = file(table(WRENCH, reading(Q))), file(table(headed("J{}"), JOINTS), "q.csv")
    flags = ("--orientation-file", joints, "--urdf", urdf_path(), "-o", "cal.yaml")
    assert "Give --sensor-frame" in ft_payload("fit", wrench, *flags)[1]
    assert ft_payload("fit", wrench, *flags, "--sensor-frame", "ft_sensor")[0] == 0
    assert load_calibration("cal.yaml").mass_kg == pytest.approx(MASS, rel=1e-4)
    assert load_calibration("cal.yaml").provenance["sensor_frame"] == "ft_sensor"


@pytest.mark.parametrize("count", [5, 7])
def test_another_number_of_joints_is_refused(file, count):
    header = headed("q{}", range(1, count + 1))
    with pytest.raises(InputError, match="the URDF has 6 joints up to the sensor"):
        read_samples(file(table(f"{header},{WRENCH}", np.ones((8, count)), reading(Q))), **ARM)
