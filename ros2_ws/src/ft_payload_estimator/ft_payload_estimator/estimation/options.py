"""What a user can tell a fit."""

from dataclasses import KW_ONLY, dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Conventions
from ft_payload_estimator.parameters import parameter


@dataclass(frozen=True)
class FitOptions(Conventions):
    """The stated `Conventions`, the model, and what is known about the sensor."""

    model: str = parameter(
        "auto",
        "rigid: ten parameters by least squares. auto: also gain, tilt, mounting and drift, as far "
        "as the data supports them, with spoiled poses left out. dynamic: also inertia and delay, "
        "from a log in motion (offline only).",
        choices=("auto", "rigid", "dynamic"),
    )
    fix_conventions: bool = parameter(
        False,
        "Apply and record the fix of a wrong axis, unit or frame, if it is the only one that fits.",
    )
    gain_tolerance: float = parameter(
        0.03,
        "The largest gain error of one axis of the sensor, as a fraction. It widens the intervals.",
        low=0.0,
        high=0.5,
    )
    preset_mass_kg: float = parameter(
        0.0,
        "For a sensor that is already compensated (UR e-series): the payload set on the robot.",
        low=0.0,
        high=10000.0,
    )
    preset_com_m: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        "That payload's centre of mass, in the sensor frame.",
        length=3,
        low=-5.0,
        high=5.0,
    )
    _: KW_ONLY
    sensor_compensates: bool = parameter(
        False,
        "The sensor subtracts the payload that is set on the robot. Unless that payload is stated, "
        "the result is then only a difference.",
    )
    preset_is_zero: bool = parameter(False, "The payload that is set on the robot is 0 kg.")
    wrench_gain_tolerance: float = parameter(
        0.0,
        "How well wrench_gain is known, as a fraction; 0 if it was not measured. It narrows the "
        "mass's interval.",
        low=0.0,
        high=0.5,
    )
    heaviest_tool_kg: float = parameter(
        250.0, "A heavier result is taken for raw counts or another unit.", low=0.001, high=1e6
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(self.preset_com_m) and not self.preset_mass_kg:
            raise InputError(
                "is given without preset_mass_kg",
                where="preset_com_m",
                advice="State both, as they are set on the robot.",
            )
        if self.preset_is_zero and self.preset_mass_kg:
            raise InputError(
                f"contradicts preset_mass_kg: {self.preset_mass_kg:g}",
                where="preset_is_zero",
                advice="State only one of them.",
            )

    def require_static(self) -> None:
        """Raise InputError for a model that poses at rest cannot feed, before any is visited."""
        if self.model == "dynamic":
            advice = "Use auto here. For inertia, record a motion: ft-payload fit --model dynamic."
            raise InputError("dynamic needs a log in motion", where="model", advice=advice)

    @property
    def preset_is_stated(self) -> bool:
        """Is the payload that the sensor subtracts known, be it zero?"""
        return bool(self.preset_mass_kg) or self.preset_is_zero

    @property
    def preset_is_unknown(self) -> bool:
        """Does the sensor subtract a payload that is not stated?"""
        return self.sensor_compensates and not self.preset_is_stated

    @property
    def conventions(self) -> Conventions:
        """Only the conventions."""
        return Conventions(**{name: getattr(self, name) for name in Conventions.declarations()})
