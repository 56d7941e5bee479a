"""The flaws that depend on where the tool is and has been, as additions to its rigid load."""

import numpy as np
from scipy.spatial.transform import Rotation

from auto_calibrate.sim.scenario import Flaws, Payload
from auto_calibrate.sim.sensor.dynamics import resting_load
from ft_payload_estimator.arrays import Floats

# What the past leaves behind: the state of each channel's hysteresis, and the loose part's place.
NO_MEMORY = np.zeros(7)
_CABLE_CLAMP_M = 0.05
_FRICTION = 0.2
# A channel has crossed most of its loop when its load has gone back by this share of the full load.
_REVERSAL = 0.3


class LoadErrors:
    """Sag, kinematic error, a cable, a loose part, nonlinearity and hysteresis.

    Orientations are (n, 4) quaternions ``xyzw`` of base_R_sensor, as the arm reports them. Results
    are in N and N·m along the sensor's axes. A channel's full load S is the tool's weight for a
    force, and that times the distance of its centre for a torque.
    """

    def __init__(self, flaws: Flaws, seed: int, gravity_base: Floats, start: Floats) -> None:
        """``start`` (4,) is the orientation in which the cable is slack."""
        self._flaws, self._gravity_base = flaws, gravity_base
        self._active = any(
            (
                *(flaws.sag_deg, flaws.kinematic_error_deg, flaws.cable_N_per_rad),
                *(flaws.loose_share, flaws.nonlinearity, flaws.hysteresis),
            )
        )
        random = np.random.default_rng([seed, 4])
        self._at_wrist, self._at_base, self._clamp = _unit(random.standard_normal((3, 3)))
        self._between = _unit(random.standard_normal(27)).reshape(9, 3) * np.sqrt(3)
        self._slack = Rotation.from_quat(start).as_matrix()
        self._slide = _unit(random.standard_normal(3) * [1.0, 1.0, 0.0])
        self._cubic_share = random.uniform(0.0, 1.0, 6)
        self._curvature = flaws.nonlinearity * random.choice([-1.0, 1.0], 6)
        self._hose = random.standard_normal((3, 3)) / np.sqrt(3) if seed % 2 else None

    def typical(self, payload: Payload, quaternions: Floats) -> Floats:
        """(n, 6) errors at rest, averaged over the ways of getting to each orientation."""
        if not self._active:
            return np.zeros((len(quaternions), 6))
        gravity, _, error = self._without_memory(payload, quaternions)
        return error + self._loose_part(payload, gravity, self._downhill(gravity))

    def along(self, payload: Payload, quaternions: Floats, memory: Floats) -> tuple[Floats, Floats]:
        """(n, 6) errors and (n, 7) memories along a path, from the ``memory`` at its first point.

        Hysteresis follows Dahl's friction model, which does not depend on speed. The reading lags
        the load x by h S z, where dz/dx = (1 − z sign dx) / (0.3 S).
        """
        memories = np.tile(memory, (len(quaternions), 1))
        if not self._active:
            return np.zeros((len(quaternions), 6)), memories
        gravity, load, error = self._without_memory(payload, quaternions)
        full = self._full_load(payload)
        steps = np.diff(load, axis=0, prepend=load[:1]) / (_REVERSAL * full)
        downhill = self._downhill(gravity)
        targets = np.column_stack([np.sign(steps), downhill])
        kept = np.column_stack([np.exp(-np.abs(steps)), downhill == 0])
        for row, (target, share) in enumerate(zip(targets, kept, strict=True)):
            memories[row] = memory = target + (memory - target) * share
        error -= self._flaws.hysteresis * full * memories[:, :6]
        return error + self._loose_part(payload, gravity, memories[:, 6]), memories

    def _without_memory(
        self, payload: Payload, quaternions: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """True gravity in the sensor frame, the true load, and what is read beyond the rigid one.

        With u = x / S, a channel reads n S ((1 − c) u² + c u³) too much; each has its own c.
        """
        rotation = Rotation.from_quat(quaternions).as_matrix()
        nominal = self._gravity_base @ rotation
        deflection = Rotation.from_rotvec(self._deflection(payload, rotation, nominal))
        gravity = deflection.apply(nominal, inverse=True)
        load = resting_load(payload, gravity) + self._cable(rotation)
        full = self._full_load(payload)
        u = np.clip(load / full, -1.0, 1.0)
        bend = self._curvature * full * u**2 * (1 + self._cubic_share * (u - 1))
        return gravity, load, load + bend - resting_load(payload, nominal)

    def _deflection(self, payload: Payload, rotation: Floats, gravity: Floats) -> Floats:
        """(n, 3) rotation vectors from the reported sensor frame to the true one.

        Kinematic error has three parts of one size: fixed at the wrist, fixed at the base, and from
        the joints between, linear in the rotation matrix. Sag is about r × g, and grows with it.
        """
        parts = self._at_wrist + self._at_base @ rotation + rotation.reshape(-1, 9) @ self._between
        sag = np.cross(_unit(np.array(payload.com_sensor_m)), _unit(gravity))
        flaws = self._flaws
        degrees = flaws.kinematic_error_deg * parts / np.sqrt(3) + flaws.sag_deg * sag
        return np.asarray(np.radians(degrees))

    def _cable(self, rotation: Floats) -> Floats:
        """The pull on a clamp in the direction p, of one of two kinds of cable.

        With an even seed a spring draws the clamp back to its start: f = k (Rᵀ R₀ p − p). With an
        odd one a stiff hose answers any rotation θ = log(R R₀ᵀ): f = k Rᵀ K θ, for a random K.
        """
        if self._hose is None:
            pull = self._slack @ self._clamp @ rotation - self._clamp
        else:
            bend = Rotation.from_matrix(rotation @ self._slack.T).as_rotvec()
            pull = np.einsum("nij,ni->nj", rotation, bend @ self._hose.T)
        force = self._flaws.cable_N_per_rad * pull
        return np.hstack([force, np.cross(_CABLE_CLAMP_M * self._clamp, force)])

    def _downhill(self, gravity: Floats) -> Floats:
        """(n,) ±1 for the end that the loose part slides to, and 0 where friction holds it."""
        slope = _unit(gravity) @ self._slide
        return np.asarray(np.sign(slope) * (np.abs(slope) > np.sin(np.arctan(_FRICTION))))

    def _loose_part(self, payload: Payload, gravity: Floats, place: Floats) -> Floats:
        moment = self._flaws.loose_share * payload.mass_kg * self._flaws.loose_travel_m / 2
        torque = moment * place[:, None] * np.cross(self._slide, gravity)
        return np.hstack([np.zeros_like(torque), torque])

    def _full_load(self, payload: Payload) -> Floats:
        weight = payload.mass_kg * np.linalg.norm(self._gravity_base)
        full = np.repeat([weight, weight * np.linalg.norm(payload.com_sensor_m)], 3)
        return np.asarray(np.maximum(full, 1e-9))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
