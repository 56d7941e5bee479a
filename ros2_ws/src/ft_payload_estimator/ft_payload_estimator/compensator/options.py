"""The compensator's parameters."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.parameters import parameter
from ft_payload_estimator.signals import ContactLimits

NODE_NAME = "payload_compensator"
CALIBRATION_TOPIC = "active_calibration"
USUAL_WRENCH_TOPIC = "force_torque_sensor_broadcaster/wrench"


@dataclass(frozen=True)
class CompensatorOptions(ContactLimits):
    """Parameters of the node ``payload_compensator``, and arguments of its launch file."""

    wrench_topic: str = parameter(
        "",
        "The sensor's `geometry_msgs/WrenchStamped`. If empty, the topic that the calibration "
        f"records, or else `{USUAL_WRENCH_TOPIC}`.",
    )
    calibration_file: str = parameter("", "A calibration. It is read again whenever it changes.")
    store: str = parameter(
        "",
        "Without calibration_file and without a service, this store's active calibration is "
        "followed. If empty, the robot's: `auto_calibrate` in `$ROS_HOME` or `~/.ros`.",
    )
    calibration_topic: str = parameter(
        CALIBRATION_TOPIC,
        "Latched calibrations, as YAML in a `std_msgs/String`. `calibration_trusted` and "
        "`sensor_zeroed` are heard beside it. May be empty, to ignore the service.",
    )
    detect_zeroing: bool = parameter(
        True, "End the bias when all six raw channels jump to zero, as after someone else's tare."
    )
    max_age_s: float = parameter(
        0.25, "A wrench whose stamp is older than this is dropped.", low=0.001, high=60.0
    )
    sensor_frame: str = parameter(
        "", "The sensor's frame on tf. If empty, that of the calibration, or else of the wrench."
    )
    base_frame: str = parameter(
        "", "The frame of the calibration's gravity. If empty, as recorded, or else the tf root."
    )
    orientation_topic: str = parameter(
        "", "`std_msgs/Float64MultiArray` with `[qx, qy, qz, qw]`, in place of tf."
    )
    wait_for_tf: bool = parameter(
        True,
        "Hold a wrench until tf or the joints reach its stamp. If false, the newest serve.",
    )
    orientation_timeout_s: float = parameter(
        0.25, "An orientation that is older than this is stale.", low=0.001, high=60.0
    )
    wrench_timeout_s: float = parameter(
        0.5, "The output is invalid after this long without a wrench.", low=0.001, high=60.0
    )
    output_frame: str = parameter(
        "", "The frame to which the wrench is moved, with the moment arm. If empty, the sensor's."
    )
    output_pose: tuple[float, ...] = parameter(
        (),
        "`output_frame` in the sensor frame, in place of tf: x, y, z (m), roll, pitch, yaw (rad).",
        length=6,
        low=-6.3,
        high=6.3,
    )
    rest_force_N: float = parameter(
        1.0, "At rest, the force varies by less than this over half a second.", low=0.01, high=1e3
    )
    rest_torque_Nm: float = parameter(0.1, "The same for the torque.", low=0.001, high=1e2)
    fade_s: float = parameter(
        0.5, "How long the output takes to pass over to a new calibration.", low=0.0, high=60.0
    )
    motion: str = parameter(
        "auto",
        "Remove the inertial load too, with joint states and `robot_description` in place of tf. "
        "`auto` does so for a dynamic calibration, and `always` for a static one as well.",
        choices=("auto", "always", "never"),
    )
    joint_states_topic: str = parameter("joint_states", "The arm's `sensor_msgs/JointState`.")
    urdf_file: str = parameter("", "A URDF to use in place of the topic `robot_description`.")
    weigh_s: float = parameter(0.6, "How long `~/weigh` measures.", low=0.2, high=10.0)
    bias_tolerance_N: float = parameter(
        0.2,
        "How far the bias may drift between a calibration or a tare and a weighing. It widens the "
        "workpiece's intervals.",
        low=0.0,
        high=100.0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.motion == "always" and self.orientation_topic:
            raise InputError(
                "takes the orientation from the joint states",
                where="motion",
                advice="Leave orientation_topic empty.",
            )
        if self.sensor_frame and self.orientation_topic:
            raise InputError(
                "sensor_frame and orientation_topic are both set",
                advice="Set the first to use tf, or the second to use the topic.",
            )
        if self.store and self.calibration_file:
            raise InputError("store and calibration_file are both set", advice="Set one of them.")
        if self.output_pose and not self.output_frame:
            raise InputError("needs output_frame, to name the result", where="output_pose")
        if self.output_frame and self.orientation_topic and not self.output_pose:
            raise InputError("needs output_pose, as tf is not in use", where="output_frame")
