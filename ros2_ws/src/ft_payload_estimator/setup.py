"""The colcon build. pip uses the pyproject.toml at the top of the repository."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "ft_payload_estimator"


def files(pattern):
    return sorted(str(path) for path in Path().glob(pattern))


setup(
    name=NAME,
    version=ElementTree.parse("package.xml").findtext("version"),
    packages=find_packages(include=[f"{NAME}*"]),
    package_data={"": ["py.typed", "*.css", "*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/config", files("config/*.yaml")),
        (f"share/{NAME}/cmake", files("cmake/*.cmake")),
        (f"include/{NAME}", files(f"include/{NAME}/*.hpp")),
        ("bin", ["bin/ft-payload"]),
    ],
    # The tests run with auto_calibrate. Without this, colcon falls back on unittest, which fails.
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            f"ft-payload = {NAME}.cli.main:main",
            f"estimate_payload = {NAME}.nodes.manual:estimate_payload",
            f"validate_payload = {NAME}.nodes.manual:validate_payload",
            f"push_test = {NAME}.nodes.manual:push_test",
            f"compensate_payload = {NAME}.nodes.compensator:main",
            f"holding_torque = {NAME}.nodes.holding_torque:main",
        ]
    },
)
