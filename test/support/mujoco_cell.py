"""The demo arm in MuJoCo, behind the real controller manager.

with MujocoCell(tmp_path) as cell:
    cell.load("spring", "ft_payload_control/ImpedanceController", parameters)
    cell.switch(activate=["spring"], deactivate=["arm_controller"])
    cell.push([10.0, 0.0, 0.0])
    track = cell.run(2.0)

The cell keeps simulated time on /clock, so other nodes need ``use_sim_time``. That time advances by
one period for each cycle of the manager, and never faster than the wall clock times `speed`.
"""

import fcntl
import os
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import mujoco
import numpy as np
import yaml
from ament_index_python.packages import get_package_prefix
from builtin_interfaces.msg import Duration
from controller_manager_msgs import srv
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter
from scipy.spatial.transform import Rotation

from auto_calibrate.ros.launch import demo_config
from auto_calibrate.sim import demo
from auto_calibrate.sim.scenario import Scenario, SensorSpec
from auto_calibrate.sim.sensor import StillSensor
from ft_payload_estimator import Samples, fit
from support import mujoco_model
from support.launches import PATIENCE_S
from support.stack import HERE, Stack

BROADCASTERS = ("joint_state_broadcaster", "ft_broadcaster")
MANAGER = "controller_manager"
SERVICES = {
    srv.LoadController: "load_controller",
    srv.ConfigureController: "configure_controller",
    srv.SwitchController: "switch_controller",
    srv.ListControllers: "list_controllers",
    srv.UnloadController: "unload_controller",
}


