"""What an export may need to know besides the calibration."""

from dataclasses import dataclass

from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class ExportOptions(Parameters):
    """Each is a flag of ``ft-payload export``."""

    sensor_frame: str = parameter(
        "",
        "The frame whose orientation the fit was given. Default: as the run recorded. The run's "
        "flange may be named too, or with --urdf any link that is fixed to it, and the values are "
        "then converted.",
    )
    base_frame: str = parameter(
        "", "The frame in which that orientation was given. Default: as the run recorded."
    )
    world_frame: str = parameter(
        "", "admittance: a link whose z axis points up, for a base that is not upright."
    )
    node: str = parameter("", "The name of the node or controller, if it is not the usual one.")
    active_params: str = parameter(
        "",
        "The broadcaster's parameters during the calibration, if it had offsets or multipliers "
        "then: its parameter file, or the output of `ros2 param dump`.",
    )
    behind_broadcaster: bool = parameter(
        False, "The wrench comes from a broadcaster whose export has mended its signs and units."
    )
    affine_only: bool = parameter(
        False, "ros-params: write only payload.affine.*, which can hold any convention."
    )
    flange_to_sensor: tuple[float, ...] = parameter(
        (),
        "The sensor frame on the flange: x y z in m, roll pitch yaw in rad, as in a URDF. For the "
        "formats that name a frame, --sensor-frame names that flange.",
        length=6,
        low=-6.3,
        high=6.3,
    )
    preset_com_flange_m: tuple[float, ...] = parameter(
        (),
        "ur, franka: the centre of the payload that was set on the robot during the calibration, "
        "from the flange, as the pendant shows it. It replaces the one that the fit was told.",
        length=3,
        low=-2.0,
        high=2.0,
    )
    adapter_mass_kg: float = parameter(
        0.0, "Mass on the robot's side of the sensor: its body and adapter.", low=0.0, high=100.0
    )
    adapter_com_m: tuple[float, ...] = parameter(
        (),
        "The centre of that mass from the flange. Default: halfway to the sensor frame.",
        length=3,
        low=-2.0,
        high=2.0,
    )
    end_effector_mass_kg: float = parameter(
        0.0, "franka: the end effector that is already configured.", low=0.0, high=100.0
    )
    end_effector_com_m: tuple[float, ...] = parameter(
        (), "franka: its centre of mass from the flange.", length=3, low=-2.0, high=2.0
    )
    adapter_inertia_kgm2: tuple[float, ...] = parameter(
        (),
        "With a measured inertia: the adapter's ixx iyy izz ixy ixz iyz, about its centre and "
        "along the flange's axes. Default: it counts as a point mass.",
        length=6,
        low=-10.0,
        high=10.0,
    )
    end_effector_inertia_kgm2: tuple[float, ...] = parameter(
        (), "franka: the same for the configured end effector.", length=6, low=-10.0, high=10.0
    )
    urdf: str = parameter("", "The robot's URDF, which places the link that --sensor-frame names.")
