"""Writing NPZ files, and reading those that may come from anyone."""

import io
import zipfile
import zlib
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

DAMAGE = (
    *(EOFError, OSError, OverflowError, RuntimeError, SyntaxError, TokenError, TypeError),
    *(ValueError, zipfile.BadZipFile, zlib.error),
)
"""All that reading a damaged file may raise."""


def archive_bytes(version: int, **arrays: Any) -> bytes:
    np.savez_compressed(file := io.BytesIO(), version=version, **arrays)
    return file.getvalue()


def open_archive(file: IO[bytes], limit: int) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise ValueError(f"it unpacks to more than the limit of {limit // 2**20} MB")
    return archive


def read_array(archive: zipfile.ZipFile, name: str, kind: str, dimensions: int) -> NDArray[Any]:
    """Unlike `np.load`, this sets no memory aside for a shape that the bytes do not bear out."""
    if f"{name}.npy" not in archive.namelist():
        raise ValueError(f"it has no array named {name!r}")
    member = archive.getinfo(f"{name}.npy")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name!r} is not packed as NumPy packs arrays")
    with archive.open(member) as file:
        np.lib.format.read_magic(file)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if (dtype.kind, len(shape)) != (kind, dimensions):
            raise ValueError(f"{name!r} cannot be of type {dtype} and shape {shape}")
        numbers = np.frombuffer(file.read(member.file_size), dtype)
    return numbers.reshape(shape, order="F" if fortran else "C")
