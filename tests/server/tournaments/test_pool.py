from leitai_agents.strategy import load_strategy
from leitai_combat.rules import load_rules
from leitai_server.bout import Bout
from leitai_server.tournaments.pool import Pool


def test_a_killed_workers_bout_is_played_again_as_it_would_be_alone(hold, jinxed, play, caplog):
    strategies = {"jinxed": jinxed, "guard": load_strategy("guard")}
    with Pool(2) as pool:
        bouts = hold(strategies.values(), pool, seconds=1, bouts=4).bouts
    assert "its worker was killed by SIGKILL; playing it again" in caplog.text
    assert len(bouts) == 4
    for bout in bouts:
        rules = load_rules().changed(round_seconds=1)
        play(alone := Bout([strategies[name] for name in bout.names], rules, bout.seed))
        assert bout.digest == alone.result(0).digest


def test_a_worker_that_hangs_is_stopped_and_its_bout_ends_with_the_reason(hold):
    with Pool(1, patience=0.05) as pool:  # less than a worker takes to start
        bouts = hold(["scripted", "guard"], pool, seconds=600).bouts
    assert [(bout.reason, bout.note[:22]) for bout in bouts] == 2 * [
        ("no_contest", "its worker was stopped")
    ]
