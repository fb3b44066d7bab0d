"""Reading an entry's file, folder or zip, which may come from anyone.

Its files are read into memory and nothing is unpacked, so no name in it can reach the disk.
"""

import logging
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, TypeAlias

from leitai_agents.graphs.authoring import BUILT_IN as BUILT_IN_GRAPHS
from leitai_agents.policies.policy import MAX_BYTES as MAX_POLICY_BYTES
from leitai_agents.policies.policy import SUFFIX as POLICY_SUFFIX
from leitai_agents.strategy.bundles import MAX_FILES, Bundle, open_bundle, policy_bundle
from leitai_agents.strategy.schema import BUILT_IN, Strategy, read_bot
from leitai_agents.strategy.scripts import is_bot, read_script
from leitai_agents.strategy.template import write_table
from leitai_combat.errors import InputError, unknown
from leitai_combat.files.names import printable
from leitai_combat.files.settings import MAX_BYTES as MAX_TEXT_BYTES
from leitai_combat.files.settings import decode_text, fold, parse_table
from leitai_combat.files.sources import Source
from leitai_server.tournaments.entries.candidates import bot_strategies
from leitai_server.tournaments.entries.file_use import used_files
from leitai_server.tournaments.plan import is_plan

MAX_BYTES = 8 * 2**20
"""The limit on a zip, and on an entry's .toml, .npz, .xml, .onnx and .py files together."""
MAX_MEMBERS = 2000
"""Files and folders of any kind."""
MAIN, MAIN_BOT = "strategy.toml", "bot.py"

_SUFFIXES = (".toml", ".npz", ".xml", POLICY_SUFFIX)
_ENTRY_SUFFIXES = (".toml", ".py", POLICY_SUFFIX)
_LISTED = 10
"""Files that one message names."""
_UTF_8_FLAG = 0x800

_Member: TypeAlias = tuple[PurePosixPath, Callable[[int], bytes]]
"""A path within an entry, and a function that reads at most so many of its bytes."""
_Contents: TypeAlias = dict[PurePosixPath, bytes | None]
"""An entry's files. Only bots, and those of a kind that a strategy can name, are kept."""
_DAMAGE = (EOFError, NotImplementedError, OverflowError, ValueError, zipfile.BadZipFile, zlib.error)

_log = logging.getLogger("leitai")


@dataclass(frozen=True)
class Submission:
    strategy: Strategy
    """Named after the entry's path, unless it names itself and is no `Bot`."""
    unused: list[str]
    """The files that the strategy does not reach, other than READMEs."""

    @property
    def remarks(self) -> list[str]:
        return [f"holds files that are not used: {_listed(self.unused)}"] if self.unused else []


def open_submission(path: Path) -> Submission:
    stem = Path(os.path.abspath(path)).name if path.is_dir() else path.stem  # noqa: PTH100
    name, contents = unicodedata.normalize("NFC", stem.strip()), {}
    try:
        main = _choose(contents := _contents(path))
        paths = {posixpath.relpath(f"/{one}", f"/{main.parent}"): one for one in contents}
        files = {key: data for key, one in paths.items() if (data := contents[one]) is not None}
        if _is_python(main):
            strategy, bundle = _open_bot(main.name, files, name)
        elif _is_policy(main):
            strategy = open_bundle(bundle := policy_bundle(main.name, files), name)
        else:
            bundle = Bundle(decode_text(files.pop(main.name), main), files)
            strategy = open_bundle(bundle, name)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except InputError as error:
        why = str(error).removeprefix(f"{name}: ").removeprefix(f"{path.name}: ")
        raise InputError(printable(f"{path}: {why}{_ambiguity(contents)}")) from None
    used = {main.name, *used_files(bundle)}
    unused = (one for key, one in paths.items() if key not in used and fold(one.stem) != "readme")
    return Submission(strategy=strategy, unused=sorted(map(str, unused)))


def read_submission(path: Path) -> Strategy:
    """Its strategy alone. Any remarks are logged."""
    submission = open_submission(path)
    for remark in submission.remarks:
        _log.warning("%s", printable(f"{path}: {remark}"))
    return submission.strategy


def is_one_entry(folder: Path) -> bool:
    """Whether it holds a single strategy or bot, and nothing else that could be an entry."""
    try:
        if _is_python(_choose(contents := _contents(folder))) or any(map(_is_policy, contents)):
            unused = map(PurePosixPath, open_submission(folder).unused)
            if any(contents[one] and one.suffix.lower() in _ENTRY_SUFFIXES for one in unused):
                return False
        inside = [*folder.glob("*.[zZ][iI][pP]"), *folder.glob("*/*")]
        return not any(
            path.parent == folder or path.name.lower() in (MAIN, MAIN_BOT) for path in inside
        )
    except (InputError, OSError):
        return False


def _open_bot(file: str, files: dict[str, bytes], name: str) -> tuple[Strategy, Bundle]:
    """With a bundle that reaches the same files."""
    bot = read_bot(Source(Path(file), files), name)
    behind = read_script(files[file], file)[1] or f"{Path(file).stem}.toml"
    return bot, Bundle(write_table({"extends": behind}), files)


def _is_python(name: PurePath) -> bool:
    return name.suffix.lower() == ".py"


def _is_policy(name: PurePath) -> bool:
    return name.suffix.lower() == POLICY_SUFFIX


