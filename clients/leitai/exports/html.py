"""The browser viewer and a replay in one file, which opens offline."""

from leitai.exports.job import Job
from leitai.webpage import standalone_page


def write(job: Job) -> bytes:
    return standalone_page(job.replay, plans=job.options.get("plans", True))
