"""What a real sensor, arm and tool do throughout a run that the rigid model does not."""

from dataclasses import dataclass

from ft_payload_estimator.parameters import Parameters, parameter


@dataclass(frozen=True)
class Flaws(Parameters):
    """The size of each flaw. All are off by default, and the seed picks their directions."""

    warm_up_N: float = parameter(0.0, "How far the bias moves as it warms.", low=0.0, high=1e3)
    warm_up_s: float = parameter(20.0, "The time constant of that.", low=0.1, high=1e6)
    walk_N: float = parameter(
        0.0, "The σ of the bias's random walk on each axis after a minute.", low=0.0, high=1e3
    )
    hysteresis: float = parameter(
        0.0, "The loop's width, as a share of the span of the tool's load.", low=0.0, high=0.5
    )
    nonlinearity: float = parameter(
        0.0, "The error under the tool's full load, as a share of it.", low=0.0, high=0.5
    )
    cross_talk: float = parameter(
        0.0, "The largest share of a force in a torque channel, and the reverse.", low=0.0, high=0.5
    )
    kinematic_error_deg: float = parameter(
        0.0, "The RMS angle between the true and the reported orientation.", low=0.0, high=30.0
    )
    sag_deg: float = parameter(
        0.0, "How far the wrist bends when the tool is held level.", low=0.0, high=30.0
    )
    cable_N_per_rad: float = parameter(
        0.0, "The stiffness of a cable that is slack at the start.", low=0.0, high=1e3
    )
    loose_share: float = parameter(
        0.0, "The share of the tool's mass that slides across it.", low=0.0, high=1.0
    )
    loose_travel_m: float = parameter(0.02, "How far that part slides.", low=0.0, high=1.0)
    force_range_N: float = parameter(0.0, "Where a force clips; 0 is never.", low=0.0, high=1e6)
    torque_range_Nm: float = parameter(0.0, "Where a torque clips; 0 is never.", low=0.0, high=1e6)
    channel_gains: tuple[float, ...] = parameter(
        (1.0,) * 6, "A factor on fx, fy, fz, tx, ty and tz.", length=6, low=-10.0, high=10.0
    )
