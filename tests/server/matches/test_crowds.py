"""Bouts of three or four, in teams, in other bodies and in arenas."""

from pathlib import Path

import msgpack
import pytest

import leitai
from leitai_agents.footwork import weights
from leitai_combat.body.loading import FOLDER, load_body
from leitai_combat.world.ground import ARENAS
from leitai_server.limits import Limits
from leitai_server.workers.plans import BoutPlan, SeatPlan

GUARD, REMOTE = {"strategy": "guard"}, {"strategy": "guard", "remote": True}


def create(client, *seats, **settings):
    usual = {"seconds": 0.2, "seed": 1, "mode": "lockstep", "deadline": 600}
    return client.ask("create", seats=seats, **usual | settings)


def start(warm_site, *seats, teams="", **settings):
    rules = leitai.load_rules().changed(round_seconds=0.2, teams=teams)
    return warm_site.call(
        warm_site.lobby.start, BoutPlan(seats, rules, mode="lockstep", **settings)
    )


def calls(client):
    return [(e["kind"], e.get("seat"), e.get("reason")) for e in client.all("events")]


def own_body(mjcf=None):
    """An upload that carries the giant's files, as if they were a user's own."""
    footwork = Path(weights.__file__).with_name("giant.npz")
    files = {name: (FOLDER / name).read_bytes() for name in ("giant.toml", "giant.xml")}
    files |= {"giant.npz": footwork.read_bytes()} | ({"giant.xml": mjcf.encode()} if mjcf else {})
    return {"name": "mine", "text": 'extends = "guard"\nbody = "giant.toml"', "files": files}


def test_a_served_team_bout_in_an_arena_is_the_local_one_and_is_listed_with_its_teams(operator):
    names, rules = ("scripted", "guard", "guard", "scripted"), {"teams": "2v2", "arena": "steps"}
    ticket = create(operator, *({"strategy": name} for name in names), rules=rules)
    result = operator.see(ticket)["result"]
    local = leitai.fight(*names, seed=1, seconds=0.2, rules=leitai.load_rules().changed(**rules))
    assert result["digest"] == local.digest
    listing = operator.ask("list", count=1)["replays"][0]
    assert [seat["team"] for seat in listing["seats"]] == [0, 0, 1, 1]
    assert (listing["arena"], len(set(ticket["tokens"]))) == ("steps", 4)
    world, *_ = next(heard for heard in operator.heard if heard["type"] == "setup")["stage"]
    assert "floor_0" in [shape["name"] for shape in world["shapes"]]
    assert operator.hello["arenas"] == list(ARENAS)


def test_a_seat_faces_an_opponent_and_sees_none_of_its_team_mates_secrets(operator, enter):
    ticket = create(operator, GUARD, REMOTE, {"strategy": "scripted"}, rules={"teams": "2v1"})
    (client := enter()).sit(ticket, 1)
    seen = client.next("observation")
    assert seen["opponent_seat"] == 2
    assert [(one["team"], one["out"]) for one in seen["fighters"]] == [(0, 0), (0, 0), (1, 0)]
    client.ask("ready", tick=0)
    client.play()
    assert {note["seat"] for note in client.all("notes")} == {1}


@pytest.mark.parametrize(
    ("count", "rules", "fault"),
    [
        (3, {"teams": "2v2"}, "teams: 2v2 takes 4 fighters, not 3"),
        (4, {"teams": "red"}, 'sizes such as "2v2"'),
        (2, {"arena": "moon"}, "platform"),
    ],
)
def test_teams_or_an_arena_that_cannot_be_are_refused(operator, count, rules, fault):
    reply = create(operator, *[GUARD] * count, rules=rules)
    assert reply["code"] == "invalid"
    assert fault in reply["message"]


def test_a_server_may_allow_fewer_seats(operator, limit):
    limit(seats=3)
    assert "takes from 2 to 3, not 4" in create(operator, *[REMOTE] * 4)["message"]
    assert create(operator, *[REMOTE] * 3)["type"] == "created"


def test_an_empty_seat_forfeits_and_the_others_fight_on(warm_site, operator):
    ticket = create(operator, GUARD, REMOTE, GUARD, rules={"teams": "2v1"}, wait=0.01)
    ended = operator.see(ticket, history=True)
    assert calls(operator)[0] == ("out", 1, "forfeit")
    assert (ended["state"], ended["result"]["seconds"]) == ("finished", 0.2)
    assert leitai.load_replay(warm_site.replays / f"{ticket['bout']}.leitai").events[0].seat == 1


def test_a_bout_is_stopped_if_only_one_side_came(operator):
    ticket = create(operator, GUARD, GUARD, REMOTE, rules={"teams": "2v1"}, wait=0.01)
    assert operator.see(ticket)["reason"] == "nobody took seat 2 within 0.01 s"


