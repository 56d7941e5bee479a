"""The payload that is set on the robot, which a UR's built-in sensor subtracts from its wrench."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from rclpy.qos import qos_profile_sensor_data

from auto_calibrate.ros.cell.sensor import TopicWrench
from auto_calibrate.ros.cell.tare import Tare
from auto_calibrate.ros.cell.wrench_topic import estimated_wrench
from auto_calibrate.ros.graph import Graph, call, resolve, wait_for
from auto_calibrate.ros.robot_model import RobotModel
from auto_calibrate.routine import CellError
from ft_payload_estimator import FitOptions, InputError
from ft_payload_estimator.arrays import Floats
from ft_payload_estimator.robot import UR_TCP, Body

_CB3 = ("ur3", "ur5", "ur10")  # these have no sensor, and estimate the wrench from their currents
_STATE = ("mass", "cog.x", "cog.y", "cog.z")
_SAME_KG, _SAME_M = 0.006, 0.001  # a pendant shows no more digits
_REPORT_S, _SEND_S = 2.0, 10.0


def describe_payload(payload: Body) -> str:
    """As a pendant shows it."""
    centre = ", ".join(f"{mm:.1f}" for mm in (1000 * payload.com_m).round(1) + 0.0)
    return f"{payload.mass_kg:.3f} kg at ({centre}) mm from the flange"


class RobotPayload:
    """Every `Body` here is measured from the flange, as on the pendant.

    Args:
        stated_com_m: The parameter ``preset_com_flange_m``.
        flange_T_sensor: Gives the sensor frame's pose as it is now. On a UR that is the TCP.

    Attributes:
        built_in: Whether the wrench is that of a UR's own sensor.

    Raises:
        InputError: The arm is a UR of the CB3 series.
    """

    def __init__(
        self,
        graph: Graph,
        namespace: str,
        robot: RobotModel,
        wrench: TopicWrench,
        stated_com_m: tuple[float, ...],
        flange_T_sensor: Callable[[], Floats],
    ) -> None:
        self._graph, self._namespace = graph, namespace
        self._stated_com_m, self._flange_T_sensor = stated_com_m, flange_T_sensor
        self._sent: Body | None = None
        names = wrench.sensor, wrench.input.frame_id
        self.built_in = any(name.endswith(("tcp_fts_sensor", UR_TCP)) for name in names)
        if self.built_in and robot.element.get("name") in _CB3:
            raise estimated_wrench(wrench.input.topic, "a UR of the CB3 series")
        prefix = wrench.sensor.removesuffix("tcp_fts_sensor")
        gpios = robot.element.findall("ros2_control/gpio/state_interface[@name='mass']/..")
        offered = self.built_in and f"{prefix}payload" in (gpio.get("name") for gpio in gpios)
        self._gpio = f"{prefix}payload" if offered else ""

    def preset(self, stated: FitOptions) -> Body | None:
        """The set payload: as the driver reports it, as we sent it, or as stated. None if unknown.

        Raises:
            InputError: The parameters contradict each other or the driver.
        """
        known = self._sent or self._stated(stated)
        if (reported := self._reported()) is None:
            return known
        if known is not None and not _same(known, reported):
            raise InputError(
                f"the robot has {describe_payload(reported)} set, not {describe_payload(known)}",
                where="preset_mass_kg",
                advice="Leave the preset parameters out: this driver reports the payload itself.",
            )
        return reported

    def fit_options(self, stated: FitOptions) -> FitOptions:
        """``stated``, with the set payload in the sensor frame."""
        if (preset := self.preset(stated)) is None:
            return replace(stated, sensor_compensates=self.built_in or stated.sensor_compensates)
        centre = preset.seen_from(np.linalg.inv(self._flange_T_sensor())).com_m
        return replace(
            stated,
            sensor_compensates=True,
            preset_is_zero=not preset.mass_kg,
            preset_mass_kg=preset.mass_kg,
            preset_com_m=tuple(centre.tolist()) if preset.mass_kg else (0.0, 0.0, 0.0),
        )

    def service(self) -> str:
        """The driver's ``set_payload``. Raises InputError if there is not exactly one."""

        def served() -> list[str]:
            names = self._graph.services("ur_msgs/srv/SetPayload")
            return [name for name in names if name.startswith(resolve(self._namespace, ""))]

        if len(services := self._graph.wait(served, "set_payload")) != 1:
            problem = f"{len(services)} ur_msgs/SetPayload services are below {self._namespace}"
            advice = "Activate io_and_status_controller, and check namespace."
            raise InputError(problem, where="send_payload", advice=advice)
        return services[0]

    def send(self, payload: Body) -> None:
        """Set ``payload`` on the robot, and zero its sensor. Raises CellError."""
        from ur_msgs.srv import SetPayload

        name, request = self.service(), SetPayload.Request(mass=float(payload.mass_kg))
        centre = request.center_of_gravity
        centre.x, centre.y, centre.z = payload.com_m.tolist()
        zero = Tare(self._graph, f"{name.rpartition('/')[0]}/zero_ftsensor")
        with self._graph.client(SetPayload, name) as client:
            wait_for(client.service_is_ready, _SEND_S)
            response = call(client, request, _SEND_S)
        taken = response is not None and response.success
        if not taken or not wait_for(
            lambda: _same(self._reported() or payload, payload), _REPORT_S
        ):
            advice = "Read the payload on the pendant: it may or may not have changed."
            raise CellError("the robot did not confirm the payload", where=name, advice=advice)
        self._sent = payload
        zero()

    def _stated(self, options: FitOptions) -> Body | None:
        mass = options.preset_mass_kg
        if self._stated_com_m and (any(options.preset_com_m) or not mass):
            advice = "State preset_mass_kg, and its centre in just one of the two frames."
            problem = "is given with preset_com_m" if mass else "is given without preset_mass_kg"
            raise InputError(problem, where="preset_com_flange_m", advice=advice)
        if self._stated_com_m:
            return Body(mass, np.array(self._stated_com_m))
        if mass or options.preset_is_zero:
            return Body(mass, np.array(options.preset_com_m)).seen_from(self._flange_T_sensor())
        return None

    def _reported(self) -> Body | None:
        """From the state interfaces that drivers after 3.8.0 have."""
        if not self._gpio:
            return None
        from control_msgs.msg import DynamicJointState

        heard: list[Any] = []
        topic, node = resolve(self._namespace, "dynamic_joint_states"), self._graph.node
        subscription = node.create_subscription(
            DynamicJointState, topic, heard.append, qos_profile_sensor_data
        )
        wait_for(lambda: heard, _REPORT_S)
        node.destroy_subscription(subscription)
        if not heard or self._gpio not in heard[-1].joint_names:
            return None
        state = heard[-1].interface_values[heard[-1].joint_names.index(self._gpio)]
        values = dict(zip(state.interface_names, state.values, strict=True))
        mass, *centre = numbers = [values.get(name, math.nan) for name in _STATE]
        return Body(mass, np.array(centre)) if np.isfinite(numbers).all() else None


def _same(a: Body, b: Body) -> bool:
    centred = not a.mass_kg or np.abs(a.com_m - b.com_m).max() <= _SAME_M
    return bool(centred and abs(a.mass_kg - b.mass_kg) <= _SAME_KG)
