import time
from concurrent.futures import Future

import leitai
from leitai_server.tournaments.entries.roster import enrol
from leitai_server.tournaments.execution.hosting import open_tournament_server
from leitai_server.tournaments.execution.jobs import Played
from leitai_server.tournaments.outcome import unfought
from leitai_server.tournaments.plan import load_plan
from leitai_server.tournaments.schedule import Schedule


def test_a_clusters_bout_is_shown_once_it_has_ended_without_its_plans(hold, samples, tmp_path):
    class Distant:
        is_local, slots = False, 1

        def submit(self, job):
            assert (job.record, job.live) == (True, None)
            future = Future()
            outcome = unfought(job.names, job.seed, 0, "points", "")
            future.set_result(Played(outcome, replay.read_bytes()))
            return future

    replay, plan = samples / "replay-1.leitai", load_plan(["guard", "scripted"], {})
    with open_tournament_server(
        Schedule(plan, enrol(plan)), Distant(), "127.0.0.1", 0, {}.get
    ) as hosted:
        bouts = hold(plan.entries, hosted, tmp_path, replays="none").bouts
        with leitai.connect(hosted.url) as server:
            deadline = time.monotonic() + 300
            while not (listed := server.bouts()):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            with server.watch(listed[0].bout, history=True) as stream:
                kinds = {type(happening).__name__ for happening in stream}
    recorded = leitai.load_replay(replay)
    assert (stream.scene.seats, stream.events) == (recorded.scene.seats, list(recorded.events))
    assert recorded.inspector
    assert "Inspector" not in kinds
    assert [bout.replay for bout in bouts] == [None, None]
