"""What a user may say about the poses or the sweep of a run."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.estimation import FORCE_SCATTER_N, TORQUE_SCATTER_NM
from ft_payload_estimator.parameters import Parameters, parameter

SHORTEST_SWEEP_S, LONGEST_SWEEP_S = 4.0, 60.0


@dataclass(frozen=True)
class TourOptions(Parameters):
    """Limits that bind every pose and path, and the accuracy that generated poses aim for."""

    max_tilt_deg: float = parameter(
        60.0, "Largest tilt of the sensor from the reference pose.", low=5.0, high=180.0
    )
    roll_limits_deg: tuple[float, ...] = parameter(
        (-180.0, 180.0), "Least and greatest roll of a pose.", low=-180.0, high=180.0, length=2
    )
    pitch_limits_deg: tuple[float, ...] = parameter(
        (-180.0, 180.0), "Least and greatest pitch of a pose.", low=-180.0, high=180.0, length=2
    )
    reference: str = parameter(
        "auto",
        "Where the sensor's z axis points at the reference pose. auto is down, but up for "
        "generated poses if the axis starts within 45° of up and down cannot be had. A pose set "
        "can also ask for up.",
        choices=("auto", "down", "up"),
    )
    poses: int = parameter(
        9, "Poses to generate for the fit, counting the reference.", low=4, high=60
    )
    validation_poses: int = parameter(
        2, "Validation poses to generate when the pose set has none.", low=1, high=20
    )
    max_poses: int = parameter(
        24, "Most poses to fit when poses are added to meet a tolerance.", low=4, high=60
    )
    max_sensor_shift_m: float = parameter(
        0.25, "How far the sensor may stray from where it starts.", low=0.005, high=10.0
    )
    max_joint_travel_deg: float = parameter(
        120.0, "How far each joint may rotate from where it starts (cables).", low=5.0, high=720.0
    )
    mass_tolerance_kg: float = parameter(
        0.0,
        "Generated poses stop early, or are added, to bring the 95% interval of the mass to this. "
        "The sensor's gain_tolerance, which no pose reduces, comes on top. 0 is off.",
        low=0.0,
    )
    com_tolerance_m: float = parameter(
        0.0, "The same for each component of the centre of mass. 0 is off.", low=0.0
    )
    expected_mass_kg: float = parameter(
        1.0, "The tool's rough mass, used only to predict accuracy before moving.", low=0.001
    )
    expected_lever_m: float = parameter(
        0.06,
        "The rough distance of its centre from the sensor, used likewise.",
        low=0.0,
        high=5.0,
    )
    expected_scatter_N: float = parameter(
        FORCE_SCATTER_N, "The sensor's force scatter between poses, used likewise.", low=1e-6
    )
    expected_scatter_Nm: float = parameter(
        TORQUE_SCATTER_NM, "The sensor's torque scatter between poses, used likewise.", low=1e-8
    )
    pose_seed: int = parameter(0, "The same seed generates the same poses.", low=0, high=2**63)
    method: str = parameter(
        "poses",
        "poses: measure at rest in several poses. sweep: measure along one smooth motion, which is "
        "quicker and also gives the inertia and the wrench's delay.",
        choices=("poses", "sweep"),
    )
    sweep_time_s: float = parameter(
        0.0,
        "How long a sweep lasts, from 4 s on. 0 follows from the speeds: 14 s at 0.5 rad/s.",
        low=0.0,
        high=LONGEST_SWEEP_S,
    )
    sweep_frequency_hz: float = parameter(
        2.0,
        "The highest frequency in a sweep. Keep it under a third of that at which the arm rings.",
        low=0.5,
        high=3.0,
    )
    expected_gyration_m: float = parameter(
        0.06,
        "The tool's rough radius of gyration about its centre, used only to predict how well a "
        "sweep shows the inertia.",
        low=0.001,
        high=5.0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0.0 < self.sweep_time_s < SHORTEST_SWEEP_S:
            raise InputError(
                f"{self.sweep_time_s:g} s is too short to fit",
                where="sweep_time_s",
                advice=f"Give {SHORTEST_SWEEP_S:g} s or more, or 0.",
            )
        for name in ("roll_limits_deg", "pitch_limits_deg"):
            low, high = getattr(self, name)
            if not low <= 0.0 <= high:
                raise InputError(
                    f"[{low:g}, {high:g}] leaves out the reference pose",
                    where=name,
                    advice="Give the least value first, and a range that includes 0.",
                )