def _contents(path: Path) -> _Contents:
    suffix = path.suffix.lower()
    if not suffix and not os.path.lexists(path):
        raise InputError(f"{unknown('strategy', path.name, BUILT_IN)}, or give a path")
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        raise InputError("is a link, which an entry may not be")
    if stat.S_ISDIR(mode):
        return _collect(_folder_members(path))
    if not stat.S_ISREG(mode) or suffix not in (*_ENTRY_SUFFIXES, ".zip"):
        raise InputError("is not a .toml file, a .py file, an .onnx file, a .zip file or a folder")
    if _is_policy(path):
        return {PurePosixPath(path.name): _read_file(path, MAX_POLICY_BYTES + 1)}
    if suffix != ".zip":
        files = [path, *bot_strategies([path])]
        for link in filter(Path.is_symlink, files):
            raise InputError(f"{link.name}: is a link, which an entry may not hold")
        return {PurePosixPath(one.name): _read_file(one, MAX_TEXT_BYTES + 1) for one in files}
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        with zipfile.ZipFile(path) as archive:
            return _collect(_zip_members(archive))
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
            name = PurePosixPath(*path.relative_to(root).parts)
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
        # Many programs write UTF-8 without its flag, and zipfile then reads code page 437.
        raw = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF_8_FLAG else "cp437")
        parts = PureWindowsPath(text := raw.decode(errors="surrogateescape"))  # at either slash
        if parts.anchor or ".." in parts.parts:
            raise InputError(f"{text}: leads outside the zip")
        if _is_litter(name := PurePosixPath(*parts.parts)) or text.endswith(("/", "\\")):
            continue
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{name}: is a link, which an entry may not hold")
        yield name, partial(read, member)


def _read_file(path: Path, limit: int) -> bytes:
    with path.open("rb") as file:
        return file.read(limit)


def _is_litter(name: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.parts)


def _collect(members: Iterator[_Member]) -> _Contents:
    contents: _Contents = {}
    room, count = MAX_BYTES, 0
    for spelled, read in members:
        if (name := PurePosixPath(unicodedata.normalize("NFC", str(spelled)))) in contents:
            raise InputError(f"holds two files named {name}")
        contents[name] = None
        if not (_is_python(name) or name.suffix.lower() in _SUFFIXES):
            continue
        if (count := count + (not _is_python(name))) > MAX_FILES:
            raise InputError(
                f"holds more than the limit of {MAX_FILES} .toml, .npz, .xml and .onnx files"
            )
        content = read(room + 1)
        contents[name] = None if _is_python(name) and not is_bot(content) else content
        if (room := room - len(content)) < 0:
            raise InputError(f"its files are larger than the limit of {MAX_BYTES // 2**20} MB")
    return contents


def _choose(contents: _Contents) -> PurePosixPath:
    """A bot comes first: `MAIN_BOT`, or else the only one. A lone policy comes last."""
    scripts = sorted(filter(_is_python, contents))
    bots = [name for name in scripts if contents[name] is not None]
    bots = [name for name in bots if name.name.lower() == MAIN_BOT] or bots
    if len(bots) > 1:
        listed = _listed(list(map(str, bots)))
        raise InputError(f"holds several bots ({listed}); name the one to enter {MAIN_BOT}")
    if not bots and not any(name.suffix.lower() == ".toml" for name in contents):
        if len(policies := sorted(filter(_is_policy, contents))) > 1:
            raise InputError(f"holds several policies ({_listed(list(map(str, policies)))})")
        if policies:
            return policies[0]
        if scripts:
            raise InputError(
                "holds no strategy's .toml file, and no .py file with `def act(corner):`"
            )
    return bots[0] if bots else _choose_strategy(contents)


def _choose_strategy(contents: _Contents) -> PurePosixPath:
    """It is `MAIN`, or else the only strategy file that no other extends."""
    names = sorted(name for name in contents if name.suffix.lower() == ".toml")
    mains = [name for name in names if name.name.lower() == MAIN]
    if not mains:
        tables = {one: parse_table(decode_text(contents[one] or b"", one), one) for one in names}
        if len(tables) == 1 and is_plan(tables[names[0]]):
            raise InputError("is a tournament file, not an entry; give it in place of the folder")
        parents = (Path(str(table.get("extends"))).name for table in tables.values())
        named = {unicodedata.normalize("NFC", parent).casefold() for parent in parents}
        mains = [
            name
            for name, table in tables.items()
            if len(tables) == 1
            or not (name.name.casefold() in named or _is_graph(table) or "mjcf" in table)
        ]
    if not mains:
        raise InputError("holds no strategy's .toml file")
    if len(mains) > 1:
        listed = _listed(list(map(str, mains)))
        raise InputError(f"holds several strategies ({listed}); name the one to enter {MAIN}")
    return mains[0]


def _ambiguity(contents: _Contents) -> str:
    """What to add to an error if names are not UTF-8, since nothing says what else they are."""
    if unreadable := [name.name for name in contents if re.search("[\udc80-\udcff]", name.name)]:
        return (
            f". These names are not UTF-8, and so are ambiguous: {_listed(unreadable)}. "
            "Zip the files with UTF-8 names, or rename them in ASCII"
        )
    return ""


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def _is_graph(table: dict[str, Any]) -> bool:
    graph_keys = table.keys() & {"moves", "rules", "learned"}
    return bool(graph_keys) or fold(str(table.get("extends"))) in BUILT_IN_GRAPHS
