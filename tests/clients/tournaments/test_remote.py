"""Entries that clients play."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import leitai
from leitai_agents.terms import OWN_TERMS

TOKEN = "the token of a test's bot"


def test_a_client_plays_its_bouts_one_by_one_under_its_entrys_name(launch, tmp_path):
    (cup := tmp_path / "cup.toml").write_text(
        f'entries = ["guard"]\n[[remote]]\nname = "bot"\ntoken = "{TOKEN}"\ndeadline = 600'
    )
    flags = ("--bouts", 2, "--seconds", 2, "--port", 0, "--json")
    process = launch(cup, "--out", tmp_path / "out", *flags, url=True)
    with pytest.raises(leitai.InputError, match="not the token"), leitai.connect(process.url, "x"):
        pass
    seats, disguise = [], leitai.load_strategy("guard").changed(name="someone else")
    with leitai.connect(process.url, TOKEN) as server:
        for seat in server.seats(disguise):
            seats.append(seat.seat)
            for seen in seat:
                if seen.move == "guard":
                    seat.request("jab")
    bouts = json.loads(process.communicate()[0])["bouts"]
    assert seats == [0, 1]
    for seat, bout in enumerate(bouts):
        card = bout["fighters"][seat]
        assert (card["strategy"], card["thrown"] > 1, bout["seconds"]) == ("bot", True, 2)
    pages = [path.read_text() for path in tmp_path.glob("out/site/bouts/*")]
    assert [" v bot" in page or "bot v " in page for page in pages] == [True, True]
    files = (path for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_a_client_that_falls_silent_is_timed_out_and_one_that_has_gone_forfeits(capsys):
    def sit_once(server):
        with closing(server.seats()) as seats:
            for _ in next(seats):
                break

    def connect_before_the_first_bout(done, _total):
        if not done:
            url = capsys.readouterr().err.split()[-1]
            server = stack.enter_context(leitai.connect(url, TOKEN))
            stack.enter_context(ThreadPoolExecutor()).submit(sit_once, server)

    remote = [{"name": "bot", "token": TOKEN, "deadline": 3}]
    with ExitStack() as stack:
        report = leitai.tournament(
            ["guard"], remote=remote, bouts=2, port=0, progress=connect_before_the_first_bout
        )
    assert [(bout.reason, bout.winner) for bout in report.bouts] == [("timeout", 1), ("forfeit", 0)]


def test_absent_clients_forfeit_until_a_rerun_and_neither_wins_between_them(tmp_path):
    remote = [{"name": name, "token": TOKEN + name, "deadline": 0.1} for name in ("ann", "bob")]
    for _ in range(2):
        report = leitai.tournament(["guard"], tmp_path, remote=remote, bouts=2, port=0)
        assert (report.played, report.winner) == (6, "guard")
    rows = [(one.strategy, one.won, one.lost, one.forfeits) for one in report.standings]
    assert rows == [("guard", 4, 0, 0), ("ann", 0, 2, 4), ("bob", 0, 2, 4)]
    assert "ann took no seat within 0.1 s" in {bout.note for bout in report.bouts}


def test_registered_code_is_refused_before_it_would_meet_a_remote_entry(monkeypatch):
    monkeypatch.setitem(OWN_TERMS, "own", lambda features: features.landed)
    coded = leitai.load_strategy("guard").changed(weights={"own": 1})
    with pytest.raises(leitai.InputError, match="guard uses registered code"):
        leitai.tournament([coded], remote=[{"name": "bot", "token": TOKEN}], port=0)


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(leitai.InputError, match=f"cannot listen on 127.0.0.1 port {port}"):
            leitai.tournament(["guard", "scripted"], serve=True, port=port)
