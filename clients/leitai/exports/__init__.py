"""Turning a replay, a reference motion or a graph into a file that other programs can use."""

from leitai.exports.formats import export

__all__ = ["export"]
