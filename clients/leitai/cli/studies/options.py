"""The options that studies share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from leitai.cli.progress import bout_progress, interrupted_by_sigterm

Words = Annotated[list[str] | None, Parameter(consume_multiple=True)]


@Parameter(name="*", group=Group("Bouts, and where they are played"))
@dataclass(frozen=True, kw_only=True)
class Playing:
    seconds: float | None = None
    """The length of a bout. By default the rules set it: 30."""
    rules: str | None = None
    """A TOML file of changes to the default rules."""
    workers: int | None = None
    """Processes, by default one for each core. They never change a result."""
    cluster: str | None = None
    """Play on the Dask scheduler at this address."""
    tls_ca_file: Path | None = None
    """For a tls:// address, the certificate of the cluster's authority."""
    tls_cert: Path | None = None
    """Our own certificate, which that authority signed."""
    tls_key: Path | None = None
    """Its private key."""


@contextmanager
def keywords(playing: Playing | None) -> Iterator[dict[str, Any]]:
    """For a study's function, with a `progress` that shows while the block lasts."""
    with interrupted_by_sigterm(), bout_progress() as progress:
        yield asdict(playing or Playing()) | {"progress": progress}


def folder_for(strategy: str, purpose: str) -> Path:
    """Here, and named after the strategy's file, or its folder if the file is `strategy.toml`."""
    path = Path(strategy.strip())
    stem = path.absolute().parent.name if path.stem.lower() == "strategy" else path.stem
    return Path(f"{stem}-{purpose}")
