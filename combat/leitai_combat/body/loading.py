"""The built-in bodies, and loading a user's."""

import os
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from leitai_combat.body.body import VERSION, Body, Roles
from leitai_combat.body.limits import MAX_MJCF_BYTES
from leitai_combat.body.mjcf import read_mjcf
from leitai_combat.body.roles import match_names, role_faults
from leitai_combat.body.upright import stand_upright
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import check_name, default_name
from leitai_combat.files.settings import convert, decode_text, fold, read_table
from leitai_combat.files.sources import Source

FOLDER = Path(__file__).with_name("bodies")
BUILT_IN = tuple(sorted(path.stem for path in FOLDER.glob("*.toml")))
MAX_FOOTWORK_BYTES = 10 * 2**20
_MAX_FAULTS = 20


def load_body(source: str | os.PathLike[str] = "boxer") -> Body:
    """A built-in body by its name, or a role map with the MJCF and footwork that it names."""
    return find_body(source, Source())


def boxer() -> Body:
    """The default body."""
    return _built_in("boxer")


def find_body(source: str | os.PathLike[str], folder: Source) -> Body:
    """As `load_body`, for a name that a file in `folder` gives."""
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return _built_in(fold(source))
    file = folder / source
    if file.path.suffix.lower() != ".toml":
        raise InputError(f"{unknown('body', str(source), BUILT_IN)}, or give a role map's .toml")
    return _read(file, built_in=False)


def footwork_file(file: Source) -> Source:
    """Where the role map in `file` looks for its footwork."""
    return _footwork_beside(file, _read_roles(file))


def read_mjcf_text(file: Source) -> str:
    return decode_text(file.read(MAX_MJCF_BYTES), file, MAX_MJCF_BYTES)


@cache
def _built_in(name: str) -> Body:
    return _read(Source(FOLDER / f"{name}.toml"), built_in=True)


def _read_roles(file: Source) -> Roles:
    table = {"name": default_name(file.path.stem)} | read_table(file)
    if isinstance(version := table.get("version"), int) and version > VERSION:
        raise InputError(f"{file}: version: role map format {version} needs a newer Leitai")
    required = (field.name for field in msgspec.structs.fields(Roles) if field.required)
    if table.keys() <= set(Roles.__struct_fields__) and (
        missing := [name for name in required if name not in table]
    ):
        raise InputError(f"{file}: a role map also needs {', '.join(missing)}")
    roles = convert(table, Roles, file)
    return msgspec.structs.replace(roles, name=check_name(roles.name, f"{file}: name"))


def _footwork_beside(file: Source, roles: Roles) -> Source:
    return file.parent / (roles.footwork or f"{file.path.stem}.npz")


def _read(file: Source, *, built_in: bool) -> Body:
    roles = _read_roles(file)
    xml_file, weights, footwork = file.parent / roles.mjcf, _footwork_beside(file, roles), None
    mjcf = read_mjcf_text(xml_file)
    if weights.exists() and len(footwork := weights.read(MAX_FOOTWORK_BYTES)) > MAX_FOOTWORK_BYTES:
        raise InputError(f"{weights}: larger than the limit of {MAX_FOOTWORK_BYTES // 2**20} MB")
    # A bundle holds a body's files under these names, wherever they came from.
    placeless = msgspec.structs.replace(roles, mjcf="body.xml", footwork="body.npz")
    try:
        return _assemble(msgspec.msgpack.encode(placeless), mjcf, built_in, footwork, str(file))
    except _UnfitError as error:
        faults = error.faults[:_MAX_FAULTS]
        listed = f" {faults[0]}" if len(faults) == 1 else "".join(f"\n  {one}" for one in faults)
        raise InputError(f"{xml_file if error.in_mjcf else file}:{listed}") from None


class _UnfitError(Exception):
    def __init__(self, faults: list[str], *, in_mjcf: bool) -> None:
        self.faults, self.in_mjcf = faults, in_mjcf


@lru_cache(maxsize=32)
def _assemble(encoded: bytes, mjcf: str, built_in: bool, footwork: bytes | None, path: str) -> Body:
    try:
        plain, model = read_mjcf(mjcf)
    except ValueError as error:
        raise _UnfitError(str(error).splitlines(), in_mjcf=True) from None
    roles, faults = match_names(msgspec.msgpack.decode(encoded, type=Roles), model)
    joints = tuple(model.joint(index).name for index in range(1, model.njnt))
    limits, mass = model.jnt_range[1:].copy(), float(model.body_mass.sum())
    body = Body(
        roles=roles,
        mjcf=plain,
        joints=joints,
        limits=limits,
        mass=mass,
        built_in=built_in,
        footwork=footwork,
        path=path,
    )
    if faults := faults or list(role_faults(body := stand_upright(body))):
        raise _UnfitError(faults, in_mjcf=False)
    return body
