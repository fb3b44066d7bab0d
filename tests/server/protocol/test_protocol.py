import math
import re
from pathlib import Path
from typing import get_args

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leitai_agents.graphs.graph import MAX_MOVES, MAX_RULES
from leitai_combat.records.events import Offence, Reason
from leitai_server.limits import Allowance, Limits
from leitai_server.protocol import common, messages, requests
from leitai_server.protocol.common import RequestError

ROOT = Path(__file__).parents[3]
SEATS = [{"strategy": "guard"}] * 2


def decode_request(data):
    return requests.decode_request(data, Limits())


def nested(levels):
    return [nested(levels - 1)] if levels else 1


def test_a_request_survives_the_wire():
    request = requests.Create((requests.SeatRequest("guard"),) * 3, seed=7, seconds=2.0)
    assert decode_request(common.encode(request)) == request


@pytest.mark.parametrize(
    "message",
    [
        None,
        [],
        {},
        {"type": "dance"},
        {"type": "watch"},
        {"type": "watch", "bout": 3},
        {"type": "watch", "bout": "a", "extra": 1},
        {"type": "create", "seats": SEATS[:1]},
        {"type": "create", "seats": SEATS * 3},
        {"type": "create", "seats": ["guard", "guard"]},
        {"type": "create", "seats": SEATS, "seed": -1},
        {"type": "create", "seats": SEATS, "deadline": 0},
        {"type": "create", "seats": SEATS, "rules": {"hits": {"points": {"head": [1]}}}},
        {"type": "send", "node": "a", "message": {1: 2}},
        {"type": "send", "node": "a", "message": b"bytes"},
        {"type": "request", "moves": ["jab"] * 2000},
        {"type": "create", "seats": SEATS, "seconds": math.nan},
    ],
)
def test_a_misshapen_request_is_malformed(message):
    with pytest.raises(RequestError) as caught:
        decode_request(msgpack.packb(message))
    assert caught.value.code == "malformed"


def test_nesting_is_allowed_up_to_its_limit():
    send = {"type": "send", "node": "a"}
    assert decode_request(msgpack.packb(send | {"message": nested(Limits().nesting - 1)}))
    with pytest.raises(RequestError, match="nested deeper"):
        decode_request(msgpack.packb(send | {"message": nested(Limits().nesting)}))


@pytest.mark.parametrize("size", [Limits().message_bytes - 10, Limits().upload_bytes - 10])
def test_nesting_as_deep_as_a_message_allows_is_malformed(size):
    data = b"\x81\xa1x" + b"\x91" * size + b"\xc0"
    with pytest.raises(RequestError):
        decode_request(data)
    assert requests.id_of(data) is None


@given(st.binary(max_size=8), st.integers(0, 60))
def test_a_damaged_request_raises_nothing_but_a_typed_error(damage, at):
    sound = msgpack.packb({"type": "create", "seats": SEATS, "seed": 1})
    try:
        decode_request(sound[:at] + damage + sound[at + len(damage) :])
    except RequestError as error:
        common.encode(messages.Error(error.code, error.message))


def test_an_allowance_gives_a_burst_and_then_a_steady_rate():
    allowance = Allowance(10, now=0.0)
    assert sum(allowance.spend(100.0) for _ in range(50)) == 10
    assert sum(allowance.spend(100.55) for _ in range(50)) == 5


def test_the_docs_name_every_message_state_code_and_limit():
    page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
    kinds = (*get_args(messages.Message), *get_args(requests.Request))
    names = [kind.__struct_config__.tag for kind in kinds]
    names += [field for kind in kinds for field in kind.__struct_fields__]
    names += [*get_args(messages.State), *get_args(common.Code)]
    names += [*get_args(Reason), *get_args(Offence)]
    assert [name for name in names if f"`{name}`" not in page] == []
    for field in Limits.__struct_fields__:
        assert f"| `{field}` | {getattr(Limits(), field)} |" in page
    assert f"at most {MAX_MOVES} moves, {MAX_RULES} rules" in page


def test_the_viewer_speaks_the_servers_version():
    source = (ROOT / "clients/web/src/server/protocol.ts").read_text(encoding="utf-8")
    assert re.findall(r"VERSION = (\d+)", source) == [str(common.VERSION)]
