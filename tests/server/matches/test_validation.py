import asyncio
import codecs

import pytest
from msgspec.structs import replace

import leitai
from leitai_agents.graphs.graph import MAX_MOVES
from leitai_server.limits import Limits
from leitai_server.workers.pipe import Check
from leitai_server.workers.pool import Worker

MOVES = """extends = "boxing"
[moves.wave]
times = [0.2, 0.4]
keys = [{ left_elbow = 20 }, {}]
"""
WAVER = 'extends = "guard"\n[graph]\nsource = "moves.toml"\n'


def test_a_client_brings_its_strategy_and_graph_to_its_seat(operator):
    upload = {"name": "waver.toml", "text": WAVER, "files": {"moves.toml": MOVES.encode()}}
    ticket = operator.create(remote=[0], seconds=0.4)
    assert "wave" in [move["name"] for move in operator.sit(ticket, strategy=upload)["moves"]]
    operator.next("observation")
    assert operator.sit(ticket, strategy="guard")["code"] == "wrong_state"
    operator.ask("request", moves=["wave"])
    operator.ask("ready", tick=0)
    moves = set()
    ended = operator.play(lambda seen: moves.add(seen["move"]))
    assert "wave" in moves
    assert ended["result"]["fighters"][0]["strategy"] == "waver"


def test_a_seat_may_have_a_name_of_its_own_and_wait_for_a_day(operator):
    def create(name, **settings):
        return operator.ask("create", seats=[{"strategy": "guard", "name": name}] * 2, **settings)

    ended = operator.see(create(" Ann ", seconds=0.1, wait=86_400))
    assert ended["result"]["fighters"][0]["strategy"] == "Ann"
    assert "name: must be printable" in create("\x1b[2J")["message"]
    assert "wait" in create("Ann", wait=86_401)["message"]


def test_an_upload_as_windows_saves_it_fights_as_the_clean_file_does(operator):
    saved = codecs.BOM_UTF16_LE + 'Extends = " Scripted "\r\n'.encode("utf-16-le")
    ticket = operator.create({"name": "A.TOML", "files": {"A.TOML": saved}}, "Guard ")
    clean = leitai.fight("scripted", "guard", seed=1, seconds=0.2)
    assert operator.see(ticket)["result"]["digest"] == clean.digest


def test_nothing_that_a_client_sends_names_a_file_on_the_server(operator, tmp_path):
    strategy, graph = tmp_path / "mine.toml", tmp_path / "moves.toml"
    strategy.write_text('extends = "guard"')
    graph.write_text(MOVES)
    assert "choose from: balanced" in operator.create(str(strategy))["message"]
    for upload in (
        {"name": str(strategy)},
        {"name": "a", "text": f'extends = "{strategy}"'},
        {"name": "a", "text": f'graph.source = "{graph}"'},
        {"name": str(strategy), "text": WAVER},
        {"name": "a", "text": WAVER, "files": {"moves.toml": f'extends = "{graph}"'.encode()}},
    ):
        assert operator.create(upload, remote=[0])["code"] == "invalid", upload


def test_a_bad_upload_is_refused_with_its_file_and_field(operator):
    crowd = "".join(f"[moves.m{n}]\ntimes = [0.1]\nkeys = [{{}}]\n" for n in range(MAX_MOVES + 1))
    learned = 'graph.source = "a.npz"'
    for text, files, fault in (
        ("[weights]\ndefense = 1", {}, "mine: weights: unknown term 'defense'"),
        ("[weights", {}, "not valid TOML"),
        ("a = " + "[" * 500 + "]" * 500, {}, "nested deeper"),
        (WAVER, {"moves.toml": crowd.encode()}, str(MAX_MOVES)),
        (learned, {"a.npz": b"PK\x03\x04"}, "not a learned graph"),
    ):
        assert fault in operator.create({"name": "mine", "text": text, "files": files})["message"]


