"""A stored result is reused only for registered code that is provably the same."""

import importlib
import pickle
import subprocess
import sys
import threading

import pytest

from leitai_agents.shadows.controller import REGISTER
from leitai_agents.strategy.schema import load_strategy
from leitai_combat.errors import InputError
from leitai_server.tournaments.entries.own_code import pack_code

SOURCE = """
import dataclasses
import enum
import functools
import numpy as np
from leitai_agents.shadows.controller import Controller

GAIN = 0.1
JOINTS = {"neck_turn", "neck_nod", "spine_bend"}

class Side(enum.Enum):
    LEFT = 11

@dataclasses.dataclass(frozen=True)
class Tuning:
    rate: float = 12

TUNING = Tuning(13)

def make(table):
    return lambda at: table[at]

table = np.zeros(100_000)
table[50_000] = 14
look_up = make(table)

def helper(value, scale=15, *, shift=16):
    return [GAIN * scale + shift for _ in JOINTS] and helper

class Base(Controller):
    limit = 17

    @property
    def reach(self):
        return 18

class Own(Base):
    bound = functools.partial(helper, 19)

    def update(self, observation, shadow):
        super().receive(np.sin(look_up(3)) + TUNING.rate + Side.LEFT.value + 20)
"""


def run(source):
    """As at a prompt, which keeps no source."""
    exec(source, scope := {"__name__": "prompt"})
    return scope["Own"]


def digest(code):
    return pack_code({("controller", "own"): code}).digest


@pytest.mark.parametrize("value", ["0.1", '"neck_nod"', *map(str, range(11, 21))])
def test_an_edit_to_any_value_that_it_reaches_is_noticed(value):
    edited = SOURCE.replace(value, '"other"' if '"' in value else "99")
    assert digest(run(SOURCE)) != digest(run(edited))


def test_the_same_code_has_the_same_fingerprint_in_any_process_and_layout():
    own = run(SOURCE)
    assert digest(own) == digest(own) == digest(run(f"# mine\n\nUNUSED = 1\n{SOURCE}"))
    program = (
        "import sys; from leitai_server.tournaments.entries.fingerprint import fingerprint\n"
        "exec(sys.argv[1], scope := {'__name__': 'prompt'})\n"
        "print(fingerprint({('controller', 'own'): scope['Own']}).digest)"
    )
    elsewhere = subprocess.check_output([sys.executable, "-c", program, SOURCE], text=True)
    assert elsewhere.strip() == digest(own)


@pytest.mark.parametrize(
    ("line", "uses"),
    [
        ("np.load('weights.npy')", "load"),
        ("open('gain.txt')", "open"),
        ("import mine", "an import of mine"),
        ("os.environ", "os"),
        ("clock()", "time"),
        ("fetch('weights.npy')", "load"),
    ],
)
def test_code_that_may_read_anything_else_is_never_the_same(line, uses):
    head = "import os\nfrom time import time as clock\nfrom numpy import load as fetch"
    own = run(f"{head}{SOURCE}        {line}")
    assert digest(own) != digest(own)
    assert uses in pack_code({("controller", "own"): own}).opaque


def test_a_worker_gets_the_values_that_were_fingerprinted(tmp_path, monkeypatch):
    (tmp_path / "my_gains.py").write_text("GAIN = 1")
    (tmp_path / "my_term.py").write_text("import my_gains\ndef term(): return my_gains.GAIN")
    monkeypatch.syspath_prepend(tmp_path)
    term = importlib.import_module("my_term").term
    before = digest(term)
    sys.modules["my_gains"].GAIN = 2
    packed = pack_code({("controller", "own"): term})
    del sys.modules["my_gains"], sys.modules["my_term"]
    assert packed.digest != before
    assert pickle.loads(packed.pickled)["controller", "own"]() == 2


def test_code_that_cannot_travel_is_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        digest(lambda: lock)


def test_a_rerun_plays_edited_code_and_code_with_no_fingerprint(hold, field, tmp_path, monkeypatch):
    def played(source):
        monkeypatch.setitem(REGISTER, "own", run(source))
        own = load_strategy("guard").changed(name="5", blend=blend)
        return len(hold([*field(2), own], out=tmp_path).played)

    blend = {"own": {"input": "planner"}, "gaze": {"input": "own"}}
    edited, opaque = SOURCE.replace("0.1", "0.2"), f"{SOURCE}        open('gain.txt')"
    assert list(map(played, (SOURCE, SOURCE, edited, opaque, opaque))) == [6, 0, 4, 4, 4]
