"""Replays as users get them, which play in a Jupyter notebook."""

import html
import os

from leitai.arguments import as_path
from leitai.render.lineup import Lineup
from leitai.webpage import standalone_page
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable
from leitai_combat.records import replay as stored

_FRAME = (
    '<iframe title="{title}" sandbox="allow-scripts" srcdoc="{page}" '
    'style="width: 100%; height: 520px; border: 0"></iframe>'
)


class Replay(stored.Replay):
    """A recorded bout, read whole."""

    def __repr__(self) -> str:
        title, seconds = Lineup(self.scene.seats).title(), self.poses[-1].time
        return printable(f"<Replay of {title:.300}: {seconds:g} s, {len(self.events)} events>")

    def _repr_html_(self) -> str:
        """The viewer, in a frame that can reach nothing of the notebook's."""
        try:
            page = standalone_page(self).decode()
        except InputError as error:
            return f"<pre>{html.escape(f'{self!r} cannot be shown: {error}')}</pre>"
        return _FRAME.format(title=html.escape(repr(self)), page=html.escape(page))


def load_replay(path: str | os.PathLike[str]) -> Replay:
    """Read a replay file."""
    return Replay(**vars(stored.load_replay(as_path("path", path))))
