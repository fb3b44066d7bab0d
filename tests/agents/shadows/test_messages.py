"""Every message to a built-in controller has limits."""

import numpy as np
import pytest

from leitai_agents.shadows.coordinator import Coordinator
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError


@pytest.fixture
def coordinator():
    strategy = load_strategy("guard")
    return Coordinator(strategy.blend, strategy.body)


@pytest.mark.parametrize("number", [1.79e308, -1001, 10**400, np.nan, "1", None, [1]], ids=range(7))
def test_an_order_with_a_wild_number_is_refused_and_changes_nothing(coordinator, number):
    before = coordinator.save()
    for node, message in (
        ("reach", {"hand": "left_hand", "to": [number, 0, 1]}),
        ("gaze", [0, number, 1]),
        ("targets", {"angles": {"left_elbow": number}, "seconds": 1}),
        ("targets", {"angles": {"left_elbow": 1}, "seconds": number}),
    ):
        with pytest.raises(InputError, match=f"^{node}: "):
            coordinator.send(node, message)
    with pytest.raises(InputError, match="a weight is from 0 to 1"):
        coordinator.fade("gaze", number)
    assert coordinator.save() == before


def test_numpy_numbers_in_an_order_work_as_pythons(coordinator):
    def saved(real, row):
        coordinator.send("reach", {"hand": "left_hand", "to": row([0.5, 0, 1])})
        coordinator.send("targets", {"angles": {"left_elbow": real(1)}, "seconds": real(0.5)})
        coordinator.fade("gaze", real(0.5), real(1))
        return coordinator.save()

    assert saved(float, list) == saved(np.float32, np.array)
