"""What a user can say about files that do not explain themselves."""

from dataclasses import dataclass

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
    wrench_topic: str = parameter("", "The wrench's topic, if a bag or an export has several.")
    orientation_topic: str = parameter("", "A topic that holds the orientation, in place of /tf.")
    sensor_frame: str = parameter("", "The sensor's frame on /tf. Default: the wrench's frame_id.")
    base_frame: str = parameter("", "The base frame on /tf. Default: the root above the sensor.")
