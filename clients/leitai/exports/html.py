"""The browser viewer and a replay in one file, which opens offline."""

from leitai.exports.job import ExportJob
from leitai.webpage import standalone_page


def write(job: ExportJob) -> bytes:
    return standalone_page(job.replay, plans=job.options.get("plans", True))
