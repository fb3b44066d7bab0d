"""The layers of the small networks that run inside the control step."""

import numpy as np

from leitai_combat.arrays import Singles
from leitai_combat.jit.kernels import kernel, large_kernel


@large_kernel
def dense(inputs: Singles, weights: Singles, bias: Singles, out: Singles) -> None:
    """Four rows at a time, so that `out` is loaded and stored a quarter as often."""
    for column in range(len(bias)):
        out[column] = bias[column]
    fours = len(inputs) - len(inputs) % 4
    for row in range(0, fours, 4):
        a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
        wa, wb, wc, wd = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        for at in range(len(bias)):
            out[at] += (a * wa[at] + b * wb[at]) + (c * wc[at] + d * wd[at])
    for row in range(fours, len(inputs)):
        value, rest = inputs[row], weights[row]
        for at in range(len(bias)):
            out[at] += value * rest[at]


@kernel
def elu(values: Singles) -> None:
    """exp(x) is taken as the 32nd power of a short series: unlike `math.exp`, that vectorises."""
    one = np.float32(1)
    for index in range(len(values)):
        value = values[index]
        x = max(min(value, np.float32(0)), np.float32(-16)) * np.float32(1 / 32)
        power = one + x * (
            one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24)))
        )
        for _ in range(5):
            power *= power
        values[index] = max(value, np.float32(0)) + (power - one)
