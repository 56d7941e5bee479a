import pytest

from auto_calibrate.sim.scenario import (
    Fault,
    Obstacle,
    Payload,
    Scenario,
    SensorSpec,
    load_scenario,
)
from ft_payload_estimator import InputError


def load(tmp_path, text):
    (tmp_path / "s.yaml").write_text(text)
    return load_scenario(tmp_path / "s.yaml")


def test_every_section_is_read(tmp_path):
    text = """
payload: {mass_kg: 0.7, com_sensor_m: [0, 0, 1e-1]}
sensor: {preset: coarse, force_bias_N: [1, 2, 3], torque_bias_Nm: [0.1, 0.2, 0.3]}
obstacles:
  - {centre_m: [1, 0, 0], size_m: [0.1, 0.2, 0.3]}
faults:
  - {kind: contact, at_s: 12.0, force_N: [0.0, 5.0, 25.0]}
  - {kind: sensor_dropout, at_s: 20.0}
"""
    assert load(tmp_path, text) == Scenario(
        Payload(0.7, (0.0, 0.0, 0.1)),
        SensorSpec("coarse", (1.0, 2.0, 3.0), (0.1, 0.2, 0.3)),
        obstacles=(Obstacle((1.0, 0.0, 0.0), (0.1, 0.2, 0.3)),),
        faults=(Fault("contact", 12.0, force_N=(0.0, 5.0, 25.0)), Fault("sensor_dropout", 20.0)),
    )


@pytest.mark.parametrize("text", ["", "format: 1", "payload:\nfaults:\n", "faults: []"])
def test_every_key_is_optional(tmp_path, text):
    assert load(tmp_path, text) == Scenario()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- 1", "is no scenario"),
        ("format: 2\nnew: 1", "line 1: has format 2"),
        ("\npaylod: {}", "line 2: unknown key 'paylod'. Did you mean 'payload'"),
        ("payload:\n  mass: 1", "line 2: unknown key 'mass'. Did you mean 'mass_kg'"),
        ("payload:\n  mass_kg: -1", "line 2: mass_kg: must be from 0"),
        ("payload: {mass_kg: .nan}", "must be a finite number"),
        ("payload: {com_sensor_m: [10, -20, 60]}", "com_sensor_m: must be from -5 to 5"),
        ("payload: {inertia_com_kgm2: [1, 1, 3, 0, 0, 0]}", "line 1: inertia_com_kgm2: no body"),
        ("sensor: {delay_s: 8}", "delay_s: must be from -0.5 to 0.5"),
        ("arm: {max_velocity_rad_s: 0}", "max_velocity_rad_s: must be from 0.01"),
        ("payload: 1.2", "payload must hold keys"),
        ("sensor: {preset: ati}", "must be one of industrial, builtin, coarse, ideal"),
        ("sensor: {force_bias_N: [1, 2]}", "must have 3 numbers"),
        ("faults: {kind: contact}", "faults must be a list"),
        ("faults:\n- contact", "line 2: an entry must hold keys"),
        ("faults:\n- {at_s: 1}", "line 2: kind is missing"),
        ("faults:\n- {kind: contakt}", "line 2: kind: there is no fault 'contakt'. Did you mean"),
        ("faults:\n- {kind: tare, mass_kg: 1}", "mass_kg: means nothing for tare"),
        ("faults:\n- {kind: dropped_part, mass_kg: 0}", "mass_kg: must not be 0"),
        ("faults:\n- {kind: dropped_part, mass_kg: 2}", "2 kg cannot drop from a tool of 1.2 kg"),
        ("obstacles:\n- {centre_m: [1, 1, 1]}", "size_m is missing"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as caught:
        load(tmp_path, text)
    assert "s.yaml" in str(caught.value)
