"""The quick run of the problems in several symbols."""

from .symbolic import examine


def test_general_answers_hold_at_particular_values():
    outcomes, faults = zip(*map(examine, range(40)))
    assert not any(faults), "\n".join(filter(None, faults))
    assert outcomes.count("solved") >= 15
