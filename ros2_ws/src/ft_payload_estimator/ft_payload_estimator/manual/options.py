"""The parameters of the manual nodes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ft_payload_estimator.diagnosis import PUSHES
from ft_payload_estimator.model import STANDARD_GRAVITY, Calibration
from ft_payload_estimator.parameters import Parameters, parameter
from ft_payload_estimator.robot import recorded_frame


@dataclass(frozen=True)
class InputOptions(Parameters):
    """Where the data comes from."""

    wrench_topic: str = parameter(
        "/bus0/ft_sensor0/ft_sensor_readings/wrench", "The raw geometry_msgs/WrenchStamped."
    )
    orientation_topic: str = parameter(
        "/gravity_compensation/data_impedance",
        "A std_msgs/Float64MultiArray with [qx, qy, qz, qw] of the sensor in the base.",
    )
    sensor_frame: str = parameter("", "If set, the orientation is this frame's on tf2 instead.")
    base_frame: str = parameter("", "The base on tf2. Empty: the root above sensor_frame.")
    timeout_s: float = parameter(5.0, "How long a topic may be silent.", low=0.1, high=3600.0)


@dataclass(frozen=True)
class CaptureOptions(InputOptions):
    """What counts as one pose."""

    samples_per_pose: int = parameter(2000, "Wrenches to average.", low=1, high=1_000_000)
    max_motion_deg: float = parameter(
        0.5, "A pose is repeated if the sensor turns by more than this.", low=0.001, high=180.0
    )


@dataclass(frozen=True)
class EstimatorOptions(CaptureOptions):
    """Those of estimate_payload, which takes the options of a fit as well."""

    number_of_poses: int = parameter(7, "Poses to ask for.", low=3, high=1000)
    gravity_magnitude: float = parameter(
        STANDARD_GRAVITY, "Local gravity, m/s².", low=1.5, high=100.0
    )
    output_file: str = parameter("payload_estimate.yaml", "Written only if the fit is accepted.")
    max_tilt_deg: float = parameter(
        90.0, "The largest tilt from vertical of a suggested pose.", low=5.0, high=180.0
    )


@dataclass(frozen=True)
class ValidatorOptions(CaptureOptions):
    """Those of validate_payload."""

    calibration_file: str = parameter("payload_estimate.yaml", "The calibration to check.")
    number_of_poses: int = parameter(0, "Poses to ask for. 0: until you stop.", low=0, high=1000)
    force_threshold_N: float = parameter(
        0.0, "The largest residual force that passes. 0: from the calibration.", low=0.0
    )
    torque_threshold_Nm: float = parameter(
        0.0, "The largest residual torque that passes. 0: from the calibration.", low=0.0
    )


@dataclass(frozen=True)
class PushTestOptions(InputOptions):
    """Those of push_test. The topic and the frames that a run recorded replace the defaults."""

    calibration_file: str = parameter(
        "payload_estimate.yaml",
        "The calibration to test, in which the verdict is recorded. `none`: only record the "
        "pushes, for `ft-payload fit --push-test`.",
    )
    pushes: str = parameter(
        ",".join(PUSHES),
        "The pushes in order: down, up, the base's +x to -z, or sensor+x to sensor-z.",
    )
    push_point_m: tuple[float, ...] = parameter(
        (),
        "Where you will push, in the sensor frame. It confirms the torque origin.",
        length=3,
        low=-2.0,
        high=2.0,
    )
    push_timeout_s: float = parameter(60.0, "How long to wait for each push.", low=1.0, high=600.0)

    @property
    def directions(self) -> list[str]:
        return self.pushes.lower().replace(",", " ").split()

    @property
    def calibration_path(self) -> Path | None:
        return None if self.calibration_file == "none" else Path(self.calibration_file).expanduser()

    def as_recorded(self, calibration: Calibration) -> Self:
        """With the calibration's topic and frames, where these are at their defaults."""
        usual, options = type(self)(), self
        topic = calibration.provenance.get("wrench_topic")
        if self.wrench_topic == usual.wrench_topic and isinstance(topic, str):
            options = replace(options, wrench_topic=topic)
        if self.orientation_topic != usual.orientation_topic:
            return options
        return replace(
            options,
            sensor_frame=self.sensor_frame or recorded_frame(calibration, "sensor_frame"),
            base_frame=self.base_frame or recorded_frame(calibration, "base_frame"),
        )


def threshold_spellings(names: Iterable[str]) -> dict[str, str]:
    """Our name for a threshold that a parameter file spells otherwise (``max_force_error``)."""
    found, names = {}, list(names)
    for ours in ("force_threshold_N", "torque_threshold_Nm"):
        spelt = [
            name
            for name in names
            if ours.partition("_")[0] in name
            and re.search("thresh|tol|limit|max", name)
            and not re.search("std|noise|var", name)
        ]
        if len(spelt) == 1 and spelt != [ours]:
            found[spelt[0]] = ours
    return found
