import codecs

import pytest

from leitai_combat.errors import InputError
from leitai_server.protocol.tokens import load_tokens

SECRET = {"name": "mine", "text": 'extends = "guard"\nweights.defence = 1.234'}
ORDERS = {
    "request": {"moves": ["jab"]},
    "steer": {"forward": 0, "left": 0},
    "fade": {"node": "gaze", "weight": 0},
    "weigh": {"weights": {}},
    "targets": {"angles": {}},
    "send": {"node": "gaze", "message": None},
    "ready": {"tick": 0},
    "save": {},
    "what_if": {"tries": [{"move": "jab"}]},
}


def secrets_seen(client):
    return {one["seat"] for one in client.all("notes") + client.all("commands")}


def test_only_a_seats_token_takes_it(operator, enter):
    ticket, other, stray = operator.create(remote=[0, 1]), operator.create(remote=[0]), enter()
    for token in (None, "", "ü" * 24, ticket["tokens"][1], other["tokens"][0]):
        assert stray.sit(ticket, token=token)["code"] == "forbidden"
    assert operator.sit(ticket, token=None)["code"] == "forbidden"
    assert stray.sit(ticket, token=f" {ticket['tokens'][0]}\n")["type"] == "seated"
    assert stray.ask("sit", bout=ticket["bout"], seat=2)["code"] == "invalid"
    assert ticket["tokens"][1] not in str(stray.heard)


def test_a_viewer_can_command_nothing(operator, enter):
    ticket, viewer = operator.create(paused=True), enter()
    viewer.ask("watch", bout=ticket["bout"])
    controls = {deed: {"bout": ticket["bout"]} for deed in ("pause", "resume", "step", "stop")}
    for request, fields in (ORDERS | controls).items():
        assert viewer.ask(request, **fields)["code"] == "forbidden", request
    assert viewer.create()["code"] == "forbidden"
    assert viewer.ask("login", token=ticket["tokens"][0])["code"] == "forbidden"


def test_a_player_controls_its_own_bouts_and_the_operator_all(operator, enter):
    ann, bob = enter("ann"), enter("bob")
    anns, operators = ann.create(remote=[0])["bout"], operator.create(remote=[0])["bout"]
    assert bob.ask("stop", bout=anns)["code"] == "forbidden"
    assert ann.ask("stop", bout=operators)["code"] == "forbidden"
    assert ann.ask("pause", bout=anns)["type"] == "ok"
    assert operator.ask("stop", bout=anns)["type"] == "ok"
    assert bob.listed(anns, state="stopped", owner="ann")["reason"] == "the operator stopped it"


def test_a_seat_that_is_kept_for_a_player_is_that_players_alone(enter):
    ann, bob = enter("ann"), enter("bob")
    ticket = ann.create({"player": "Bob "}, remote=[1])
    assert ticket["tokens"][0] is None
    assert ann.sit(ticket)["code"] == "forbidden"
    assert bob.sit(ticket)["type"] == "seated"
    assert "no player 'cy'" in ann.create({"player": "cy"})["message"]


def test_a_player_has_only_so_many_bouts(enter, limit):
    limit(player_bouts=2)
    ann = enter("ann")
    assert [ann.create(remote=[0]).get("code") for _ in range(3)] == [None, None, "busy"]
    assert enter("bob").create(remote=[0])["type"] == "created"


def test_nobody_else_sees_a_live_seats_plans(operator, enter):
    ticket = operator.create("balanced", "balanced", remote=[0, 1], seconds=0.1, deadline=0.01)
    red, blue, viewer = enter(), enter(), enter()
    for outsider in (viewer, operator):
        outsider.ask("watch", bout=ticket["bout"], history=True, tokens=ticket["tokens"])
    red.sit(ticket)
    blue.sit(ticket, seat=1)
    for client in (red, blue, viewer, operator):
        client.next("ended")
    assert [secrets_seen(one) for one in (red, blue, viewer, operator)] == [{0}, {1}, set(), set()]
    assert any("paths" in entry["notes"] for entry in red.all("notes"))
    assert "observation" not in {message["type"] for message in viewer.heard + operator.heard}


def test_a_saved_bout_keeps_an_uploads_secrets_but_not_a_built_ins(enter):
    ann = enter("ann")
    ticket = ann.create({"name": "mine", "text": 'extends = "guard"'})
    ann.see(ticket)
    for name, tokens, seats in (
        (None, [], {1}),
        ("bob", ticket["tokens"][1:], {1}),
        (None, ticket["tokens"][:1], {0, 1}),
        ("ann", [], {0, 1}),
        ("operator", [], {0, 1}),
    ):
        client = enter(name)
        client.see(ticket, tokens=tokens)
        assert secrets_seen(client) == seats


