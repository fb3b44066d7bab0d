"""Answering "what if?": the planner's rollouts and scoring, of moves that a coach or a bot names.

Asking changes nothing in the bout, and the same question at the same moment gets the same answer.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace as changed
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from leitai_agents.control.move_plans import MovePlans
from leitai_agents.control.plans import PlanKind
from leitai_agents.control.state import GOAL
from leitai_agents.graphs.player import NONE
from leitai_agents.physics.surface import Surface
from leitai_agents.planner.move_planner import MovePlanner
from leitai_agents.planner.rollouts import Start
from leitai_agents.planner.search import Contender, Matchup
from leitai_agents.strategy.budget import budget
from leitai_agents.strategy.schema import Strategy
from leitai_agents.terms import TERMS, Features, Motion
from leitai_combat.arrays import Floats, Singles
from leitai_combat.body.body import Body
from leitai_combat.errors import InputError
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.rules import Rules
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import TICK

SAVED_SECONDS = 1.0
"""Of the budget that may be saved up."""


class Trial(NamedTuple):
    request: int
    """The move to ask for, or NONE."""
    plan: Floats


class WhatIf:
    """One fighter's. It may spend what the rules allow and the fighter's own planner leaves."""

    def __init__(
        self,
        strategy: Strategy,
        rules: Rules,
        surface: Surface,
        kind: PlanKind,
        opponents: Mapping[int, Contender],
    ) -> None:
        self._setting, self._kind, self._opponents = (strategy, rules, surface), kind, opponents
        period, self._ticks, planned = budget(strategy, rules)
        self._head_start = period * TICK
        self._rate = rules.planning.steps_per_second - planned * self._ticks / (period * TICK)
        self._triers: dict[Body, _Trier] = {}

    def cost(self, seen: Observation, count: int) -> int:
        """In rollouts. Lanes that a pack leaves empty take as long as full ones."""
        return WIDTH * math.ceil(count / WIDTH) + self._trier(seen).forecaster.rollouts

    def charge(self, spent: float, rollouts: int, time: float) -> float | None:
        """The steps that are `spent` or lapsed after these too; or None, if they must wait."""
        steps, earned = rollouts * self._ticks, self._rate * (time + self._head_start)
        if steps > self._rate * SAVED_SECONDS:
            raise InputError(
                f"what_if: this takes {steps:,} planning steps, and the rules leave "
                f"{max(self._rate, 0):,.0f} a second; lower planner.rollouts_per_second in the "
                "strategy, or raise planning.steps_per_second in the rules"
            )
        spent = max(spent, earned - self._rate * SAVED_SECONDS) + steps
        return spent if spent <= earned else None

    def play(
        self,
        seen: Observation,
        control: Singles,
        weights: Mapping[str, float],
        trials: Sequence[Trial],
    ) -> Features:
        trier = self._trier(seen)
        trier.weigh({name: weights[name] for name in TERMS})
        return trier.play(seen, control, trials)

    def _trier(self, seen: Observation) -> "_Trier":
        if not isinstance(self._kind, MovePlans):
            raise InputError("what_if: a whole-body planner has no moves to try")
        other = self._opponents[seen.opponent_seat].body
        if other not in self._triers:
            self._triers[other] = _Trier(self._kind, *self._setting, other)
        return self._triers[other]


class _Trier(MovePlanner):
    """A planner that never searches. Its wishes do not drift, and it is shown no one's plans."""

    def __init__(
        self, kind: MovePlans, strategy: Strategy, rules: Rules, surface: Surface, other: Body
    ) -> None:
        strategy = replace(
            strategy,
            planner=replace(strategy.planner, rollouts_per_second=WIDTH, period=1.0),
            sampler=replace(strategy.sampler, kind="predictive"),
            style=replace(strategy.style, sway=0.0, circling=0.0, variety=0.0),
        )
        matchup = Matchup(
            strategy=strategy,
            rules=rules.changed(planning={"steps_per_second": 10**6}),
            surface=surface,
            opponent=Contender(other, None),
            random=np.random.default_rng(0),
        )
        super().__init__(kind, matchup)
        self._first_wishes = self._wanted

    def play(self, seen: Observation, control: Singles, trials: Sequence[Trial]) -> Features:
        fresh = np.random.default_rng(round(seen.time / TICK))
        self._random.bit_generator.state = fresh.bit_generator.state
        self._wanted = self._first_wishes
        self.forecaster.memory.fill(0)
        self._update_objective(seen, 0, steered=False)
        partner = self.forecaster.foresee(seen.me, seen.opponent, None)
        packs = []
        for first in range(0, len(trials), WIDTH):
            pack = trials[first : first + WIDTH]
            plans = np.array([trial.plan for trial in pack])
            requests = [trial.request for trial in pack]
            plans[:, GOAL] = np.where(np.equal(requests, NONE), plans[:, GOAL], requests)
            self._try(self._start(seen, control, requests), partner, plans, 0)
            sound = np.isfinite(self._scores.totals[: len(pack), None])
            terms = np.where(sound, self._scores.terms[: len(pack)], -np.inf)
            packs.append(_joined([self._features.read(terms)]))
        return _joined(packs)

    def _start(self, seen: Observation, control: Singles, requests: list[int]) -> Start:
        """The control state is the last tick's, and the fighter has yet to look round."""
        controls = self.rollouts.controls[0]
        controls.memory[:] = control[:, None]
        controls.orders["focus"] = seen.opponent.position[:, None]
        controls.orders["strength"] = seen.me.strength
        for lane, request in enumerate(requests):
            if request != NONE:
                controls.orders["request"][0, lane] = request
        return Start(seen.me.qpos, seen.me.qvel, controls.memory.copy())


def _joined(packs: Sequence[Features]) -> Features:
    """A copy, which the next rollouts do not overwrite."""

    def motion(motions: list[Motion]) -> Motion:
        arrays = {
            name: _rows([getattr(one, name) for one in motions])
            for name in ("centres", "hips", "centre_of_mass", "angles")
        }
        return changed(motions[0], parts=list(motions[0].parts), **arrays)  # type: ignore[arg-type]

    return Features(
        times=packs[0].times,
        me=motion([pack.me for pack in packs]),
        opponent=motion([pack.opponent for pack in packs]),
        landed=_rows([pack.landed for pack in packs]),
        taken=_rows([pack.taken for pack in packs]),
        terms={name: _rows([pack.terms[name] for pack in packs]) for name in packs[0].terms},
    )


def _rows(arrays: list[Floats]) -> Floats:
    """Laid out as those that come over a network are, so that sums of them round alike."""
    rows = np.ascontiguousarray(np.concatenate(arrays))
    rows.flags.writeable = False
    return rows
