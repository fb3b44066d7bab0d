"""An entry's registered controllers, terms and sampler, on their way to a worker."""

import pickle
import secrets
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass

import cloudpickle

from leitai_agents.extensions import REGISTERS
from leitai_combat.errors import InputError
from leitai_server.blame import account_of
from leitai_server.tournaments.entries.fingerprint import OpaqueCodeError, fingerprint


@dataclass(frozen=True)
class OwnCode:
    pickled: bytes
    """As it stood when it was entered, so that what runs is what was fingerprinted."""
    digest: str
    """Random if it has no fingerprint, so that no other run's results are taken for its own."""
    opaque: str | None = None
    """What it uses that has no fingerprint."""

    def register(self) -> None:
        """In a worker, in place of any code that an earlier bout brought."""
        for (kind, name), code in pickle.loads(self.pickled).items():
            REGISTERS[kind][name] = code


def pack_code(extensions: Mapping[tuple[str, str], object]) -> OwnCode:
    try:
        found = fingerprint(extensions)
    except OpaqueCodeError as error:
        pickled = _pickle(extensions, by_value=())
        return OwnCode(pickled=pickled, digest=secrets.token_hex(16), opaque=str(error))
    return OwnCode(pickled=_pickle(extensions, by_value=found.modules), digest=found.digest)


def _pickle(code: object, by_value: Iterable[str]) -> bytes:
    """A worker imports afresh any module that is not sent `by_value`."""
    with ExitStack() as stack:
        for name in set(by_value) - cloudpickle.list_registry_pickle_by_value():
            if module := sys.modules.get(name):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(code))
        except Exception as error:  # an object may refuse in any way
            raise InputError(f"its code cannot be sent to a worker: {account_of(error)}") from None
