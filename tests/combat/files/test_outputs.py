import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from leitai_combat.errors import InputError
from leitai_combat.files.kinds import FileKind, file_kind
from leitai_combat.files.outputs import check_writable, draft, replace_file

SAMPLES = Path(__file__).parents[2] / "samples"
KINDS = {
    "replay-1.leitai": FileKind.REPLAY,
    "arrays-1.npz": FileKind.ARRAYS,
    "footwork-1.npz": FileKind.FOOTWORK,
    "footwork-2.npz": FileKind.FOOTWORK,
    "graph-1.npz": FileKind.GRAPH,
    "reference-1.npz": FileKind.REFERENCE,
    "terrain-1/generator-1.npz": FileKind.GENERATOR,
    "terrain-1/proposals-1.npz": FileKind.MOTIONS,
    "terrain-1/run.json": FileKind.JSON,
    "strategy-1.toml": FileKind.OTHER,
}


def test_an_output_replaces_only_a_file_of_its_own_kind_whatever_its_name(tmp_path):
    path = tmp_path / "mine.npz"
    for old, new in product(KINDS, repeat=2):
        shutil.copyfile(SAMPLES / old, path)
        assert file_kind(path) is KINDS[old]
        if KINDS[old] is KINDS[new]:
            replace_file(path, (SAMPLES / new).read_bytes())
            assert path.read_bytes() == (SAMPLES / new).read_bytes()
            continue
        with pytest.raises(InputError, match=f"is {KINDS[old].value}, which .* may not replace"):
            check_writable(path, KINDS[new])
        with pytest.raises(InputError, match="may not replace"):
            replace_file(path, (SAMPLES / new).read_bytes())
        assert path.read_bytes() == (SAMPLES / old).read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_a_users_own_arrays_and_web_pages_are_of_no_kind_of_ours(tmp_path):
    np.savez(arrays := tmp_path / "mine.npz", version=1, time=[0], qpos=[0])
    (cut := tmp_path / "cut.npz").write_bytes(arrays.read_bytes()[:100])
    (page := tmp_path / "index.html").write_text("<!DOCTYPE html>\n<title>My lab</title>")
    assert file_kind(arrays) is file_kind(cut) is FileKind.ARCHIVE
    with pytest.raises(InputError, match="is a web page"):
        check_writable(page, FileKind.REPLAY_PAGE)


def test_an_empty_file_may_be_replaced_by_anything(tmp_path):
    (path := tmp_path / "reserved").touch()
    replace_file(path, b"{}")
    assert path.read_bytes() == b"{}"


def test_a_draft_that_fails_leaves_the_earlier_file_and_nothing_else(tmp_path):
    (path := tmp_path / "results.json").write_bytes(b"{}")
    with pytest.raises(ZeroDivisionError), draft(path) as file:
        file.writelines(b"{%f" % (1 / count) for count in (1, 0))
    assert path.read_bytes() == b"{}"
    assert list(tmp_path.iterdir()) == [path]


def test_a_draft_is_whole_and_synced_before_it_is_renamed(tmp_path, monkeypatch):
    path, synced = tmp_path / "results.json", []
    monkeypatch.setattr(
        os, "fsync", lambda file: synced.append((os.fstat(file).st_size, path.exists()))
    )
    with draft(path) as file:
        file.writelines([b"{", b"}"])
    assert synced == [(2, False)]
    assert path.read_bytes() == b"{}"


def test_threads_that_write_into_one_folder_each_get_their_own_content(tmp_path):
    contents = {tmp_path / f"{index}.csv": b"%d," % index * 20_000 for index in range(80)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(replace_file, contents, contents.values()))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == contents


@pytest.mark.skipif(os.name != "posix", reason="needs Unix's links, modes and pipes")
def test_links_permissions_and_pipes_stay_what_they_were(tmp_path):
    (real := tmp_path / "real.json").write_bytes(b"{}")
    real.chmod(0o600)
    (link := tmp_path / "link.json").symlink_to(real)
    replace_file(link, b'{"new": 1}')
    assert link.is_symlink()
    assert real.read_bytes() == b'{"new": 1}'
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        replace_file(pipe, b"{}")
