"""The columns x, y and z, which only motion uses."""

import numpy as np
import pytest

from ft_payload_estimator import InputError, read_samples
from support.motion_logs import urdf
from support.sample_files import HEADER, poses, table

POSES = poses()
METRES = np.random.default_rng(0).uniform(0.2, 0.8, (len(POSES), 3))


def with_positions(names, *values):
    return table(f"{names},{HEADER}", *values, POSES.orientation, POSES.wrench)


@pytest.mark.parametrize(
    ("names", "scale", "options"),
    [
        ("x,y,z", 1, {}),
        ("X,Y,Z", 1000, {}),
        ("X [mm],Y [mm],Z [mm]", 1000, {}),
        ("x_cm,y_cm,z_cm", 100, {}),
        ("pos_x (in),pos_y (in),pos_z (in)", 1 / 0.0254, {}),
        ("/pose/position/x,/pose/position/y,/pose/position/z", 1, {}),
        ("px,py,pz", 100, {"position_unit": "cm"}),
        ("TcpX,TcpY,TcpZ", 1, {}),
        ("actual_TCP_pose_0,actual_TCP_pose_1,actual_TCP_pose_2", 1, {}),
        ("east,north,up", 1000, {"columns": "x[mm]=east,y=north,z=up"}),
    ],
)
def test_headings_and_units(file, names, scale, options):
    samples = read_samples(file(with_positions(names, METRES * scale)), **options)
    assert samples.position == pytest.approx(METRES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (with_positions("x,y,z", METRES * 100), "--position-unit"),
        (with_positions("x [yd],y [yd],z [yd]", METRES), "'yd'"),
        (with_positions("x,y,z", METRES).replace(str(METRES[2, 1]), "n/a"), "line 4"),
        (with_positions("tcp_x,tcp_y,tcp_z,ee_x,ee_y,ee_z", METRES, METRES), "could each be"),
    ],
)
def test_a_fault_in_them_matters_only_to_motion(file, text, cause):
    samples = read_samples(file(text))
    assert samples.position is None and (samples.wrench == POSES.wrench).all()
    with pytest.raises(InputError, match=cause):
        read_samples(file(text), motion=True)


def test_a_bare_quaternion_and_a_velocity_are_no_position(file):
    text = table(
        "x,y,z,w,vel_x,vel_y,vel_z,fx,fy,fz,tx,ty,tz", POSES.orientation, METRES, POSES.wrench
    )
    assert read_samples(file(text), motion=True).position is None


def test_a_sliding_joint_moves_the_sensor(file):
    robot = file(urdf().replace('type="revolute"', 'type="prismatic"', 1), "arm.urdf")
    joints = np.zeros((len(POSES), 6))
    joints[:, 0] = 1000 * METRES[:, 0]
    text = table("j1 [mm],j2,j3,j4,j5,j6,fx,fy,fz,tx,ty,tz", joints, POSES.wrench)
    samples = read_samples(file(text), urdf=robot, sensor_frame="sensor")
    assert samples.position == pytest.approx(
        np.outer(METRES[:, 0], [0, 0, 1]) + np.array([0.6, 0.1, 0.36])
    )
