"""What a user can say about files that do not explain themselves."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import ANGLE_CHOICES
from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class ReadOptions(Parameters):
    """How to read samples. Our own files need none of these."""

    columns: str = parameter(
        "",
        "The name of every column in turn, as in t,fx,fy,fz,tx,ty,tz, with _ for one to ignore. "
        "Or NAME=HEADING for the columns whose headings are unknown or ambiguous.",
    )
    orientation_file: str = parameter("", "A second file or bag, which holds the orientation.")
    orientation_columns: str = parameter("", "As columns, for that file.")
    pair_by: str = parameter(
        "auto",
        "How the rows of two files belong together. auto: by time if both have it.",
        choices=("auto", "row", "time"),
    )
    time_unit: str = parameter(
        "auto",
        "Of a time column whose heading has none. auto: Unix time by its size, otherwise seconds.",
        choices=("auto", "s", "ms", "us", "ns", "days"),
    )
    angle_unit: str = parameter(
        "auto",
        "Of angles whose headings have none. auto: degrees if any exceeds 2π, otherwise radians.",
        choices=("auto", "deg", "rad"),
    )
    angles: str = parameter(
        "auto",
        "What three angles mean. fixed-xyz is R = Rz Ry Rx, as in a URDF, and moving-xyz is "
        "R = Rx Ry Rz. auto: what the headings say, or else the one that fits the forces.",
        choices=("auto", *ANGLE_CHOICES),
    )
    position_unit: str = parameter(
        "auto",
        "Of x, y, z and of sliding joints, if their headings have none. Only motion uses them. "
        "auto: metres up to 8, and millimetres from 150.",
        choices=("auto", "m", "cm", "mm", "in"),
    )
    counts_per_N: float = parameter(0.0, "The scale of forces that are raw counts.", low=0.0)
    counts_per_Nm: float = parameter(0.0, "The scale of torques that are raw counts.", low=0.0)
    sheet: str = parameter("", "A workbook's sheet. Default: the only one with the columns.")
    urdf: str = parameter("", "The robot, to take the orientation from joint positions.")
    wrench_topic: str = parameter("", "The wrench's topic, if a bag or an export has several.")
    orientation_topic: str = parameter("", "A topic that holds the orientation, in place of /tf.")
    sensor_frame: str = parameter(
        "", "The sensor's frame on /tf or in the URDF. Default: the wrench's frame_id."
    )
    base_frame: str = parameter("", "The base frame there. Default: the root above the sensor.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.counts_per_N) != bool(self.counts_per_Nm):
            problem = "--counts-per-N and --counts-per-Nm go together"
            raise InputError(problem, advice="Give both, with 1 for values that are in SI.")
        if self.orientation_columns and not self.orientation_file:
            advice = "Give that too, or name the columns of a single file with --columns."
            raise InputError("needs --orientation-file", where="orientation_columns", advice=advice)

    @property
    def counts(self) -> list[float]:
        """Counts per N or N·m for each of the six channels; ones if none are stated."""
        return [self.counts_per_N or 1.0] * 3 + [self.counts_per_Nm or 1.0] * 3
