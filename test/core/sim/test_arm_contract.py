import pytest

from auto_calibrate.sim import build_cell
from support.arm_contract import ArmContract


@pytest.fixture(scope="module")
def cell():
    return build_cell().cell


class TestEmbeddedArm(ArmContract):
    pass
