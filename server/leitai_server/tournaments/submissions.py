"""Reading an entry's file, folder or zip, which may come from anyone.

Its files are read into memory and nothing is unpacked, so no name in it can reach the disk.
"""

import os
import posixpath
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, TypeAlias

from leitai_agents.bundles import MAX_FILES, Bundle, open_bundle
from leitai_agents.graphs.authoring import BUILT_IN as BUILT_IN_GRAPHS
from leitai_agents.strategy import BUILT_IN, Strategy
from leitai_combat.errors import InputError, unknown
from leitai_combat.settings import MAX_BYTES as MAX_TEXT_BYTES
from leitai_combat.settings import decode_text, fold, parse_table
from leitai_server.tournaments.plan import is_plan

MAX_BYTES = 8 * 2**20
"""The limit on a zip, and on an entry's .toml and .npz files together."""
MAX_MEMBERS = 2000
"""Files and folders of any kind."""
MAIN = "strategy.toml"

_Member: TypeAlias = tuple[PurePosixPath, Callable[[int], bytes]]
"""A path within an entry, and a function that reads at most so many of its bytes."""
_DAMAGE = (EOFError, NotImplementedError, OverflowError, ValueError, zipfile.BadZipFile, zlib.error)


def read_submission(path: Path) -> Strategy:
    """The strategy, which is named after `path` unless it names itself."""
    name = (Path(os.path.abspath(path)).name if path.is_dir() else path.stem).strip()  # noqa: PTH100
    try:
        return open_bundle(_bundle(path), name)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except InputError as error:
        why = str(error).removeprefix(f"{name}: ").removeprefix(f"{path.name}: ")
        raise InputError(f"{path}: {why}") from None


def is_one_entry(folder: Path) -> bool:
    """Whether it holds a single strategy, and no zip or folder that is an entry by itself."""
    try:
        _bundle(folder)
        inside = [*folder.glob("*.[zZ][iI][pP]"), *folder.glob("*/*")]
        return not any(path.parent == folder or path.name.lower() == MAIN for path in inside)
    except (InputError, OSError):
        return False


def _bundle(path: Path) -> Bundle:
    suffix = path.suffix.lower()
    if not suffix and not os.path.lexists(path):
        raise InputError(f"{unknown('strategy', path.name, BUILT_IN)}, or give a path")
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        raise InputError("is a link, which an entry may not be")
    if stat.S_ISDIR(mode):
        return _choose(_collect(_folder_members(path)))
    if not stat.S_ISREG(mode) or suffix not in (".toml", ".zip"):
        raise InputError("is not a .toml file, a .zip file or a folder")
    if suffix == ".toml":
        return _choose({PurePosixPath(path.name): _read_file(path, MAX_TEXT_BYTES + 1)})
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        with zipfile.ZipFile(path) as archive:
            return _choose(_collect(_zip_members(archive)))
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"not a sound zip file: {error}") from None


def _folder_members(root: Path) -> Iterator[_Member]:
    folders, count = [root], 0
    while folders:
        for path in folders.pop().iterdir():
            if (count := count + 1) > MAX_MEMBERS:
                raise InputError(f"holds more than the limit of {MAX_MEMBERS} files")
            name = PurePosixPath(path.relative_to(root))
            if _is_litter(name):
                continue
            if path.is_symlink():
                raise InputError(f"{name}: is a link, which an entry may not hold")
            if path.is_dir():
                folders.append(path)
            elif path.is_file():
                yield name, partial(_read_file, path)


def _zip_members(archive: zipfile.ZipFile) -> Iterator[_Member]:
    def read(member: zipfile.ZipInfo, limit: int) -> bytes:
        if member.flag_bits & 1:
            raise InputError("has a password; zip it without one")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("is packed by another method than zip's usual one, deflate")
        with archive.open(member) as file:
            return file.read(limit)

    if len(archive.infolist()) > MAX_MEMBERS:
        raise InputError(f"holds more than the limit of {MAX_MEMBERS} files")
    for member in archive.infolist():
        parts = PureWindowsPath(member.filename)  # which splits at either slash
        if parts.anchor or ".." in parts.parts:
            raise InputError(f"{member.filename}: leads outside the zip")
        if _is_litter(name := PurePosixPath(*parts.parts)) or member.filename.endswith("/"):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{name}: is a link, which an entry may not hold")
        yield name, partial(read, member)


def _read_file(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return file.read(limit)


def _is_litter(name: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.parts)


def _collect(members: Iterator[_Member]) -> dict[PurePosixPath, bytes]:
    files: dict[PurePosixPath, bytes] = {}
    room = MAX_BYTES
    for name, read in members:
        if name.suffix.lower() not in (".toml", ".npz"):
            continue
        if len(files) == MAX_FILES:
            raise InputError(f"holds more than the limit of {MAX_FILES} .toml and .npz files")
        files[name] = read(room + 1)
        if (room := room - len(files[name])) < 0:
            raise InputError(f"its files are larger than the limit of {MAX_BYTES // 2**20} MB")
    return files


def _choose(files: dict[PurePosixPath, bytes]) -> Bundle:
    """The strategy is `MAIN`, or else the only strategy file that no other extends."""
    names = sorted(name for name in files if name.suffix.lower() == ".toml")
    mains = [name for name in names if name.name.lower() == MAIN]
    if not mains:
        tables = {name: parse_table(decode_text(files[name], name), name) for name in names}
        if len(tables) == 1 and is_plan(tables[names[0]]):
            raise InputError("is a tournament file, not an entry; give it in place of the folder")
        named = {Path(str(table.get("extends"))).name.casefold() for table in tables.values()}
        mains = [
            name
            for name, table in tables.items()
            if len(tables) == 1 or not (name.name.casefold() in named or _is_graph(table))
        ]
    if not mains:
        raise InputError("holds no strategy's .toml file")
    if len(mains) > 1:
        listed = ", ".join(map(str, mains[:5]))
        raise InputError(f"holds several strategies ({listed}); name the one to enter {MAIN}")
    [main] = mains
    others = {
        posixpath.relpath(f"/{name}", f"/{main.parent}"): content
        for name, content in files.items()
        if name != main
    }
    return Bundle(decode_text(files[main], main), others)


def _is_graph(table: dict[str, Any]) -> bool:
    graph_keys = table.keys() & {"moves", "rules", "learned"}
    return bool(graph_keys) or fold(str(table.get("extends"))) in BUILT_IN_GRAPHS
