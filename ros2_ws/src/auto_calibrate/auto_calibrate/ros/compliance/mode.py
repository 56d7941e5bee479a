"""One mode, from the check at rest until something ends it."""

import time
from dataclasses import dataclass

import numpy as np

from auto_calibrate.compliance import (
    COMPENSATOR,
    Arm,
    ComplianceOptions,
    ModeStopped,
    calibration_parameters,
    describe_fault,
    joint_at_limit,
    not_near_zero,
    require_rest,
    why_not_followed,
)
from auto_calibrate.ros.cell import JointStates
from auto_calibrate.ros.cell.controller_manager import ControllerManager
from auto_calibrate.ros.compliance.calibration import ActiveCalibration
from auto_calibrate.ros.compliance.controllers import Controllers
from auto_calibrate.ros.compliance.servo import Servo
from auto_calibrate.ros.graph import wait_for
from auto_calibrate.routine import RunHooks
from ft_payload_estimator import Calibration, InputError
from ft_payload_estimator.arrays import Floats

_TICK_S = 0.02
_REST_SAMPLES = 60  # at 100 Hz
_SILENCE_S = 3.0  # of the compensator's topic. The controllers do not depend on it
_CAUSE_S = 1.0  # for a controller's fault to arrive, after the news that it has stopped


@dataclass
class Mode:
    """Watches what the controllers cannot: the trust, the joints' limits, Servo, and the user."""

    options: ComplianceOptions
    arm: Arm
    calibration: Calibration
    source: ActiveCalibration
    manager: ControllerManager
    controllers: Controllers
    joint_states: JointStates
    servo: Servo | None

    def check_rest(self, *, before_tare: bool = False) -> tuple[float, float]:
        """The force and torque that the running compensator leaves. Raises InputError."""
        wrenches, joints = self.controllers.wrenches, []
        wrenches.clear()

        def measured() -> bool:
            joints.append(self._joints())
            return len(wrenches) >= _REST_SAMPLES or bool(self.controllers.fault())

        complete = wait_for(measured, self.options.startup_timeout_s)
        self.refuse_a_fault()
        if not complete:
            raise InputError(f"{COMPENSATOR} publishes no wrench", advice="Read the manager's log.")
        rows = np.array(wrenches.copy())
        return require_rest(
            rows, np.array(joints), self.calibration, self.options, before_tare=before_tare
        )

    def refuse_a_fault(self, within_s: float = 0.0) -> None:
        """Before the arm is taken, raise InputError for a controller's fault."""
        if code := wait_for(self.controllers.fault, within_s):
            words = describe_fault(code, self.options)
            if code in ("force_limit", "torque_limit"):
                raise not_near_zero(words)
            raise InputError(words, advice="The arm has not moved.")

    def run(self, mover: str, hooks: RunHooks) -> None:
        """Watch the active controller ``mover`` until ``hooks`` interrupt. Raises ModeStopped."""
        start, said = self._joints(), ""
        wait_for(lambda: mover in self.controllers.active or self.controllers.fault(), _SILENCE_S)
        while not hooks.interrupt():
            if cause := self._stopped(mover) or self._follow() or self._out_of_bounds(start):
                raise ModeStopped(cause)
            if self.servo and said != (said := self.servo.news) and said:
                print(said, flush=True)
            time.sleep(_TICK_S)

    def _stopped(self, mover: str) -> str:
        controllers = self.controllers
        if controllers.fault() or not controllers.active >= {COMPENSATOR, mover}:
            if code := controllers.cause(_CAUSE_S):
                return describe_fault(code, self.options)
            return f"{mover} was stopped by the robot's driver or by another program"
        if time.monotonic() - controllers.wrench_arrival > _SILENCE_S:
            return f"{self.manager.name} has fallen silent"
        return self.servo.failure() if self.servo else ""

    def _follow(self) -> str:
        if isinstance(newest := self.source.newest, str):
            return newest
        if newest is not self.calibration:
            if cause := why_not_followed(self.calibration, newest, self.options):
                return cause
            self.manager.set_parameters(COMPENSATOR, calibration_parameters(self.arm, newest))
            self.calibration = newest
            print("Following a new calibration, as soon as the tool is at rest", flush=True)
        return ""

    def _out_of_bounds(self, start: Floats) -> str:
        latest = self.joint_states.require(self.arm.joints)
        if latest.age_s > _SILENCE_S:
            return f"{self.joint_states.topic} has fallen silent"
        return joint_at_limit(self.arm, start, latest.value)

    def _joints(self) -> Floats:
        return self.joint_states.require(self.arm.joints).value