def test_whoever_arrives_on_loopback_needs_the_token_that_was_made_up(site, join):
    client = join(site.url, additional_headers={"X-Forwarded-For": "192.0.2.1"})
    assert client.hello["access"]["role"] == "viewer"
    assert client.create(remote=[0])["code"] == "forbidden"
    for guess in ("any", client.hello["instance"]):
        assert client.ask("login", token=guess)["code"] == "forbidden"
    assert client.ask("login", token=site.server.tokens.operator)["access"]["role"] == "operator"
    assert client.create(remote=[0])["type"] == "created"


def test_a_read_only_server_starts_no_bout_for_anyone(open_site, join):
    assert join(open_site(read_only=True).operator_url).create()["code"] == "forbidden"


def test_a_host_gets_nothing_of_the_strategy_that_a_guest_brought(enter):
    owner, stranger = enter("ann"), enter()
    ticket = owner.create(remote=[0])
    receipt = stranger.sit(ticket, strategy=SECRET)["receipt"]
    assert stranger.next("observation")["weights"]["defence"] == 1.234

    seated = owner.sit(ticket, history=True, receipt=ticket["tokens"][0])
    seen = owner.next("observation")
    assert (seated["tree"], seated["receipt"], seen["weights"], seen["blend"]) == ({}, None, {}, {})
    for request in ("save", "what_if", "weigh", "fade", "send"):
        assert owner.ask(request, **ORDERS[request])["code"] == "forbidden"

    back = enter()
    assert back.sit(ticket, receipt=receipt)["tree"]
    assert back.play()["state"] == "finished"
    assert "1.234" in back.ask("save")["text"]
    assert secrets_seen(owner) == set()
    for name, tokens, seats in (("ann", ticket["tokens"], {1}), (None, [receipt], {0, 1})):
        (client := enter(name)).see(ticket, tokens=tokens)
        assert secrets_seen(client) == seats


def test_a_strategy_that_came_with_a_bout_goes_back_only_to_its_creator(enter):
    ticket = enter("ann").create(SECRET, remote=[0])
    for name in (None, "bob", "operator", "ann"):
        client = enter(name)
        client.sit(ticket)
        client.next("observation")
        assert client.ask("save").get("code") == (None if name == "ann" else "forbidden")


def test_a_player_needs_no_receipt_for_what_it_brought(operator, enter):
    ticket = operator.create({"player": "bob"})
    enter("bob").sit(ticket, strategy=SECRET)
    again = enter("bob")
    again.sit(ticket)
    again.next("observation")
    assert "1.234" in again.ask("save")["text"]


@pytest.mark.parametrize("name", ["チーム\u3000赤", "می\u200cشود", "👩\u200d🔬", "zoe\u0308"])
def test_a_players_name_may_be_in_any_script(open_site, join, tmp_path, name):
    (tmp_path / "a.toml").write_text(f'players."{name}" = "{"a" * 16}"', encoding="utf-8")
    site = open_site(tokens=load_tokens(tmp_path / "a.toml"))
    player = join(f"{site.url}#token={'a' * 16}")
    assert player.sit(player.create({"player": name}, remote=[1]))["type"] == "seated"


def test_the_first_tokens_format_opens_however_it_is_saved(samples, tmp_path):
    tokens = load_tokens(samples / "tokens-1.toml")
    assert tokens.identify("sample-token-of-team-blue", False).player == "team_blue"
    text = (samples / "tokens-1.toml").read_text(encoding="utf-8").replace("players", "Players")
    (tmp_path / "a.toml").write_bytes(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode())
    assert load_tokens(tmp_path / "a.toml") == tokens


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('operator = "short"', "operator: a token has 16 to 256"),
        (f'operator = "{"a" * 16}"\nplayers.ann = "{"a" * 16}"', "players.ann: has the same"),
        ('player.ann = "x"', "did you mean 'players'"),
        (f'players."a\\u001b" = "{"a" * 16}"', "players: must be printable"),
        ("", "holds no token"),
        ("version = 2\njudges = 1", "needs a newer Leitai"),
    ],
)
def test_a_bad_tokens_file_is_named_with_its_fault(tmp_path, text, fault):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=f"a.toml: .*{fault}"):
        load_tokens(tmp_path / "a.toml")
