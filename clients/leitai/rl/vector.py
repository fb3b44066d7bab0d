"""The Gymnasium vector environment, whose duels are fought in the lane engine."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from msgspec.structs import replace

from leitai.rl.episodes import check_reward, check_seed
from leitai.rl.learners import Learner, model_bout
from leitai.rl.options import RENDER_MODES, EnvOptions, VectorOptions
from leitai.rl.pool import Pool, check_lanes
from leitai.rl.rendering import LiveRenderer
from leitai.rl.reward import WIN_POINTS, EnvStep
from leitai_agents.training.duels.corners import Corners
from leitai_agents.training.duels.duels import Duels
from leitai_agents.training.duels.starts import random_poses
from leitai_combat.arrays import Bools, Floats, Ints, Singles
from leitai_combat.errors import InputError
from leitai_combat.records.events import Event, Restart
from leitai_combat.world.observation import Observation
from leitai_combat.world.scene import STEP
from leitai_server.bout import Bout
from leitai_server.result import Result

GROUNDS = 16
"""Of an arena whose ground a seed shapes: those of the seeds below this."""


class LaneEnv(VectorEnv[Singles, Any, Any]):
    """Get one from `vector_env`. A duel has a row for each learner's seat, side by side."""

    def __init__(self, options: EnvOptions, vector: VectorOptions) -> None:
        self._options, self._vector, self._seats = options, vector, options.learners
        self.num_envs, self._count = vector.num_envs, vector.num_envs // len(self._seats)
        shaped = options.rules.arena not in ("ring", "platform")
        self._bouts = [model_bout(options, seed) for seed in range(GROUNDS if shaped else 1)]
        model, arenas = self._bouts[0], [bout.arena for bout in self._bouts]
        check_lanes(options.strategies[self._seats[0]], options.actions)
        self.learner = learner = Learner(options, model, self._seats[0])
        kinds = [agent.kind for agent in model.agents]
        self._duels = duels = Duels(
            arenas, kinds, options.rules, self._count, vector.threads, vector.end_on_fall
        )
        for bout, referee in zip(self._bouts, duels.referees, strict=True):
            bout.referee = referee
        self._corners = [Corners(duels, seat) for seat in self._seats]
        self._pool = None
        if len(self._seats) == 1:
            other = 1 - self._seats[0]
            self._pool = Pool(Corners(duels, other), options.strategies[other], options.rules)
            self._pool.change(vector.pool)
        self._every = np.arange(self._count)
        self._ticks, self._steps = np.zeros(self._count, np.int64), np.zeros(self._count)
        self._begun, self._seed = False, 0
        self._renderers: dict[int, LiveRenderer] = {}

        self.single_observation_space = learner.observation_space
        self.single_action_space = learner.action_space
        self.observation_space = batch_space(learner.observation_space, self.num_envs)
        self.action_space = batch_space(learner.action_space, self.num_envs)
        self.observation_layout = dict(learner.encoder.layout)
        self.action_layout = dict(learner.decoder.layout)
        self.render_mode = options.render_mode
        self.metadata = {
            "render_modes": list(RENDER_MODES),
            "render_fps": 1 / options.step_seconds,
            "autoreset_mode": vector.autoreset_mode,
        }

    def __reduce__(self) -> tuple[type[Self], tuple[EnvOptions, VectorOptions]]:
        """A copy has the options and no episode."""
        return type(self), (self._options, self._vector)

    def set_opponents(self, opponents: Any) -> None:
        """Replace the pool from which each new episode draws its opponent."""
        if self._pool is None:
            raise InputError("opponents: in self-play, both seats are the learner's")
        self._pool.change(opponents)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        """Begin every duel. One seed fixes all of them, and the episodes that follow."""
        if options:
            raise InputError("options: a vector environment takes none; record from `gym_env`")
        super().reset(seed=(seed := check_seed(seed)))
        self._begun, self._seed = True, self._seed if seed is None else seed
        self._begin(self._every)
        return self._observe(), self._info({})

    def step(self, actions: Any) -> tuple[Singles, Floats, Bools, Bools, dict[str, Any]]:
        if not self._begun:
            raise InputError("no episode has begun: call reset first")
        duels, seats = self._duels, len(self._seats)
        actions = self.learner.check(actions, self.num_envs)
        playing, leads = ~duels.over[: self._count], self._leads()
        before = self._observations(playing)
        for at, corners in enumerate(self._corners):
            corners.order(self._every, self.learner.decoder, actions[at::seats])
        observations, events, after = self._play()
        self._begin(self._every[~playing], observations)

        outcomes, terminated, truncated = self._endings(playing)
        points = (self._leads() - leads) * playing.repeat(seats)
        rewards, info = points + WIN_POINTS * outcomes, self._info(events)
        for row in (row for row in range(self.num_envs) if row // seats in before):
            duel, seat = row // seats, self._seats[row % seats]
            step = EnvStep(
                before=before[duel][seat],
                action=actions[row],
                after=after[duel][seat],
                events=info["events"][row],
                points=float(points[row]),
                outcome=int(outcomes[row]),
            )
            rewards[row] = check_reward(self._options.reward, step)
        if (ended := terminated | truncated).any():
            info = self._finish(ended, observations, info)
        return observations, rewards, terminated.repeat(seats), truncated.repeat(seats), info

    def render(self) -> Any:
        """A picture for each row."""
        if self.render_mode is None:
            return None
        pictures = []
        for duel in range(self._count):
            site, bout = int(self._duels.sites[duel]), self._show(duel)
            renderer = self._renderers.get(site) or LiveRenderer(bout)
            self._renderers[site] = renderer
            pictures += [renderer.draw((), glide=False)] * len(self._seats)
        return tuple(pictures)

    def _begin(self, chosen: Ints, observations: Singles | None = None) -> None:
        """Begin these duels, and write what they see into their rows of `observations`."""
        if not len(chosen):
            return
        duels, random, options = self._duels, self.np_random, self._options
        for duel in chosen.tolist():
            referee = duels.referees[site := int(random.integers(len(duels.referees)))]
            poses = referee.marks
            if self._vector.random_starts:
                poses = random_poses(referee.arena, options.rules, random)
            duels.begin(duel, site, poses)
            for corners in self._corners:
                corners.take(duel, options.actions, self.learner.fighter.style.distance)
            if self._pool is not None:
                self._pool.draw(duel, random)
        self._ticks[chosen] = self._steps[chosen] = 0
        duels.refresh()
        if observations is not None:
            rows = self._rows(chosen)
            observations[rows] = self._observe()[rows]

    def _play(self) -> tuple[Singles, dict[int, list[Event]], dict[int, list[Observation]]]:
        """A step's ticks. What a duel sees is taken when it ends, or else after the last."""
        duels, events = self._duels, defaultdict[int, list[Event]](list)
        after: dict[int, list[Observation]] = {}
        observations = np.empty((self.num_envs, self.learner.encoder.size), np.float32)
        for left in reversed(range(self._options.action_repeat)):
            playing = ~duels.over[: self._count]
            if self._pool is not None:
                self._pool.act(playing, self._ticks, self.np_random)
            for duel, called in duels.tick():
                events[duel] += called
                if self._pool is not None and isinstance(called[-1], Restart):
                    self._pool.restart(duel)
            duels.refresh()
            self._ticks += playing
            if (last := playing & duels.over[: self._count] if left else playing).any():
                rows = self._rows(np.flatnonzero(last))
                observations[rows] = self._observe()[rows]
                after |= self._observations(last)
                self._steps[last] = duels.clocks["steps"].ravel()[: self._count][last]
        return observations, events, after

    def _endings(self, playing: Bools) -> tuple[Floats, Bools, Bools]:
        """Each row's outcome; and which duels the rules have ended, and which anything else."""
        duels, options = self._duels, self._options
        terminated = playing & duels.over[: self._count]
        truncated = playing & ~terminated
        truncated &= self._ticks >= (options.max_steps or np.inf) * options.action_repeat
        outcomes = np.zeros((self._count, len(self._seats)))
        for duel in np.flatnonzero(terminated).tolist():
            if (verdict := duels.tallies[duel].verdict) is None:
                continue
            if verdict.reason == "no_contest":
                terminated[duel], truncated[duel] = False, True
            elif verdict.winners:
                outcomes[duel] = [1 if seat in verdict.winners else -1 for seat in self._seats]
        duels.over[: self._count] |= truncated
        return outcomes.ravel(), terminated, truncated

    def _finish(self, ended: Bools, observations: Singles, info: dict[str, Any]) -> dict[str, Any]:
        """Add the results to `info`, and begin again if that is due in the same step."""
        chosen = np.flatnonzero(ended)
        decided = [duel for duel in chosen.tolist() if self._duels.tallies[duel].verdict]
        if decided:
            info |= self._by_row("result", {duel: self._result(duel) for duel in decided}, None)
        if self._vector.autoreset_mode is AutoresetMode.NEXT_STEP:
            return info
        rows, final = ended.repeat(len(self._seats)), np.full(self.num_envs, None)
        for row in np.flatnonzero(rows).tolist():
            final[row] = observations[row].copy()
        last = {key: value & rows if key[0] == "_" else value for key, value in info.items()}
        going = {duel: info["events"][duel * len(self._seats)] for duel in self._every[~ended]}
        self._begin(chosen, observations)
        finals = {"final_obs": final, "_final_obs": rows, "final_info": last, "_final_info": rows}
        return self._info(going) | finals

    def _info(self, events: Mapping[int, Sequence[Event]]) -> dict[str, Any]:
        everyone = np.ones(self.num_envs, np.bool_)
        info = self._by_row("events", {duel: tuple(own) for duel, own in events.items()}, ())
        info |= {
            "time": (self._steps * STEP).round(3).repeat(len(self._seats)),
            "lead": self._leads(),
        }
        return info | {f"_{key}": everyone for key in ("events", "time", "lead")}

    def _by_row(self, key: str, values: Mapping[int, object], default: object) -> dict[str, Any]:
        """With the mask of the rows that have one, as Gymnasium gives it."""
        column, given = np.empty(self._count, object), np.zeros(self._count, np.bool_)
        column.fill(default)
        for duel, value in values.items():
            column[duel], given[duel] = value, True
        return {key: column.repeat(len(self._seats)), f"_{key}": given.repeat(len(self._seats))}

    def _rows(self, duels: Ints) -> Ints:
        seats = len(self._seats)
        return (duels[:, None] * seats + np.arange(seats)).ravel()

    def _observe(self) -> Singles:
        seen = [one.sights.encode(self.learner.encoder)[: self._count] for one in self._corners]
        return seen[0] if len(seen) == 1 else np.stack(seen, axis=1).reshape(self.num_envs, -1)

    def _leads(self) -> Floats:
        red, blue = (own["account"]["score"].ravel()[: self._count] for own in self._duels.tables)
        signs = [1 - 2 * seat for seat in self._seats]
        leads: Floats = np.outer((red - blue).astype(np.float64).round(2), signs).ravel()
        return leads

    def _observations(self, chosen: Bools) -> dict[int, list[Observation]]:
        """Only a user's reward needs them."""
        duels = np.flatnonzero(chosen).tolist() if self._options.reward else []
        return {duel: self._duels.show(duel).observe() for duel in duels}

    def _show(self, duel: int) -> Bout:
        """The model bout of its ground, made to look like it."""
        bout: Bout = self._bouts[self._duels.sites[duel]]
        self._duels.show(duel)
        bout.events = self._duels.events[duel]
        return bout

    def _result(self, duel: int) -> Result:
        result = self._show(duel).result(0.0)
        cards = list(result.fighters)
        if self._pool is not None:
            other = 1 - self._seats[0]
            cards[other] = replace(cards[other], strategy=self._pool.name(duel))
        return replace(result, seed=self._seed, fighters=tuple(cards))
