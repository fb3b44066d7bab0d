"""Choosing the moments of a bout that are worth showing."""

import numpy as np

from leitai.render.footage import SLACK, Footage, worth
from leitai_combat.arrays import Floats
from leitai_combat.records.events import Blow

WIND_UP = 0.26
RECOVERY = 0.26
"""Seconds of a strike that are shown before its impact, and after."""
EXCHANGE = 1.0
"""Blows within about this many seconds of each other make an exchange."""


def best_blow(footage: Footage) -> Blow | None:
    """The best blow of the busiest exchange, preferring one that was recorded whole."""
    first, last = footage.times[[0, -1]]
    blows = [blow for blow in footage.blows if first <= blow.time <= last]
    times, worths = np.array([blow.time for blow in blows]), np.array([worth(b) for b in blows])

    def priority(blow: Blow) -> float:
        start, end = _uncut_span(footage, blow.time)
        whole = start <= blow.time - WIND_UP and blow.time + RECOVERY <= end
        nearby = worths[np.abs(times - blow.time) < EXCHANGE].sum()
        return float(worth(blow) + 0.2 * nearby) * (1.0 if whole else 0.5)

    return max(sorted(blows, key=worth)[-50:], key=priority, default=None)


def strike_times(footage: Footage, blow: Blow, count: int) -> Floats:
    """`count` times from wind-up to recovery, closest together at the impact, which is one."""
    impact = footage.times[footage.frame_from(blow.time)]
    start, end = _uncut_span(footage, blow.time)
    before = np.linspace(1, 0, count // 2, endpoint=False) ** 2 * min(WIND_UP, impact - start)
    after = np.linspace(0, 1, count - count // 2) ** 2 * min(RECOVERY, end - impact)
    return np.concatenate([impact - before, impact + after])


def highlight(footage: Footage, seconds: float) -> tuple[float, float]:
    """The start and end of `seconds` around the best blow, or of the first `seconds`."""
    blow = best_blow(footage)
    if blow is None:
        return footage.times[0], min(footage.times[0] + seconds, footage.times[-1])
    first, last = _uncut_span(footage, blow.time)
    start = max(min(blow.time - 0.6 * seconds, last - seconds), first)
    return footage.times[footage.frame_from(start)], min(start + seconds, last)


def _uncut_span(footage: Footage, time: float) -> tuple[float, float]:
    """The first and the last recorded time around `time` with no restart between them."""
    opened = max((cut for cut in footage.cuts if cut < time), default=-np.inf)
    closed = min((cut for cut in footage.cuts if cut >= time), default=np.inf)
    times = footage.times[(footage.times > opened + SLACK) & (footage.times < closed - SLACK)]
    impact = footage.times[footage.frame_from(time)]
    return times.min(initial=impact), times.max(initial=impact)
