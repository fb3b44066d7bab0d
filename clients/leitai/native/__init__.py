"""Watching a replay or a live bout in MuJoCo's own window."""

from leitai.native.launch import watch_native

__all__ = ["watch_native"]
