import json
from pathlib import Path

import numpy as np
import pytest

import leitai
from leitai.cli import main
from leitai.client import playing

EXAMPLE = Path(__file__).parents[3] / "examples" / "sparring_bot.py"
EVERY_ORDER = """
import numpy as np

def act(corner):
    seen = corner.observation
    corner.request(corner.random.choice(corner.moves[:3]))
    corner.steer(np.float32(0.3), seen.me.velocity("head")[1].clip(-0.5, 0.5), seconds=1)
    if tried := corner.what_if(None, *corner.moves[:16], ("jab", np.float32(0.5), 0)):
        paths = tried.me.speed("left_hand").sum() + tried.opponent.angles.mean() + tried.times[-1]
        corner.steer(1e4 * (paths + tried.total.sum() + tried.taken.mean()) % 0.5, 0)
    if seen.tick == 5:
        corner.weigh(defence=2)
        corner.fade("gaze", 0.5, 0.1)
        corner.set_targets({"neck_turn": seen.opponent.angle("neck_turn")})
        corner.send("targets", {"angles": {"left_elbow": np.float64(1)}, "seconds": 0.2})
        assert corner.strategy.weights["defence"] == 2 != seen.weights["defence"]
        try:
            corner.request("tickle")
        except ValueError:
            corner.request("cross")
"""


@pytest.fixture
def play(url, tokens, capsys):
    def run(bot, *options):
        main(["play", str(bot), url, "--token", tokens["operator"], "--json", *options])
        return json.loads(capsys.readouterr().out)

    return run


def test_a_bot_fights_one_bout_here_in_a_sandbox_and_on_a_server(play, sandbox, tmp_path):
    (busy := tmp_path / "busy.py").write_text(EVERY_ORDER)
    options = {"format": "gauntlet", "opponents": ["scripted"], "bouts": 2, "workers": 1}
    report = leitai.tournament([EXAMPLE, busy], code=sandbox, seed=4, seconds=3, **options)
    sandboxed = {bout.names: bout.digest for bout in report.bouts}
    for seat, bot in enumerate((EXAMPLE, busy)):
        here = leitai.fight(*[bot, "scripted"][:: 1 - 2 * seat], seed=4, seconds=3)
        served = play(bot, "--seed=4", "--seconds=3", f"--seat={seat}")
        names = tuple(card["strategy"] for card in served["fighters"])
        assert here.fighters[seat].thrown
        assert here.digest == served["digest"] == sandboxed[names]


def test_a_client_sees_exactly_what_a_coach_does(server):
    def facts(seen):
        own = [seen.tick, seen.time, seen.boxing, seen.move, seen.senses, seen.weights, seen.blend]
        for one in (seen.me, seen.opponent):
            own += [value for name, value in vars(one).items() if name != "body"]
            own += [one.body.roles, one.body.joints, one.body.limits, one.places]
            own += [(one.place(p), one.velocity(p), one.frame(p)) for p in one.layout.rows]
        return type(seen), own

    here, options = [], {"seed": 1, "seconds": 1, "arena": "slope"}
    leitai.fight(
        "scripted", "guard", coach=lambda both: here.append(both[1].observation), **options
    )
    ticket = server.create(
        "scripted", "guard", remote=[1], mode="lockstep", deadline=300, **options
    )
    with server.sit(ticket.bout, 1, ticket.tokens[1]) as seat:
        there = list(seat)
    assert len(there) == len(here)
    np.testing.assert_equal(facts(there[-1]), facts(here[-1]))
    assert there[-1].bout == ticket.bout


def test_a_bot_takes_a_seat_by_its_token_or_as_a_player(play, server, url, tokens):
    options = {"seed": 2, "seconds": 1, "mode": "lockstep", "deadline": 300}
    digest = leitai.fight("guard", EXAMPLE, seed=2, seconds=1).digest
    ticket = server.create("guard", "balanced", remote=[1], **options)
    seated = play(EXAMPLE, f"--bout={ticket.bout}", "--seat=1", f"--seat-token={ticket.tokens[1]}")
    assert seated["digest"] == digest

    with leitai.connect(url, tokens["ann"]) as ann:
        results = playing.attend(ann, leitai.load_strategy(EXAMPLE))
        for _ in range(2):
            server.create("guard", "balanced", players={1: "ann"}, **options)
            assert next(results).digest == digest


def test_a_crash_stops_the_bots_own_bout_and_shows_its_line(play, server, tmp_path, capsys):
    (bot := tmp_path / "bad.py").write_text("def act(corner):\n    oops")
    with pytest.raises(SystemExit, match="2"):
        play(bot)
    assert "line 2, in act\n    oops" in capsys.readouterr().err
    with server.watch(server.bouts()[-1].bout) as stream:
        list(stream)
    assert stream.ended.state == "stopped"


def test_a_bot_is_never_uploaded_without_its_code(server):
    with pytest.raises(leitai.InputError, match="take it there with `leitai play`"):
        server.create(EXAMPLE, "guard")
