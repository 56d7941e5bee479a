"""The colcon build. pip uses the pyproject.toml at the top of the repository."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "auto_calibrate"


def installed(folder):
    """Every file below ``folder``, for the same place below share/."""
    paths = sorted(Path(folder).glob("**/*"))
    files = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    return [(f"share/{NAME}/{path.parent}", [str(path)]) for path in files]


setup(
    name=NAME,
    version=ElementTree.parse("package.xml").findtext("version"),
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={"": ["py.typed", "*/*.yaml", "*/*.json", "*.json", "*/*.urdf", "*/*.srdf"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *installed("launch"),
        *installed("config"),
        ("bin", ["bin/auto-calibrate"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            f"auto-calibrate = {NAME}.cli.main:main",
            f"calibrate = {NAME}.ros.nodes.calibrate:main",
            f"compliance = {NAME}.ros.compliance.node:main",
            f"demo_physics = {NAME}.ros.compliance.demo_physics:main",
            f"simulated_sensor = {NAME}.ros.nodes.simulated_sensor:main",
            f"teach_poses = {NAME}.ros.nodes.teach:main",
            f"recalibration = {NAME}.ros.nodes.recalibration.node:main",
        ]
    },
)
