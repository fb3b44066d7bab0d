"""What a server on loopback can carry. The clients run on the same machine."""

import asyncio
from collections.abc import Iterator

from leitai.bench.figure import Figure
from leitai.bench.series import Series
from leitai.bench.server.load import BOUTS, measure_killing, measure_load
from leitai.bench.server.memory import measure_memory
from leitai.bench.server.process import serving
from leitai.bench.server.viewers import measure_crowd
from leitai_server.network.launch import new_loop


def measure_server(series: Series) -> Iterator[Figure]:
    seconds, seed = series.seconds, series.seeds[0]
    with asyncio.Runner(loop_factory=new_loop) as runner:
        with serving("--bouts", str(BOUTS)) as server:
            yield from measure_crowd(server.url, seconds, seed)
            series.progress(1, 3)
            yield from runner.run(measure_load(server.url, seconds, seed))
            yield from runner.run(measure_killing(server))
        series.progress(2, 3)
        with serving("--bouts", "2") as server:
            yield from runner.run(measure_memory(server, seed))
        series.progress(3, 3)
