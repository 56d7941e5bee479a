"""What a user may say about a MoveIt cell, and about one run in it. Imports no ROS."""

import math
from dataclasses import dataclass

from auto_calibrate.acceptance import GateOptions
from auto_calibrate.ros.options.tool_shape import parse_tool_shape
from auto_calibrate.routine import Settings
from auto_calibrate.service import PermitOptions
from auto_calibrate.sim import SENSOR_FRAME
from auto_calibrate.sim.scenario import PRESETS
from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class CellOptions(Parameters):
    """How to find the arm and its sensor. What is left empty is inferred."""

    group: str = parameter("", "MoveIt planning group that carries the sensor.")
    wrench_topic: str = parameter("", "The sensor's geometry_msgs/WrenchStamped topic.")
    sensor_frame: str = parameter(
        "", "The tf frame in which the wrench is measured. Empty: the messages' frame_id."
    )
    flange_frame: str = parameter(
        "", "Link from which the robot measures its payload. Empty: tool0, flange or the tip."
    )
    flange_to_sensor: tuple[float, ...] = parameter(
        (),
        "For a sensor whose frame is not on tf: its pose on the flange, as x, y, z in metres and "
        "roll, pitch, yaw in radians.",
        length=6,
        low=-math.tau,
        high=math.tau,
    )
    preset_com_flange_m: tuple[float, ...] = parameter(
        (),
        "The centre of gravity of the payload set on the robot, from the flange as a UR's pendant "
        "shows it. It goes with preset_mass_kg, in place of preset_com_m.",
        length=3,
        low=-2.0,
        high=2.0,
    )
    gravity_frame: str = parameter(
        "", "A tf frame whose z axis points up. Empty: the SRDF's virtual parent, or the base."
    )
    tool_shape: str = parameter(
        "",
        "The tool's collision shape in metres: 'box X Y Z', 'cylinder RADIUS LENGTH' or "
        "'sphere RADIUS', perhaps followed by 'at X Y Z'. 'none' lets a tool swing without one.",
    )
    tare_service: str = parameter(
        "", "A service that zeroes the sensor, called at the reference pose."
    )
    tare_request: str = parameter(
        "", "That service's request as YAML, if it has fields: '{command_id: 8}' for Robotiq's."
    )
    moveit_config_package: str = parameter(
        "", "Package, or folder, with the MoveIt configuration. Empty: ask the running move_group."
    )
    planning_pipeline: str = parameter(
        "", "Plans the moves for which a straight line is blocked. Empty: MoveIt's default."
    )
    planning_time_s: float = parameter(
        3.0, "Longest time for one attempt of that pipeline.", low=0.1, high=120.0
    )
    # MoveIt takes a scaling of 0, or above 1, to mean full speed.
    velocity_scaling: float = parameter(
        0.1, "Share of each joint's velocity limit.", low=0.001, high=1.0
    )
    acceleration_scaling: float = parameter(
        0.1, "Share of each joint's acceleration limit.", low=0.001, high=1.0
    )
    joint_states_topic: str = parameter(
        "", "Empty: the topic that move_group follows, or joint_states."
    )
    startup_timeout_s: float = parameter(
        20.0, "How long to wait for each part of the cell to appear.", low=0.1, high=3600.0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        parse_tool_shape(self.tool_shape)
        if self.tare_request and not self.tare_service:
            raise InputError("is given without tare_service", where="tare_request")


@dataclass(frozen=True)
class OneShotOptions(Parameters):
    """What auto_calibrate.launch.py does, and where it keeps the result."""

    pose_set: str = parameter("", "Name or path of a pose set. Empty: design poses for this arm.")
    output_dir: str = parameter(
        "", "The run's folder. Empty: a new one below ./calibration_runs, named for the time."
    )
    dry_run: bool = parameter(False, "Make every check and plan every move, but move nothing.")
    confirm: bool = parameter(False, "Wait for the go_ahead service before each move.")
    tool: str = parameter("default", "The name under which the store keeps this tool.")
    store: str = parameter(
        "", "Folder with the history and the latch. Empty: auto_calibrate in the ROS home."
    )
    accept_change: bool = parameter(False, "Accept a result far from this tool's last one.")
    send_payload: bool = parameter(
        False,
        "For a UR's built-in sensor: set the accepted payload on the robot, then zero the sensor "
        "and calibrate once more, to check that nothing is left.",
    )
    rehearsal: bool = parameter(
        False, "The cell is simulated: keep no history, or one that no robot will accept."
    )


ONE_SHOT_GROUPS: tuple[type[Parameters], ...] = (
    OneShotOptions,
    CellOptions,
    PermitOptions,
    *Settings.GROUPS.values(),
    GateOptions,
)


@dataclass(frozen=True)
class SimulatedSensorOptions(Parameters):
    """The simulated sensor of sim.launch.py."""

    scenario: str = parameter("", "A scenario file with the true payload, sensor and mount.")
    preset: str = parameter(
        "", "The kind of sensor, in place of the scenario's.", choices=("", *PRESETS)
    )
    seed: int = parameter(0, "The same seed gives the same sensor.", low=0, high=2**62)
    sensor_link: str = parameter(SENSOR_FRAME, "The link of the URDF in which it measures.")
