"""The demo arm as a MuJoCo model, with the settings that mujoco_hardware/ reads from it."""

from xml.etree import ElementTree

import mujoco
import numpy as np

from auto_calibrate.sim import demo
from auto_calibrate.sim.scenario import Payload, presets
from auto_calibrate.sim.scenario.scenario import GRAVITY
from auto_calibrate.sim.sensor.model import FULL_SPEED_RAD_S

TOOL = Payload(1.5, (0.01, -0.02, 0.06))
TOOL_INERTIA_KGM2 = (0.0023, 0.0026, 0.0013)
TIP_M = (0.0, 0.0, 0.12)
SURFACE_N_M = 10_000.0
NO_SURFACE_M = -100.0
# The joints have no dry friction, which would hide an error in the holding torque.
ROTOR_INERTIA_KGM2 = (0.5, 0.5, 0.5, 0.1, 0.1, 0.1)
VISCOUS_NM_S = (1.0, 1.0, 1.0, 0.2, 0.2, 0.2)

FAULTS = ("", "silent", "nan", "joints_frozen", "joints_nan")
MODES = ("braked", "position", "velocity", "effort")
# One step of the truth. Vectors are along the world's axes, and the pose is the sensor frame's.
ROW = np.dtype(
    [
        ("t", float),
        ("mode", float),  # an index into MODES
        ("bad_commands", float),  # how many so far were not finite
        ("q", float, 6),
        ("v", float, 6),
        ("effort", float, 6),
        ("position", float, 3),
        ("quaternion", float, 4),
        ("tip", float, 3),
        ("contact_N", float),
        ("push_N", float, 3),
        ("reading", float, 6),  # of the sensor, as if it had no fault
    ]
)


def save_model(file, sensor, preset, seed, rate_hz):
    """Write the binary model. ``sensor`` is the embedded cell's, and lends its gains and bias."""
    robot = ElementTree.parse(demo.urdf_path()).getroot()
    for link in robot.findall("link"):
        link[:] = link.findall("inertial")
    tool = robot.find("link[@name='tool']/inertial")
    tool.find("mass").set("value", str(TOOL.mass_kg))
    tool.find("origin").set("xyz", " ".join(map(str, TOOL.com_sensor_m)))
    for name, value in zip(("ixx", "iyy", "izz"), TOOL_INERTIA_KGM2, strict=True):
        tool.find("inertia").set(name, str(value))
    limits = [robot.find(f"joint[@name='{name}']/limit").get("effort") for name in demo.JOINT_NAMES]

    spec = mujoco.MjSpec.from_string(ElementTree.tostring(robot, encoding="unicode"))
    spec.compiler.fusestatic = False
    spec.option.timestep, spec.option.gravity = 1 / rate_hz, (0.0, 0.0, -GRAVITY)
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP
    spec.body("tool").add_site(name="sensor")
    for kind in (mujoco.mjtSensor.mjSENS_FORCE, mujoco.mjtSensor.mjSENS_TORQUE):
        spec.add_sensor(type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname="sensor")
    settings = {
        "joints": demo.START_JOINTS["floor"],
        "effort_limits": limits,
        "own_gravity": 0,  # 1: the arm adds the weight of its links to an effort command
        "push": np.zeros(9),  # force and torque in the world, and a point of the sensor frame
        "surface": (NO_SURFACE_M, SURFACE_N_M),  # its height and stiffness
        "tip": TIP_M,
        "fault": 0,
        "speed": 1,
        "stale_commands": 0,
    }
    for name, value in (settings | _sensor_errors(sensor, preset, seed, rate_hz)).items():
        data = np.array(value, dtype=float).ravel()
        spec.add_numeric(name=name, data=data, size=len(data))
    model = spec.compile()
    model.dof_armature[:], model.dof_damping[:] = ROTOR_INERTIA_KGM2, VISCOUS_NM_S
    mujoco.mj_saveModel(model, str(file))


def _sensor_errors(sensor, preset, seed, rate_hz):
    """A preset's errors for an arm whose moves have no announced start and end.

    The scatter between poses renews itself over ``scatter_rad`` of travel. Shaking grows with the
    speed of the fastest joint, up to ``full_speed``, and so does the ringing that outlasts it.
    """
    random, count = np.random.default_rng([seed, 7]), 8

    def tone(hz, force_N):
        """Angular frequency, phase, and the wrench of a force in a random direction."""
        force = random.standard_normal(3)
        force *= preset.vibrates * force_N / np.linalg.norm(force)
        phase = random.uniform(0, 2 * np.pi)
        return [2 * np.pi * hz, phase, *force, *np.cross(presets.LEVER_M, force)]

    each_N = random.uniform(*presets.SHAKE_N) * np.sqrt(2 / count)
    return {
        "seed": seed,
        "gain": sensor.gain,
        "bias": sensor.bias(0.0),
        "drift": sensor.bias(1.0) - sensor.bias(0.0),
        "noise": np.repeat(preset.noise, 3),
        "correlation": preset.correlation ** (preset.rate_hz / rate_hz),
        "scatter": np.repeat(preset.scatter, 3),
        "scatter_rad": 0.3,
        "full_speed": FULL_SPEED_RAD_S,
        "shake_tones": count,
        "shake": [tone(hz, each_N) for hz in random.uniform(*presets.SHAKE_HZ, count)],
        "ring": tone(presets.RING_HZ, presets.RING_N),
        "ring_decay_s": presets.RING_DECAY_S,
    }


def description(model_file, truth_file):
    """The demo arm's URDF, with MuJoCo in place of the mock hardware."""
    robot = ElementTree.parse(demo.urdf_path()).getroot()
    hardware = robot.find("ros2_control/hardware")
    hardware.clear()
    ElementTree.SubElement(hardware, "plugin").text = "mujoco_hardware/System"
    for name, file in (("model", model_file), ("truth", truth_file)):
        ElementTree.SubElement(hardware, "param", name=name).text = str(file)
    for joint in robot.findall("ros2_control/joint"):
        ElementTree.SubElement(joint, "state_interface", name="effort")
        for name in ("velocity", "effort"):
            ElementTree.SubElement(joint, "command_interface", name=name)
    return ElementTree.tostring(robot, encoding="unicode")
