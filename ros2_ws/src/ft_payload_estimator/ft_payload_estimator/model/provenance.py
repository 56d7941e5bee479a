"""Where a calibration comes from."""

from typing import Any, TypedDict


class Provenance(TypedDict, total=False):
    """A plain dictionary at run time. A loaded file's other keys are kept, and none is checked."""

    # From the fit
    time: str  # ISO 8601, UTC
    version: str  # the release that made it
    gravity_base: list[float]  # m/s²
    gain_tolerance: float
    samples: str  # the name of the sample file
    # From the cell
    base_frame: str
    sensor_frame: str
    flange_frame: str
    flange_T_sensor: list[list[float]]  # 4 × 4, m
    flange_T_sensor_spread_m: float
    sensor_link: str
    wrench_topic: str
    wrench_frame_id: str  # the messages' frame, where it is not sensor_frame
    group: str  # the MoveIt planning group
    simulated: bool
    # From the recalibration service
    tool: str
    history: dict[str, Any]  # the runs that it stems from
