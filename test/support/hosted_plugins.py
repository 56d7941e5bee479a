"""Real controller plugins, updated in lock step with rows of state values, without a manager.

with HostedPlugins(tmp_path, urdf, {"name": (type, parameters)}, first_row) as host:
    rows = host.run({"joint1/position": q, ...})["name"]
    assert not rows["heap_calls"].any()

Each controller's rows have ``wall_us``, ``cpu_us``, ``heap_calls``, ``lock_calls`` and ``error``
for each update(), and the command and state interfaces that it writes, by their full names. Its
topics, services and parameters work as usual, through ``host.node``. Time starts at zero.
"""

import fcntl
import subprocess
from functools import cache

import numpy as np
import yaml
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

from support.stack import HERE, Stack

_PIPE_BYTES = 32768


class NotLoaded(Exception):
    """It carries the log."""


@cache
def host_program():
    """It is built on first use, and kept."""
    build = HERE.parents[1] / "ros2_ws" / "build" / "plugin_host"
    build.mkdir(parents=True, exist_ok=True)
    with (build / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        steps = [["-S", HERE / "plugin_host", "-B", build], ["--build", build]]
        for step in steps[(build / "Makefile").exists() :]:
            done = subprocess.run(["cmake", *step], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
    return build / "plugin_host"


class HostedPlugins(Stack):
    """``states`` names all state interfaces, with their values on activation.

    If ``paced``, the cycles are a period apart on the wall clock too.
    """

    def __init__(self, folder, urdf, controllers, states, rate_hz=1000, paced=False):
        super().__init__(folder, follow_joints=False)
        self._states, self._clients = dict(states), {}
        own = {"robot_description": urdf, "states": list(states), "controllers": list(controllers)}
        own |= {name: kind for name, (kind, _) in controllers.items()}
        self._nodes = {name: values for name, (_, values) in controllers.items()}
        self._nodes["plugin_host"] = own | {"rate_hz": rate_hz, "paced": paced}

    @property
    def log(self):
        return (self.folder / "host.log").read_text()

    def __enter__(self):
        file = self.folder / "hosted.yaml"
        file.write_text(yaml.safe_dump({n: {"ros__parameters": v} for n, v in self._nodes.items()}))
        command = [host_program(), "--ros-args", "--params-file", file]
        with (self.folder / "host.log").open("w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            self._host = self.enter_context(
                subprocess.Popen(command, env=self.environment, **pipes)
            )
        self.callback(self._host.kill)
        self._send(np.array(list(self._states.values()), float))
        self._columns = [name.split(":") for name in self._host.stdout.readline().decode().split()]
        if not self._columns:
            self.close()
            raise NotLoaded(self.log)
        return super().__enter__()

    def _send(self, rows):
        self._host.stdin.write(rows.tobytes())
        self._host.stdin.flush()

    def run(self, states=None, cycles=1):
        """Each state is a number or (n,) values. One that is not named keeps its last value."""
        given = self._states | (states or {})
        assert given.keys() == self._states.keys()
        rows = np.column_stack(np.broadcast_arrays(*given.values(), np.zeros(cycles)))[:, :-1]
        self._states = dict(zip(given, rows[-1], strict=True))
        size, data = 8 * len(self._columns), b""
        at_once = _PIPE_BYTES // max(size, 8 * len(given))
        for first in range(0, len(rows), at_once):
            self._send(part := rows[first : first + at_once])
            data += self._host.stdout.read(size * len(part))
        assert len(data) == size * len(rows), self.log
        results, table = {}, np.frombuffer(data).reshape(len(rows), -1)
        for (controller, name), values in zip(self._columns, table.T, strict=True):
            results.setdefault(controller, {})[name] = values
        return results

    def call(self, kind, name, request=None, meanwhile=lambda: None):
        """Call a service. ``meanwhile`` runs the cycles that its answer may need."""
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
            self.wait(self._clients[name].service_is_ready)
        answer = self._clients[name].call_async(request or kind.Request())
        self.wait(lambda: answer.done() or (meanwhile(), False)[1])
        return answer.result()

    def set_parameters(self, controller, values):
        """The result of setting them all at once."""
        kind = SetParametersAtomically
        messages = [Parameter(key, value=v).to_parameter_msg() for key, v in values.items()]
        request = kind.Request(parameters=messages)
        return self.call(kind, f"{controller}/set_parameters_atomically", request).result
