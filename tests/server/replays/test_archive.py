import shutil

import pytest

import leitai
from leitai_combat.errors import InputError
from leitai_server.protocol.messages import Ended, Listing
from leitai_server.replays.archive import Archive
from leitai_server.replays.recording import Recording
from leitai_server.workers.plans import BoutPlan, SeatPlan


def keep(archive, bout, expendable=False, owner=None, size=100_000):
    """Save a bout. Later letters are later bouts."""
    archive.path(bout).write_bytes(bytes(size))
    listing = Listing(
        bout=bout, seats=(), seconds=1, created=ord(bout), owner=owner, state="stopped"
    )
    archive.keep(
        Recording(listing=listing, ended=Ended(bout, "stopped"), path=archive.path(bout)),
        expendable,
    )


def test_a_bout_is_listed_and_played_whole_after_a_restart(warm_site, operator, open_site, join):
    ticket = operator.create("scripted", seconds=2)
    live = operator.see(ticket)
    viewer = join(open_site(replays=warm_site.replays).url)
    assert viewer.ask("list", count=1)["replays"][0]["bout"] == ticket["bout"]
    assert viewer.see(ticket) == live
    replay = leitai.load_replay(warm_site.replays / f"{ticket['bout']}.leitai")
    assert [pose["qpos"] for pose in viewer.all("poses")] == [pose.qpos for pose in replay.poses]
    assert len(replay.poses) == 101
    assert not any(
        token in path.read_text()
        for path in warm_site.replays.glob("*.json")
        for token in ticket["tokens"]
    )


def test_saved_bouts_come_in_pages_newest_first(open_site, join, tmp_path):
    archive = Archive(tmp_path)
    for bout in "abc":
        keep(archive, bout)
    client = join(open_site(replays=tmp_path).url)
    pages = client.ask("list", count=2), client.ask("list", count=2, before="b")
    listed = [([one["bout"] for one in page["replays"]], page["more"]) for page in pages]
    assert listed == [(["c", "b"], True), (["a"], False)]


def test_a_replay_that_is_gone_or_damaged_is_an_unknown_bout(open_site, join, tmp_path):
    for bout in "ab":
        keep(Archive(tmp_path), bout)
    client = join(open_site(replays=tmp_path).url)
    (tmp_path / "a.leitai").unlink()
    for bout in ("a", "b", "../b"):
        reply = client.ask("watch", bout=bout)
        assert reply["code"] == "unknown_bout"
        assert str(tmp_path) not in reply["message"]


def test_a_full_folder_loses_demo_bouts_and_nothing_else(tmp_path):
    own = {"mine.leitai": "x" * 10**6, "mine.json": "{}", "notes.json": "["}
    for name, text in own.items():
        (tmp_path / name).write_text(text)
    archive, kept = Archive(tmp_path, megabytes=0.25), []
    for bout in "abcd":
        keep(archive, bout, expendable=bout == "b")
        kept.append("".join(sorted(path.stem for path in tmp_path.glob("?.leitai"))))
    assert kept == ["a", "ab", "ac", "acd"]
    assert {name: (tmp_path / name).read_text() for name in own} == own


def test_a_full_store_refuses_bouts_until_one_is_moved_out(open_site, join, tmp_path):
    for bout in "ab":
        keep(Archive(tmp_path), bout)
    site = open_site(replays=tmp_path, replay_megabytes=0.15)
    client = join(site.operator_url)
    reply = client.create(remote=[0])
    assert reply["code"] == "busy"
    assert "store of bouts is full, at 0.15 MB" in reply["message"]
    site.call(site.lobby.start, BoutPlan([SeatPlan(remote=True)] * 2, expendable=True))
    (tmp_path / "a.leitai").rename(tmp_path / "a.kept")
    assert client.create(remote=[0])["type"] == "created"


def test_one_players_huge_bout_costs_nobody_else_a_bout_or_room(tmp_path):
    archive = Archive(tmp_path, megabytes=0.6, players=2)
    keep(archive, "a", owner="ann")
    keep(archive, "b", owner="bob", size=10**6)
    assert len(Archive(tmp_path).recordings) == 2
    for owner in ("ann", None):
        archive.check_room(owner)
    with pytest.raises(InputError, match=r"your share .* is full, at 0\.2 MB"):
        archive.check_room("bob")


def test_a_second_server_on_the_folder_leaves_a_live_bout_alone(
    warm_site, operator, open_site, join
):
    operator.sit(ticket := operator.create(remote=[0]))
    operator.play(stop=2)
    second = open_site(replays=warm_site.replays, replay_megabytes=0.001)
    second.call(keep, second.lobby._archive, "a", True)
    viewer = join(second.url)
    assert viewer.ask("watch", bout=ticket["bout"])["code"] == "unknown_bout"
    operator.ask("ready", tick=2)
    assert operator.play()["state"] == "finished"
    second.call(keep, second.lobby._archive, "b", True)
    assert viewer.see(ticket)["state"] == "finished"
    assert not list(warm_site.replays.glob("*.lock"))


def test_the_first_label_format_opens_and_a_newer_one_is_named(samples, tmp_path, caplog):
    shutil.copy(samples / "label-1.json", tmp_path)
    (tmp_path / "label-1.leitai").touch()
    (tmp_path / "new.json").write_text('{"leitai_label": 2}')
    (recording,) = Archive(tmp_path).recordings
    assert recording.listing.verdict.reason == recording.ended.result.reason
    listing, result = recording.listing, recording.ended.result
    assert (listing.arena, listing.verdict.winners, result.winners) == ("ring", (1,), (1,))
    assert [seat.team for seat in (*listing.seats, *result.fighters)] == [0, 1, 0, 1]
    assert (len(result.hits), len(recording.locks)) == (5, 2)
    assert "new.json: label format 2 needs a newer Leitai" in caplog.text


def test_a_folder_that_cannot_be_made_is_bad_input(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=r"cannot hold replays.*--replays"):
        Archive(tmp_path / "file")


def test_a_bout_whose_replay_cannot_be_written_fails_with_a_reason(
    warm_site, operator, monkeypatch
):
    monkeypatch.setattr(warm_site.lobby._archive, "folder", warm_site.replays / "gone" / "too")
    assert "its replay cannot be written" in operator.see(operator.create())["reason"]
