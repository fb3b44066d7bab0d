"""MuJoCo's warnings, which it would otherwise write to a stray file in the working folder."""

import logging
from functools import partial

import mujoco


def log_mujoco_warnings() -> None:
    """Send them to `logging`, unless the user has a handler of their own."""
    if mujoco.get_mju_user_warning() is None:
        mujoco.set_mju_user_warning(
            partial(logging.getLogger("leitai.mujoco").warning, "MuJoCo: %s")
        )
