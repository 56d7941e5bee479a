import pytest

from auto_calibrate.sim.cell import build_cell
from support.arm_contract import ArmContract


@pytest.fixture(scope="module")
def cell():
    return build_cell().cell


class TestEmbeddedArm(ArmContract):
    pass
