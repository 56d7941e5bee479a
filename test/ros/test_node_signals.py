"""How a node that moves nothing ends."""

import subprocess
import sys

TWICE = """
import os, signal, sys, time
from ft_payload_estimator.nodes import run_node

def main():
    try:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)
    finally:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.1)
        print("tidied up")

status = run_node(main)
os.kill(os.getpid(), signal.SIGINT)
time.sleep(0.1)
sys.exit(status)
"""


def test_a_repeated_ctrl_c_does_not_disturb_the_shutdown():
    ended = subprocess.run([sys.executable, "-c", TWICE], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "tidied up\n"), ended.stderr
    assert "Traceback" not in ended.stderr
