"""Wald's sequential probability ratio test, once for each side (Sobel and Wald 1949).

Each side's test weighs "ahead by the margin" against "equal". A draw is half a win and half a
loss, which only makes the test more cautious. By Ville's inequality the error rates hold however
often it is looked at.
"""

import math
from typing import Literal

from leitai_server.tournaments.plan import Compare


def decide(
    won: float, lost: float, settings: Compare
) -> Literal["first", "second", "neither"] | None:
    """Which is the stronger, from the first's points for and against; None if it is too soon."""
    share = 1 / (1 + 10 ** (-settings.margin / 400))
    win, loss = math.log(2 * share), math.log(2 * (1 - share))
    first, second = won * win + lost * loss, lost * win + won * loss
    if max(first, second) >= math.log(2 / settings.error):
        return "first" if first > second else "second"
    return "neither" if max(first, second) <= math.log(settings.error) else None
