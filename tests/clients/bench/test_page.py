import json
import shlex
import subprocess
from pathlib import Path

import pytest

from leitai.bench import page
from leitai.bench.figure import Figure
from leitai.cli import app
from leitai_combat.errors import InputError

PAGE = """# Figures

## Boxing

Its method.

```sh
leitai bench boxing --seed 1
```

| Figure | Measured |
|---|---|
| Old | 1 |

More words.

```sh
leitai bench form --clips $SOME_CLIPS/boxing
```

## Speed

```sh
leitai bench cost
```
"""


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "page.md").write_text(PAGE)
    return path


@pytest.fixture
def ran(monkeypatch):
    """The arguments of each bench that was run. `cost` fails the first time."""

    def run(command):
        ran.append(command[4:-1])
        if ran.count(["cost"]) == 1 and ran[-1] == ["cost"]:
            raise subprocess.CalledProcessError(1, command)
        return json.dumps({"figures": [{"name": "runs", "value": len(ran), "unit": ""}]})

    ran = []
    monkeypatch.setattr(subprocess, "check_output", run)
    return ran


def test_a_second_run_does_only_what_the_first_left(path, ran, monkeypatch):
    with pytest.raises(InputError, match="unchanged:\n  leitai bench cost"):
        page.update(page=path)
    monkeypatch.setenv("SOME_CLIPS", "my clips")
    page.update(page=path)
    assert ran == [
        ["boxing", "--seed", "1"],
        ["cost"],
        ["form", "--clips", "my clips/boxing"],
        ["cost"],
    ]
    text = path.read_text()
    for table in reversed(page.find_tables(text)):
        text = text[: table.span[0]] + text[table.span[1] :]
    assert text == PAGE.replace("\n| Figure | Measured |\n|---|---|\n| Old | 1 |\n", "")


def test_a_section_is_measured_again_when_asked_or_when_the_code_changes(path, ran, monkeypatch):
    page.update("BOXING", page=path)
    page.update("boxing", page=path, again=True)
    monkeypatch.setattr(page, "PACKAGES", page.PACKAGES[1:])
    page.update("boxing", page=path)
    assert [line for line in path.read_text().splitlines() if "Runs" in line] == ["| Runs | 3 |"]
    with pytest.raises(InputError, match="did you mean 'speed'"):
        page.update("sped", page=path)


def test_figures_make_a_list_and_grids():
    figures = [
        Figure("pace", 4.821, "x real time", (">=", 5)),
        Figure("ring: rollouts", 8812.3),
        Figure("physics: share", 35, "%"),
        Figure("steps: rollouts", float("inf"), "a second"),
    ]
    assert page.tabulate(figures).split("\n\n") == [
        "| Figure | Measured |\n|---|---|\n| Pace | 4.82\N{MULTIPLICATION SIGN} real time |",
        "|  | Rollouts |\n|---|---|\n| ring | 8,812 |\n| steps | inf a second |",
        "|  | Share |\n|---|---|\n| physics | 35% |\n",
    ]


def test_every_command_in_the_docs_is_found_and_can_be_parsed():
    text = (Path(__file__).parents[3] / "docs" / "benchmarks.md").read_text("utf-8")
    tables = page.find_tables(text)
    assert len(tables) == text.count("leitai bench ")
    for table in tables:
        app.parse_args(shlex.split(table.command)[1:], exit_on_error=False)
