"""Reading the TOML files that people write into frozen, typed records."""

import math
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np
import webencodings
from msgspec import inspect

from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import MAX_KEY
from leitai_combat.files.sources import Source

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16

Key = Annotated[str, msgspec.Meta(max_length=MAX_KEY)]
"""A value that names something which a table's key defines, such as a move or a joint."""

_Settings = TypeVar("_Settings", bound="Settings")
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_type_info = cache(inspect.type_info)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Base of every record that is read from a TOML file."""


def read_table(path: Path | Source) -> dict[str, Any]:
    """Parse a TOML file, whatever its byte-order mark, line endings and the case of its keys."""
    source = path if isinstance(path, Source) else Source(path)
    return parse_table(decode_text(source.read(MAX_BYTES), source), source)


def decode_text(raw: bytes, source: object, limit: int = MAX_BYTES) -> str:
    """UTF-8, or the UTF-16 that a byte-order mark declares. An error names `source`."""
    if len(raw) > limit:
        raise InputError(f"{source}: larger than the limit of {limit // 1024} KB")
    try:
        text, _ = webencodings.decode(raw, "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}: line {line} is not UTF-8 text; save it as UTF-8") from None
    return text


def parse_table(text: str, source: object) -> dict[str, Any]:
    try:
        table = tomllib.loads(re.sub(r"\r\n?", "\n", text))
    except RecursionError:
        raise InputError(f"{source}: {_TOO_DEEP}") from None
    except ValueError as error:
        raise InputError(f"{source}: not valid TOML: {error!s:.300}") from None
    return plain_table(table, source)


def plain_table(table: Mapping[str, Any], source: object) -> dict[str, Any]:
    """The one form for a table from a file or from Python: folded keys, lists, and no NumPy."""
    try:
        plain: dict[str, Any] = _plain(table, 0)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return plain


def python_scalar(value: Any) -> Any:
    """A NumPy scalar as Python's. A float is what it prints as: `float32(0.8)` is 0.8."""
    if isinstance(value, np.floating):
        return float(str(value))
    return value.item() if isinstance(value, np.generic) else value


def convert(table: dict[str, Any], kind: type[_Settings], source: object) -> _Settings:
    """Check `table` against `kind`. An error names `source`, the field and its valid values."""
    try:
        return msgspec.convert(_tidy(table, _type_info(kind), ""), kind)
    except (InputError, msgspec.ValidationError) as error:
        problem, _, field = str(error).partition(" - at `$.")
        where = f"{field.rstrip('`')}: " if field else ""
        raise InputError(f"{source}: {where}{problem}") from None


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return `base` with `changes` laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if both else value
    return merged


def fold(name: str) -> str:
    """Spell a key or a choice the way Leitai does: lower case, with underscores."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", name.strip().lower()))


def _plain(value: Any, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise InputError(_TOO_DEEP)
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value[()]
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item, depth + 1) for item in value]
    if not isinstance(value, Mapping):
        return python_scalar(value)
    folded = {}
    for key, item in value.items():
        if not isinstance(key, str):
            raise InputError(f"a key must be text, not {key!r:.80}")
        if len(name := fold(key)) > MAX_KEY:
            raise InputError(f"the key {key!r:.40}... is over the limit of {MAX_KEY} characters")
        if name in folded:
            raise InputError(f"the key {name!r} is given twice")
        folded[name] = _plain(item, depth + 1)
    return folded


def _tidy(value: Any, kind: inspect.Type, where: str) -> Any:
    """Catch the mistakes for which msgspec would list no choices, and fold the case of choices."""
    match kind, value:
        case _, np.generic():
            return _tidy(python_scalar(value), kind, where)
        case inspect.Metadata(), _:
            return _tidy(value, kind.type, where)
        case inspect.UnionType(types=(inner, inspect.NoneType())), _ if value is not None:
            return _tidy(value, inner, where)
        case inspect.StructType(), dict():
            fields = {field.encode_name: field.type for field in kind.fields}
            for key in value.keys() - fields.keys():
                raise InputError(f"{where}{unknown('field', key, fields)}")
            prefix = where.replace(": ", ".")
            return {
                key: _tidy(item, fields[key], f"{prefix}{key}: ") for key, item in value.items()
            }
        case inspect.DictType(), dict():
            prefix = where.replace(": ", ".")
            for key, item in (
                value.items() if isinstance(kind.value_type, inspect.FloatType) else ()
            ):
                _check_number(item, kind.value_type, f"{prefix}{key}: ")
            return {
                _tidy(key, kind.key_type, where): _tidy(item, kind.value_type, f"{prefix}{key}: ")
                for key, item in value.items()
            }
        case inspect.VarTupleType(), list() | tuple():
            return [_tidy(item, kind.item_type, where) for item in value]
        case inspect.LiteralType(), str():
            if fold(value) not in kind.values:
                raise InputError(f"{where}{unknown('choice', value, map(str, kind.values))}")
            return fold(value)
        case inspect.IntType(), float() if value.is_integer():
            return int(value)
        case _, float() if not math.isfinite(value):
            raise InputError(f"{where}must be a finite number, not {value}")
    return value


def _check_number(value: Any, kind: Any, where: str) -> None:
    """msgspec's own message would leave out the key of a table's entry."""
    try:
        bounded: Any = Annotated[float, msgspec.Meta(ge=kind.ge, le=kind.le)]
        msgspec.convert(_tidy(value, kind, where), bounded)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}{error}") from None
