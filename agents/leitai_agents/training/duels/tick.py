"""`Bout.tick` in lanes, up to the referee's rulings."""

from leitai_agents.control.step import begin_tick, drive
from leitai_agents.graphs.player import move_now
from leitai_agents.physics.kinematics import place_links
from leitai_agents.physics.power import joint_power
from leitai_agents.physics.worlds import step_worlds
from leitai_agents.training.duels.accounts import keep_account, strength
from leitai_agents.training.duels.blows import feel, follow_strikers
from leitai_agents.training.duels.orders import prepare
from leitai_agents.training.duels.reactions import react, stagger
from leitai_agents.training.duels.sights import look
from leitai_agents.training.duels.state import DuelPack
from leitai_agents.training.packs import Share
from leitai_combat.jit.formulas import some
from leitai_combat.jit.kernels import inline, kernel
from leitai_combat.world.scene import STEP, STEPS_PER_TICK


@kernel
def play_tick(share: Share) -> None:
    for pack in share.packs:
        clock = pack.clock[0]
        for seat, fighter in enumerate(pack.fighters):
            prepare(fighter, pack.fighters[1 - seat])
            begin_tick(fighter.controls, True)
            stagger(fighter, pack.limits, clock.steps)
        for count in range(STEPS_PER_TICK):
            _step(pack, count * STEP)
        clock.due = clock.steps >= clock.bell
        for seat, fighter in enumerate(pack.fighters):
            fighter.command[0].request = fighter.controls.orders[0].request
            fighter.condition[0].move = move_now(fighter.controls.player)
            clock.diverged |= fighter.forces.body.root[0].diverged
            clock.due |= follow_strikers(pack, seat) | keep_account(pack, seat) | clock.diverged


@inline
def _step(pack: DuelPack, into_tick: float) -> None:
    clock = pack.clock[0]
    for fighter in pack.fighters:
        drive(fighter.controls, pack.worlds.step, into_tick, into_tick)
        react(fighter, pack.limits, clock.steps)
        for index, link in enumerate(fighter.forces.body.links):
            fighter.motions[index].motion = link.velocity
    step_worlds(pack.worlds)
    clock.steps += 1.0
    for seat, fighter in enumerate(pack.fighters):
        fighter.condition[0].work += joint_power(fighter.forces.body)
        feel(pack, seat)


@kernel
def refresh(share: Share) -> None:
    """Bring strengths and sights up to date with the referee's rulings."""
    for pack in share.packs:
        for fighter in pack.fighters:
            if some(pack.clock[0].placed):
                place_links(fighter.forces.body)
            fighter.condition[0].strength = strength(fighter, pack.limits)
        pack.clock[0].placed = False
        for seat in range(len(pack.fighters)):
            look(pack, seat)
