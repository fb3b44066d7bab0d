"""Filters over time. Signals have one row for each frame, `frame_time` seconds apart."""

import itertools
import math

import numpy as np

from leitai_combat.arrays import Floats

DRIFT = 2.0
"""The acceleration in m/s² below which rising and sinking is an error of capture, not a jump."""
FALLING = 5.0
"""The acceleration in m/s² above which it is surely a jump."""
LONGEST_FLIGHT = 1.2


def blur(signal: Floats, frame_time: float, seconds: float) -> Floats:
    """Gaussian smoothing of width `seconds`. The ends keep their values and slopes."""
    reach = math.ceil(3 * seconds / frame_time)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) * frame_time / seconds) ** 2)
    margins = [(reach, reach)] + [(0, 0)] * (signal.ndim - 1)
    padded = np.pad(signal, margins, mode="reflect", reflect_type="odd")
    smooth = np.zeros(signal.shape)
    for shift, weight in enumerate(weights / weights.sum()):
        smooth += weight * padded[shift : shift + len(signal)]
    return smooth


def denoise(signal: Floats, frame_time: float, seconds: float) -> Floats:
    """Blur, then add back the blur of what was lost (Tukey's twicing), to keep a punch's peak."""
    smooth = blur(signal, frame_time, seconds)
    return smooth + blur(signal - smooth, frame_time, seconds)


def limit_rate(signal: Floats, step: float) -> Floats:
    """Spread any change of more than `step` in a frame over the frames before it and after."""
    onward, backward = signal.copy(), signal.copy()
    for rows in (onward, backward[::-1]):
        for before, row in itertools.pairwise(rows):
            row[:] = row.clip(before - step, before + step)
    return (onward + backward) / 2


def floor_under(lowest: Floats, frame_time: float) -> Floats:
    """The floor's height in each frame, given that of the body's lowest point.

    A body leaves the floor only to fall back at g. So the floor is what a parabola far flatter than
    any flight can touch from below: a morphological opening. Under a real flight, which that would
    still lower, it runs straight from take-off to landing. It is never above `lowest`.
    """
    reach = math.ceil(LONGEST_FLIGHT / 2 / frame_time)
    sags = DRIFT / 2 * (np.arange(-reach, reach + 1) * frame_time) ** 2

    def erode(heights: Floats) -> Floats:
        padded = np.pad(heights, reach, constant_values=np.inf)
        least = np.full(len(heights), np.inf)
        for shift, sag in enumerate(sags):
            np.minimum(least, padded[shift : shift + len(heights)] + sag, out=least)
        return least

    floor = -erode(-erode(lowest))
    for start, end in itertools.pairwise(np.flatnonzero(lowest - floor < 1e-9)):
        if end > start + 1:
            flight = slice(start, end + 1)
            level = np.linspace(lowest[start], lowest[end], end + 1 - start)
            if (lowest[flight] - level).max() > FALLING * ((end - start) * frame_time) ** 2 / 8:
                floor[flight] = level
    return np.minimum(floor, lowest)