def test_an_upload_that_is_slow_to_check_is_refused(site, join):
    validator = site.server._state.validator
    validator._limits = replace(validator._limits, check_seconds=0.001)
    client = join(site.operator_url)
    assert "takes longer to check" in client.create({"name": "a", "text": ""})["message"]
    assert client.create(remote=[0])["type"] == "created"


@pytest.fixture
def stall_checks(warm_site, monkeypatch):
    """An upload called "slow" is never answered. Gives the workers that were asked for one."""
    ask, workers = Worker.ask, []

    def stall(worker, question):
        if isinstance(question, Check) and question.upload.name == "slow":
            workers.append(worker)
            return asyncio.Future()
        return ask(worker, question)

    monkeypatch.setattr(Worker, "ask", stall)
    monkeypatch.setattr(warm_site.server._state.validator, "_limits", Limits(check_seconds=600))
    return workers


def test_checks_are_shared_fairly_and_dropped_with_their_connection(warm_site, enter, stall_checks):
    slow, quick = ({"name": name, "text": 'extends = "guard"'} for name in ("slow", "quick"))
    ticket = enter("ann").create(remote=[0])
    hogs, guest = [enter("ann") for _ in range(3)], enter()
    for hog in hogs * 6:
        hog.send("create", seats=[{"strategy": slow}] * 2)
    guest.send("sit", bout=ticket["bout"], seat=0, token=ticket["tokens"][0], strategy=slow)
    warm_site.wait_until(lambda: stall_checks)
    assert enter("bob").create(quick, remote=[0])["type"] == "created"
    assert len(stall_checks) == 1

    for client in (*hogs, guest):
        client.socket.close()
    assert enter("ann").create(quick, remote=[0])["type"] == "created"
    assert not any(worker.alive for worker in stall_checks)


def test_an_uploads_rollouts_are_capped_by_the_rules(operator):
    greedy = {"name": "greedy", "text": "[planner]\nrollouts_per_second = 5000"}
    rollouts = []
    for steps in (4000, 8000):
        ticket = operator.create(greedy, rules={"planning": {"steps_per_second": steps}})
        rollouts.append(operator.see(ticket)["result"]["fighters"][0]["rollouts"])
    assert 0 < rollouts[0] < rollouts[1] < 5000 * 0.2 / 4


def test_a_lower_planning_limit_caps_the_default_rules(open_site, join):
    client = join(open_site(limits=Limits(planning_steps=16_000)).operator_url)
    assert client.see(client.create(), history=True)["state"] == "finished"
    (setup,) = (message for message in client.heard if message["type"] == "setup")
    assert setup["scene"]["rules"]["planning"]["steps_per_second"] == 16_000
    refusal = client.create(rules={"planning": {"steps_per_second": 16_001}})
    assert "the limit is 16000" in refusal["message"]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"seconds": 601}, "from 0.1 to 600"),
        ({"seconds": 0}, "from 0.1 to 600"),
        ({"seconds": None, "rules": {"rounds": 100}}, "to 600, not 3000"),
        ({"rules": {"planning": {"steps_per_second": 32001}}}, "the limit is 32000"),
        ({"rules": {"round": 2}}, "did you mean 'rounds'"),
        ({"rules": {"self": 2}}, "unknown field 'self'"),
        ({"rules": {"hits": 2}}, "hits"),
    ],
)
def test_a_bout_past_a_limit_is_refused(operator, settings, fault):
    reply = operator.create(**settings)
    assert reply["code"] == "invalid"
    assert fault in reply["message"]


def test_the_queue_is_bounded(operator, limit):
    limit(queued_bouts=2)
    replies = [operator.create(remote=[0]) for _ in range(3)]
    assert [reply.get("code") for reply in replies] == [None, None, "busy"]
    operator.ask("stop", bout=replies[0]["bout"])
    assert operator.create(remote=[0])["type"] == "created"
