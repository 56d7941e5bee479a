"""What a user can tell a fit."""

from dataclasses import dataclass

from ft_payload_estimator.errors import InputError
from ft_payload_estimator.model import Conventions
from ft_payload_estimator.parameters import parameter


@dataclass(frozen=True)
class FitOptions(Conventions):
    """The stated `Conventions`, the model, and what is known about the sensor."""

    model: str = parameter(
        "auto",
        "rigid: ten parameters by least squares. auto: also gain, tilt, mounting and drift, as far "
        "as the data supports them, with spoiled poses left out.",
        choices=("auto", "rigid"),
    )
    fix_conventions: bool = parameter(
        False, "Apply and record the likeliest fix of a wrong sign, axis, unit or frame."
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(self.preset_com_m) and not self.preset_mass_kg:
            raise InputError(
                "is given without preset_mass_kg",
                where="preset_com_m",
                advice="State both, as they are set on the robot.",
            )

    @property
    def conventions(self) -> Conventions:
        """Only the conventions."""
        return Conventions(**{name: getattr(self, name) for name in Conventions.declarations()})