def test_a_seat_that_times_out_is_out_and_lockstep_goes_on_with_the_others(warm_site, enter):
    late = SeatPlan("guard", player="ann", reserve=0.0)
    punctual = SeatPlan("guard", player="bob", reserve=600)
    match = start(warm_site, late, punctual, SeatPlan("guard"), deadline=0.01)
    ann, bob = enter("ann"), enter("bob")
    for seat, client in enumerate((ann, bob)):
        client.ask("sit", bout=match.bout, seat=seat)
    seen = bob.play(stop=3)
    assert [fighter["out"] for fighter in seen["fighters"]] == [True, False, False]
    assert seen["opponent_seat"] == 2
    refusal = ann.ask("request", moves=["jab"])
    assert (refusal["code"], "is out" in refusal["message"]) == ("wrong_state", True)
    bob.ask("ready", tick=3)
    assert bob.play()["result"]["seconds"] == 0.2
    ticks = [heard["tick"] for heard in bob.heard if heard["type"] == "observation"]
    assert ticks == list(range(10))
    assert calls(bob)[0] == ("out", 0, "timeout")
    assert warm_site.call(match.outcome).timeouts == (1, 0, 0)


def test_a_timeout_that_leaves_one_team_ends_the_bout_for_all_of_it(warm_site, enter):
    late = SeatPlan("guard", player="ann", reserve=0.0)
    match = start(warm_site, late, SeatPlan("guard"), SeatPlan("guard"), teams="1v2", deadline=0.01)
    (ann := enter("ann")).ask("sit", bout=match.bout, seat=0)
    verdict = ann.listed(match.bout, state="finished")["verdict"]
    assert (verdict["winners"], verdict["reason"]) == ([1, 2], "timeout")


def test_a_client_brings_a_body_to_its_seat_and_saves_it_again(operator):
    giant, ticket = load_body("giant"), operator.create(remote=[0])
    assert operator.sit(ticket, strategy=own_body())["joints"] == list(giant.joints)
    mine, other = operator.next("observation")["fighters"]
    assert len(mine["qpos"]) == 7 + len(giant.joints) != len(other["qpos"])
    operator.ask("ready", tick=0)
    assert operator.play()["state"] == "finished"
    saved = operator.ask("save")
    again = operator.create({field: saved[field] for field in ("name", "text", "files")})
    assert operator.see(again)["state"] == "finished"


def test_a_body_that_the_rules_bar_or_that_names_a_file_is_refused_at_once(operator):
    for strategy, bodies in ((own_body(), "built_in"), ("giant", "boxer")):
        assert "is barred" in operator.create(strategy, rules={"bodies": bodies})["message"]
        ticket = operator.create(remote=[0], rules={"bodies": bodies})
        assert "is barred" in operator.sit(ticket, strategy=strategy)["message"]
    reply = operator.create(own_body(f'<mujoco><include file="{FOLDER}/giant.xml"/></mujoco>'))
    assert (reply["code"], "include" in reply["message"]) == ("invalid", True)


def test_a_server_admits_only_built_in_bodies_unless_a_bouts_plan_says_otherwise(site, join):
    client = join(site.operator_url)
    assert "--bodies any" in client.create(own_body(), rules={"bodies": "any"})["message"]
    ticket = client.create("giant", remote=[0, 1])
    assert "--bodies any" in client.sit(ticket, strategy=own_body())["message"]
    seats = [SeatPlan("guard", remote=True, token="a-seats-token")] * 2
    bout = site.call(site.lobby.start, BoutPlan(seats)).bout
    reply = client.ask("sit", bout=bout, seat=0, token="a-seats-token", strategy=own_body())
    assert reply["type"] == "seated"


def test_a_whole_body_fighter_takes_a_server_that_allows_its_planning(
    warm_site, operator, monkeypatch
):
    assert "whole_body" not in [offer["name"] for offer in operator.hello["strategies"]]
    assert "whole_body: planner.whole_body: takes" in operator.create("whole_body")["message"]
    rules, validator = (
        {"planning": {"steps_per_second": 1_000_000}},
        warm_site.server._state.validator,
    )
    assert "the limit is 32000" in operator.create("whole_body", rules=rules)["message"]
    monkeypatch.setattr(validator, "_limits", Limits(planning_steps=1_000_000))
    operator.sit(operator.create("whole_body", remote=[0], rules=rules, seconds=0.1))
    moves = set()
    assert operator.play(lambda seen: moves.add(seen["move"]))["state"] == "finished"
    assert moves == {"stance"}


def test_no_client_is_sent_a_checkpoint(warm_site, operator):
    ticket = operator.create(remote=[0])
    operator.sit(ticket)
    operator.play()
    operator.see(ticket, tokens=ticket["tokens"])
    assert b"checkpoint" in (warm_site.replays / f"{ticket['bout']}.leitai").read_bytes()
    assert b"checkpoint" not in msgpack.packb(operator.heard)
