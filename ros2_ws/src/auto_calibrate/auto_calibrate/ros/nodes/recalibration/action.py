"""The Calibrate action. Its callbacks only hand goals over; the main thread does them."""

from typing import Any

from auto_calibrate_interfaces.action import Calibrate
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.task import Future

from auto_calibrate.acceptance import Refusal, refused
from auto_calibrate.routine import Outcome, Progress, RunResult, Stop
from auto_calibrate.service import Goal, Recalibrator, Request, summary
from ft_payload_estimator import PayloadError
from ft_payload_estimator.io import calibration_to_yaml


class _ActionGoal(Goal):
    def __init__(self, request: Request, handle: Any, executor: Any) -> None:
        super().__init__(request)
        self._handle = handle
        self.done = Future(executor=executor)

    def interrupt(self) -> Stop | None:
        if self._handle.is_cancel_requested:
            self.cancel()
        return super().interrupt()

    def progress(self, progress: Progress) -> None:
        self._handle.publish_feedback(Calibrate.Feedback(**vars(progress)))

    def ended(self, result: RunResult) -> None:
        self.done.set_result(result)


class CalibrateServer:
    """Rejects a goal while a run is on. Any other that cannot run is aborted with the reason."""

    def __init__(self, node: Any, service: Recalibrator) -> None:
        self._node, self._service = node, service
        self._server = ActionServer(
            node,
            Calibrate,
            "~/calibrate",
            self._execute,
            goal_callback=self._consider,
            cancel_callback=lambda _handle: CancelResponse.ACCEPT,
        )

    def _consider(self, _goal: Any) -> Any:
        return GoalResponse.REJECT if self._service.status().busy else GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        asked = handle.request
        mode = asked.mode or "auto"
        try:
            request = Request(mode, asked.tool, asked.supervised, asked.accept_change)
            goal = _ActionGoal(request, handle, self._node.executor)
            if not self._service.submit(goal):
                raise Refusal("busy", "Another run has just begun.", "Wait until it has ended.")
            result: RunResult = await goal.done
            mode = goal.mode
        except PayloadError as error:
            result = refused(error)
        if not result.outcome.exit_code:
            handle.succeed()
        elif handle.is_cancel_requested and result.outcome is not Outcome.REJECTED:
            handle.canceled()
        else:
            handle.abort()
        return Calibrate.Result(
            outcome=result.outcome.value,
            mode=mode,
            findings=[finding.code for finding in result.findings],
            message=summary(result),
            calibration=calibration_to_yaml(result.calibration) if result.calibration else "",
        )
