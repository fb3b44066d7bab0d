"""The command line. Commands import MuJoCo and Numba only when they run."""

import atexit
import gc
import io
import sys

from cyclopts import App, CycloptsError, Parameter

from leitai.cli.bench import bench
from leitai.cli.body import body
from leitai.cli.export import export
from leitai.cli.fight import fight
from leitai.cli.files import check, new
from leitai.cli.fork import fork
from leitai.cli.learn import learn
from leitai.cli.play import play
from leitai.cli.retarget import retarget
from leitai.cli.serve import serve, watch
from leitai.cli.studies.ablate import ablate
from leitai.cli.studies.dataset import dataset
from leitai.cli.studies.report import report
from leitai.cli.studies.tune import tune
from leitai.cli.tournament import tournament
from leitai.cli.train import train
from leitai_combat.errors import InputError
from leitai_combat.files.names import printable

BAD_INPUT = 2
INTERRUPTED = 130


def _version() -> str:
    from importlib.metadata import version  # a tenth of the wait for --help

    return version("leitai")


app = App(
    name="leitai",
    help="MuJoCo humanoids that box by planning online. Start with `leitai serve --demo`.",
    help_format="plaintext",  # a Markdown parser would add a quarter to the wait for --help
    version=_version,
    default_parameter=Parameter(negative=()),
    suppress_keyboard_interrupt=False,
)
for command in (fight, serve, watch, export, fork, new, check, retarget, learn, tournament, bench):
    app.command(command, help_format="markdown")  # which rewraps their docstrings
for study in (report, ablate, tune, dataset):
    app.command(study, help_format="markdown")
app.command(play, help_format="markdown")
app.command(body, help_format="markdown")
app.command(train)


def main(arguments: list[str] | None = None) -> None:
    # Imports make some 300,000 lasting objects. Sifting them for cycles again and again, and once
    # more on the way out, would add a fifth to the wait for a bout.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be beyond the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, print_error=False, exit_on_error=False, result_action="return_none")
    except (InputError, CycloptsError) as error:
        print(printable(f"leitai: {error}"), file=sys.stderr)
        sys.exit(BAD_INPUT)
    except KeyboardInterrupt as interruption:
        notes = getattr(interruption, "__notes__", ())  # such as where the bout so far is
        print("leitai: interrupted", *map(printable, notes), sep="; ", file=sys.stderr)
        sys.exit(INTERRUPTED)
