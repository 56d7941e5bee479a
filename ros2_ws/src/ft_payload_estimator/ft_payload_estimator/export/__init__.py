"""A calibration in the form that another program takes."""

from collections.abc import Callable

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.export import robots, ros2_control, ros_params
from ft_payload_estimator.export.compensator import compensator, compensator_parameters
from ft_payload_estimator.export.document import Export
from ft_payload_estimator.export.frames import as_stated
from ft_payload_estimator.export.options import ExportOptions
from ft_payload_estimator.model import Calibration
from ft_payload_estimator.robot import require_accepted

__all__ = ["FORMATS", "Export", "ExportOptions", "compensator_parameters", "export"]

_ADAPTER = ("adapter_mass_kg", "adapter_com_m", "adapter_inertia_kgm2")
_END_EFFECTOR = ("end_effector_mass_kg", "end_effector_com_m", "end_effector_inertia_kgm2")
_PLACING = ("urdf", "flange_to_sensor")
_ON_FLANGE = ("flange_to_sensor", "preset_com_flange_m", *_ADAPTER)

# Each format's writer, and the options that it takes besides the names of frames.
FORMATS: dict[str, tuple[Callable[[Calibration, ExportOptions], Export], tuple[str, ...]]] = {
    "ros-params": (ros_params.ros_params, ("node", "affine_only")),
    "compensator": (compensator, ("node", "active_params", *_PLACING)),
    "broadcaster": (ros2_control.broadcaster, ("node", "active_params")),
    "gravity-filter": (ros2_control.gravity_filter, ("node", "behind_broadcaster", *_PLACING)),
    "admittance": (
        ros2_control.admittance,
        ("node", "behind_broadcaster", "world_frame", *_PLACING),
    ),
    "wrench-reference": (ros2_control.wrench_reference, ("node", "active_params")),
    "urdf": (robots.urdf, _PLACING),
    "ur": (robots.ur, _ON_FLANGE),
    "franka": (robots.franka, (*_ON_FLANGE, *_END_EFFECTOR)),
}


def export(calibration: Calibration, to: str, options: ExportOptions | None = None) -> Export:
    """Write ``calibration`` in one of `FORMATS`.

    Raises:
        InputError: The calibration was rejected, the format cannot take its conventions, or an
            option is missing or would be ignored.
    """
    options = options or ExportOptions()
    write, taken = FORMATS[to]
    try:
        for name, declaration in options.declarations().items():
            given = getattr(options, name) != declaration.default
            if given and name not in (*taken, "sensor_frame", "base_frame"):
                raise InputError(f"has no use for --{name.replace('_', '-')}")
        require_accepted(calibration)
        calibration = as_stated(calibration, options)
        return write(calibration, options)
    except InputError as error:
        error.where = error.where or f"--to {to}"
        raise
