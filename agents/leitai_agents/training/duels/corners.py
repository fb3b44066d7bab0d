"""Orders for one seat of many duels: from a learner, frozen policies, or a graph's rules."""

from typing import Any, get_args

import numpy as np

from leitai_agents.graphs.player import NONE
from leitai_agents.graphs.rules import Bounds, Sense
from leitai_agents.policies.actions import STEPS, Decoder, Joints, Transitions, decoder_for
from leitai_agents.policies.manifest import Actions
from leitai_agents.policies.observations import ObservationEncoder
from leitai_agents.strategy.schema import Strategy
from leitai_agents.training.duels.duels import Duels
from leitai_combat.arrays import Floats, Ints
from leitai_combat.errors import InputError
from leitai_combat.jit.lanes import WIDTH
from leitai_combat.world.scene import STEP, TICK

_SENSES: tuple[Sense, ...] = get_args(Sense)


class Corners:
    """Orders for one seat. `duels` are numbers, and each action is a row."""

    def __init__(self, duels: Duels, seat: int) -> None:
        self.duels, self.seat, kind = duels, seat, duels.kinds[seat]
        self.body, self.graph, self.sights = kind.spec.body, kind.graph, duels.sights[seat]
        tables = duels.tables[seat]
        self._command, self._goals = tables["command"], tables["goals"]
        self._condition = tables["condition"]

    @property
    def moves(self) -> Ints:
        moves: Ints = self._condition["move"].ravel().astype(np.int64)
        return moves

    @property
    def requests(self) -> Floats:
        requests: Floats = self._command["request"].ravel()
        return requests

    def take(self, duel: int, actions: Actions, distance: float) -> None:
        """Seat a fighter who acts in this way, and keeps this range."""
        (pack, lane), command = divmod(duel, WIDTH), self._command
        command["reflexes"][pack, 0, lane] = actions == "graph"
        command["posed"][pack, 0, lane] = actions == "pose"
        command["distance"][pack, 0, lane], self._goals["held"][pack, :, lane] = distance, False

    def request(self, duels: Ints, moves: Ints) -> None:
        self._command["request"][duels // WIDTH, 0, duels % WIDTH] = moves

    def order(self, duels: Ints, decoder: Decoder, actions: Floats) -> None:
        """As `decoder.order` would, until the next."""
        if isinstance(decoder, Transitions):
            self._choose(duels, decoder, actions.astype(np.int64))
        else:
            self._aim(duels, decoder, actions)

    def _choose(self, duels: Ints, decoder: Transitions, choices: Ints) -> None:
        names, layout = self.graph.names, decoder.layout
        moves = [names.index(name) if name in names else NONE for name in layout["move"]]
        self.request(duels, np.where(decoder.barred, NONE, moves)[choices[:, 0]])
        steps = np.array([(*STEPS.get(name, (0, 0)), name in STEPS) for name in layout["footwork"]])
        crouches = np.array([decoder.crouches[name] for name in names])
        forward, left, steered = steps[choices[:, 1]].T
        self._steer(duels, steered, np.c_[forward, left, crouches[self.moves[duels]]])

    def _aim(self, duels: Ints, decoder: Joints, actions: Floats) -> None:
        places = duels[:, None] // WIDTH, decoder.joints, duels[:, None] % WIDTH
        self._goals["held"][places], self._goals["goal"][places] = True, decoder.angles(actions)
        if "footwork" in decoder.layout:
            self._steer(duels, True, decoder.steering(actions))

    def _steer(self, duels: Ints, steered: Any, steering: Floats) -> None:
        packs, lanes = np.divmod(duels, WIDTH)
        self._command["steered"][packs, 0, lanes] = steered
        self._command["steering"][packs, 0, :, lanes] = steering


class Frozen:
    """A strategy with no planner, in any of one seat's duels."""

    def __init__(self, strategy: Strategy, corners: Corners) -> None:
        self.strategy, self._corners, self._policy = strategy, corners, strategy.policy
        self._actions: Actions = "graph"
        self._rules = None
        if self._policy is not None:
            manifest = self._policy.manifest
            self._actions = manifest.actions
            self._encoder = ObservationEncoder(manifest.observations, manifest.moves)
            self._decoder = decoder_for(manifest.action_layout, corners.body, corners.graph)
        elif strategy.graph.rules or corners.graph.moves[0].whole_body:
            self._rules = _RuleBook(corners)

    def restart(self, duel: int) -> None:
        """After its fighters are placed."""
        if self._rules is not None:
            self._rules.forget(duel)

    def take(self, duel: int) -> None:
        self._corners.take(duel, self._actions, self.strategy.style.distance)
        self.restart(duel)

    def act(self, duels: Ints, ticks: Ints, random: np.random.Generator) -> None:
        """Before a tick, of which each of `duels` has played so many."""
        if self._rules is not None:
            self._rules.follow(duels, random)
        if self._policy is None:
            return
        if len(duels := duels[ticks % self._policy.manifest.action_repeat == 0]):
            seen = self._corners.sights.encode(self._encoder)[duels]
            try:
                actions = self._policy.act(seen, random, self._decoder.barred)
            except InputError as error:
                raise InputError(f"{self.strategy.name}: {error}") from None
            self._corners.order(duels, self._decoder, actions)


class _RuleBook:
    """`Agent._follow_rules`, as arrays with a row for each rule."""

    def __init__(self, corners: Corners) -> None:
        self._corners, graph = corners, corners.graph
        strikers = (None, *corners.body.roles.strikers)
        allowed = {move.name for move in graph.moves if move.striker in strikers}
        rules = [rule for rule in graph.rules if allowed.issuperset(rule.then)]
        bounds = [[rule.when.get(sense, Bounds()) for rule in rules] for sense in _SENSES]
        self._above = np.array([[one.above for one in row] for row in bounds])[:, :, None]
        self._below = np.array([[one.below for one in row] for row in bounds])[:, :, None]
        self._odds = np.c_[[1.0 if rule.rate is None else rule.rate * TICK for rule in rules]]
        during = [
            [name in (rule.during or graph.names[:1]) for name in graph.names] for rule in rules
        ]
        self._during = np.array(during, np.bool_).reshape(len(rules), len(graph.names))
        self._then = np.full(
            (len(rules) + 1, 1 + max((len(r.then) for r in rules), default=0)), NONE
        )
        """The last row is for no rule, and each ends in NONE."""
        for row, rule in zip(self._then, rules, strict=False):
            row[: len(rule.then)] = [*map(graph.index, rule.then)]
        count = corners.duels.count
        self._rule, self._done = np.full(count, len(rules)), np.zeros(count, np.int64)
        self._idle = np.zeros(count)

    def forget(self, duel: int) -> None:
        self._rule[duel], self._done[duel], self._idle[duel] = len(self._odds), 0, 0

    def follow(self, duels: Ints, random: np.random.Generator) -> None:
        moves = self._corners.moves
        self._idle[duels] = (self._idle[duels] + TICK) * (moves[duels] == 0)
        free = duels[self._corners.requests[duels] == NONE]
        idle = free[self._then[self._rule[free], self._done[free]] == NONE]
        senses = self._senses()[:, None, idle]
        fires = ((self._above < senses) & (senses < self._below)).all(axis=0)
        fires &= self._during[:, moves[idle]] & (random.random(fires.shape) < self._odds)
        self._rule[idle] = np.vstack([fires, np.ones(len(idle), np.bool_)]).argmax(axis=0)
        self._done[idle] = 0
        self._corners.request(free, self._then[self._rule[free], self._done[free]])
        self._done[free] += self._rule[free] < len(self._odds)

    def _senses(self) -> Floats:
        """(sense, duel)."""
        views = self._corners.sights.views
        closing = -views["opponent.hand_velocities"][:, :, 0]
        fastest = closing.argmax(axis=1)[:, None, None]
        hand = np.take_along_axis(views["opponent.hands"], fastest, axis=1)[:, 0]
        senses: dict[Sense, Any] = {
            "distance": views["opponent.position"][:, 0, 0],
            "incoming_speed": closing.max(axis=1),
            "incoming_height": hand[:, 2],
            "incoming_left": hand[:, 1],
            "health": views["me.health"],
            "opponent_health": views["opponent.health"],
            "stamina": views["me.stamina"],
            "opponent_stamina": views["opponent.stamina"],
            "time": self._corners.duels.clocks["steps"] * STEP,
            "idle": self._idle,
        }
        return np.array([senses[name].ravel() for name in _SENSES])
