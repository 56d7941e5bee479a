import numpy as np

from ft_payload_estimator.signals import ContactDetector, ContactLimits


def flags(values, axis=2, rate_hz=1000):
    detector = ContactDetector(ContactLimits())
    wrench = np.zeros((len(values), 6))
    wrench[:, axis] = values
    t = np.arange(len(values)) / rate_hz
    return [detector.update(t[i : i + 1], wrench[i : i + 1]) for i in range(len(t))]


def test_a_short_spike_is_no_contact_and_a_push_is():
    assert not any(flags([0] * 50 + [23] * 4 + [0] * 50))
    assert flags([0] * 50 + [23] * 50).index(True) < 60


def test_torque_alone_is_a_contact():
    assert flags([0] * 50 + [1.5] * 50, axis=4)[-1]


def test_the_flag_holds_near_the_threshold_and_then_releases():
    seen = flags([5, 3.5, 4.1, 3.5, 2, 3.5], rate_hz=10)
    assert seen == [True, True, True, True, False, False]
