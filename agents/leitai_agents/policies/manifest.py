"""A policy's manifest: what its network's inputs and outputs mean, by name.

Names keep a policy working when a graph gains moves, or an observation gains fields.
"""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta

from leitai_combat.files.settings import Key, Settings

VERSION = 1
MAX_REPEAT = 50

Actions: TypeAlias = Literal["graph", "pose", "upper_body", "whole_body"]
Layout: TypeAlias = dict[str, tuple[str, ...]]
"""The names of an action's choices or numbers, part by part."""

_Names = Annotated[tuple[Key, ...], Meta(max_length=256)]


class Manifest(Settings, frozen=True, kw_only=True):
    version: Annotated[int, Meta(ge=1, le=VERSION)] = VERSION
    fighter: Key = "guard"
    """The built-in strategy whose body and graph it takes; or "", if that was the user's own."""
    actions: Actions
    action_repeat: Annotated[int, Meta(ge=1, le=MAX_REPEAT)]
    moves: _Names = ()
    """Those of the field "me.move"."""
    observations: Annotated[
        dict[str, Annotated[int, Meta(ge=1, le=256)]], Meta(min_length=1, max_length=256)
    ]
    """Each field's size, in the order of the network's input."""
    action_layout: dict[str, _Names]