@cache
def hardware_prefix():
    """Where the hardware plugin is installed. It is built on first use, and kept."""
    build = HERE.parents[1] / "ros2_ws" / "build" / "mujoco_hardware"
    build.mkdir(parents=True, exist_ok=True)
    options = [f"-DMUJOCO_DIR={Path(mujoco.__file__).parent}", "-DBUILD_TESTING=OFF"]
    options.append(f"-DCMAKE_INSTALL_PREFIX={build / 'prefix'}")
    steps = [
        ["cmake", "-S", HERE / "mujoco_hardware", "-B", build, *options],
        ["cmake", "--build", build, "--target", "install"],
    ]
    with (build / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for step in steps:
            done = subprocess.run(step, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
    return build / "prefix"


class MujocoCell(Stack):
    """Starts with `BROADCASTERS` and ``arm_controller`` active. Unclaimed joints are braked.

    The truth comes as record arrays of `mujoco_model.ROW`, with one row for each cycle.

    Attributes:
        urdf: The text on ``robot_description``.
        manager: The controller manager's process.
    """

    def __init__(self, folder, preset="industrial", seed=0, own_gravity=False, rate_hz=500):
        super().__init__(folder, follow_joints=False)
        self._scenario = Scenario(payload=mujoco_model.TOOL, sensor=SensorSpec(preset=preset))
        self._seed, self._own_gravity, self._rate_hz = seed, own_gravity, rate_hz
        self._truth, self._clients = self.folder / "truth.bin", {}
        self._shift = np.zeros(6)

    def __enter__(self):
        super().__enter__()
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self):
        for kind, service in SERVICES.items():
            self._client(kind, f"{MANAGER}/{service}")
        model, self._sensor = self.folder / "arm.mjb", self._still_sensor().sensor
        preset = self._scenario.sensor.data_sheet
        mujoco_model.save_model(model, self._sensor, preset, self._seed, self._rate_hz)
        self.urdf = mujoco_model.description(model, self._truth)
        self._truth.write_bytes(b"")
        for name, part in (("AMENT_PREFIX_PATH", ""), ("LD_LIBRARY_PATH", "lib")):
            self.environment[name] = f"{hardware_prefix() / part}{os.pathsep}{os.environ[name]}"
        publisher = {"robot_description": self.urdf, "publish_frequency": 50.0}
        self._run_node("robot_state_publisher", "robot_state_publisher", publisher)
        # An ordinary thread, since a cell that has fallen behind would starve all else.
        manager = {"update_rate": self._rate_hz, "thread_priority": 0}
        own_clock = ("-r", f"{MANAGER}:/clock:=/unused_clock")
        self.manager = self._run_node(MANAGER, "ros2_control_node", manager, *own_clock)
        self.wait(self._rows)
        self.own_gravity(self._own_gravity)
        demo_file = yaml.safe_load((demo_config() / "ros2_controllers.yaml").read_text())
        arm = demo_file["/**/arm_controller"]["ros__parameters"]
        self.load("arm_controller", "joint_trajectory_controller/JointTrajectoryController", arm)
        kind = "joint_state_broadcaster/JointStateBroadcaster"
        self.load(BROADCASTERS[0], kind, {"update_rate": 100})
        kind = "force_torque_sensor_broadcaster/ForceTorqueSensorBroadcaster"
        sensor = {"sensor_name": "ft_sensor", "frame_id": demo.SENSOR_FRAME, "update_rate": 250}
        self.load(BROADCASTERS[1], kind, sensor)
        self.switch(activate=[*BROADCASTERS, "arm_controller"])

    def _run_node(self, package, executable, parameters, *arguments):
        file = self._parameter_file(package, parameters | {"use_sim_time": True})
        program = Path(get_package_prefix(package)) / "lib" / package / executable
        return self.start(program, "--ros-args", "--params-file", file, *arguments)

    def _parameter_file(self, node, parameters):
        file = self.folder / f"{node}.yaml"
        file.write_text(yaml.safe_dump({node: {"ros__parameters": parameters}}))
        return str(file)

    def _client(self, kind, name):
        """It is kept, since DDS may lose the first answer to a new one."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        return self._clients[name]

    def call(self, kind, name, request=None, timeout_s=PATIENCE_S):
        """A service's answer, or None if it does not come in time."""
        client = self._client(kind, name)
        self.wait(client.service_is_ready)
        return client.call(request or kind.Request(), timeout_sec=timeout_s)

    def set_parameters(self, node, values):
        """The result of setting them all at once. It is safe to ask again for a lost answer."""
        messages = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        kind = SetParametersAtomically
        request = kind.Request(parameters=messages)
        name = f"{node}/set_parameters_atomically"
        return self.wait(lambda: self.call(kind, name, request, timeout_s=5.0)).result

    def _manage(self, kind, **fields):
        return self.call(kind, f"{MANAGER}/{SERVICES[kind]}", kind.Request(**fields))

    def load(self, name, kind, parameters, check=True):
        """Load and configure a controller. With ``check=False``, return whether that worked."""
        file = self._parameter_file(name, parameters)
        self.set_parameters(MANAGER, {f"{name}.type": kind, f"{name}.params_file": [file]})
        ok = self._manage(srv.LoadController, name=name).ok
        ok = ok and self._manage(srv.ConfigureController, name=name).ok
        assert ok or not check, self.manager.output
        return ok

    def unload(self, name):
        self._manage(srv.UnloadController, name=name)

    def switch(self, activate=(), deactivate=(), check=True):
        ok = self._manage(
            srv.SwitchController,
            activate_controllers=list(activate),
            deactivate_controllers=list(deactivate),
            strictness=srv.SwitchController.Request.STRICT,
            activate_asap=True,
            timeout=Duration(sec=int(PATIENCE_S)),
        ).ok
        assert ok or not check, self.manager.output
        return ok

    def active(self):
        """The names of the active controllers."""
        listed = self._manage(srv.ListControllers).controller
        return {controller.name for controller in listed if controller.state == "active"}

    def _set(self, **settings):
        values = {k: np.array(v, dtype=float).ravel().tolist() for k, v in settings.items()}
        assert self.set_parameters("demo_arm", values).successful

    def push(self, force=(0, 0, 0), torque=(0, 0, 0), at=(0, 0, 0)):
        """Load the tool along the world's axes, at a point of the sensor frame, from now on."""
        self._set(push=[force, torque, at])

    def surface(self, z_m):
        """Put a level, frictionless surface under the tool's tip. None takes it away."""
        self._set(surface=mujoco_model.NO_SURFACE_M if z_m is None else z_m)

    def fault(self, kind):
        """One of `mujoco_model.FAULTS`. A silent sensor's last reading stays in its interfaces."""
        self._set(fault=mujoco_model.FAULTS.index(kind))

    def shift_bias(self, change):
        self._shift = self._shift + change
        self._set(bias=self._sensor.bias(0.0) + self._shift)

    def own_gravity(self, on):
        """Whether the arm adds the weight of its links, but not of the tool, to an effort."""
        self._set(own_gravity=on)

    def keep_stale_commands(self, on):
        """Whether a newly claimed interface still holds its old command, as with some drivers."""
        self._set(stale_commands=on)

    def speed(self, factor):
        self._set(speed=factor)

    def reset(self, joints=demo.START_JOINTS["floor"]):
        """Undo all of the above, and put the arm at ``joints`` as it was at the start."""
        self._set(fault=0, stale_commands=0, push=np.zeros(9))
        self.wait(self._stop_all_but_the_broadcasters)
        self.shift_bias(-self._shift)
        calm = {"surface": mujoco_model.NO_SURFACE_M, "speed": 1}
        self._set(joints=joints, own_gravity=self._own_gravity, **calm)
        self.run(0.02)
        self.switch(activate=["arm_controller"])

    def _stop_all_but_the_broadcasters(self):
        """It fails if one has just stopped by itself."""
        others = self.active() - set(BROADCASTERS)
        return not others or self.switch(deactivate=others, check=False)

    def _rows(self):
        return self._truth.stat().st_size // mujoco_model.ROW.itemsize

    def _read(self, count):
        rows, row = self._rows(), mujoco_model.ROW
        first = max(rows - count, 0)
        return np.fromfile(self._truth, row, rows - first, offset=first * row.itemsize).view(
            np.recarray
        )

    def now(self):
        """The newest row."""
        return self._read(1)[0]

    def time(self):
        return float(self.now().t)

    def since(self, t):
        """The rows after the simulated time ``t``."""
        rows = self._read(round((self.time() - t + 10.0) * self._rate_hz))
        return rows[rows.t > t]

    def run(self, seconds):
        """Wait for that much simulated time, and return its rows."""
        start = self.time()
        self.wait(lambda: self.time() >= start + seconds)
        rows = self.since(start)
        return rows[rows.t <= start + seconds]

    def settle(self, seconds=0.3, within_rad=1e-4, patience_s=30.0):
        """The newest row, once no joint has moved by ``within_rad`` for that long."""
        deadline = self.time() + patience_s
        while (moved := np.ptp(self.run(seconds).q, axis=0).max()) > within_rad:
            assert self.time() < deadline, f"the arm still moves by {moved:.2g} rad"
        return self.now()

    def jacobian(self, q):
        """(6, 6) MuJoCo's, of the sensor frame along the world's axes. Linear rows come first."""
        model = mujoco.MjModel.from_binary_path(str(self.folder / "arm.mjb"))
        data, jacobian = mujoco.MjData(model), np.zeros((6, 6))
        data.qpos = q
        mujoco.mj_forward(model, data)
        mujoco.mj_jacSite(model, data, jacobian[:3], jacobian[3:], model.site("sensor").id)
        return jacobian

    def joints(self, names=None):
        return self.now().q[[demo.JOINT_NAMES.index(name) for name in names or demo.JOINT_NAMES]]

    def wait_until_still(self, seconds=1.0):
        return self.settle(seconds).q

    def calibrate(self, *arguments, attach=False):
        return super().calibrate("use_sim_time:=true", *arguments, attach=attach)

    def _still_sensor(self):
        return StillSensor(self._scenario, self._seed)

    def calibration(self):
        """A fit to this very sensor at rest in twelve poses just now, for which nothing moves."""
        still, elapsed_s = self._still_sensor(), self._rows() / self._rate_hz
        still.sensor.shift_bias(
            still.sensor.bias(elapsed_s) - still.sensor.bias(30.0) + self._shift
        )
        quaternions = Rotation.create_group("T").as_quat()
        times = 8.0 + 2.0 * np.arange(len(quaternions))
        calibration = fit(Samples(still.measure(quaternions, times), quaternions, times))
        flange_T_sensor = np.eye(4)
        flange_T_sensor[2, 3] = 0.033
        frames = {
            "sensor_frame": demo.SENSOR_FRAME,
            "base_frame": demo.BASE_FRAME,
            "flange_frame": demo.FLANGE_FRAME,
            "flange_T_sensor": flange_T_sensor.tolist(),
        }
        return replace(calibration, provenance={**calibration.provenance, **frames})
