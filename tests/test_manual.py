"""The manual's links lead somewhere, and its tutorials work as written, but for shorter bouts."""

import re
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest

from leitai.cli import app, main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHORTER = {
    r"(seconds[ =])\d\d\b": r"\g<1>1",
    r"(bouts[ =])\d+": r"\g<1>4",
    r"--at \d+(.*) --seeds \d+ --seconds \d+": r"--at 0\1 --seeds 2 --seconds 0.5",
    r"--preset class": "--preset class --seconds 1",
}
ENDLESS = ("serve", "watch", "play")
"""Commands that serve until they are stopped, or need one that does. They are only parsed."""


def run(line):
    match shlex.split(line):
        case ["leitai", command, *rest] if command in ENDLESS:
            app.parse_args([command, *rest], exit_on_error=False)
        case ["leitai", "check", "class"]:  # which the reader has given a broken entry
            with pytest.raises(SystemExit, match="2"):
                main(["check", "class"])
        case ["leitai", *rest]:
            main(rest + ["--workers=1"] * (rest[0] in ("tournament", "ablate")))
        case ["python", script]:
            runpy.run_path(script, run_name="__main__")
        case [program, *_] if program != "sudo":
            print(subprocess.check_output(line, shell=True, text=True))


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/tutorials/*.md")), ids=lambda p: p.stem)
def test_a_reader_can_follow_the_tutorial(page, request, tmp_path, monkeypatch, capsys):
    text = page.read_text("utf-8")
    if "--code sandbox" in text:
        request.getfixturevalue("sandbox")
    for usual, shorter in SHORTER.items():
        text = re.sub(usual, shorter, text)
    monkeypatch.chdir(tmp_path)
    for language, block in FENCE.findall(text):
        if language == "sh":
            for line in block.splitlines():
                run(line)
            printed = "".join(capsys.readouterr())
        elif language == "text":
            for line in block.splitlines():
                assert line.removesuffix("...") in printed
        else:
            Path(block.partition("\n")[0].removeprefix("# ")).write_text(block, "utf-8")
    for path in re.findall(r"`(results/[\w./]+|[\w-]+\.png|\w+-ablation)`", text):
        assert Path(path).exists()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text("utf-8")), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    listed = {ROOT / path for path in re.findall(r"\]\((\S+)\)", (ROOT / "README.md").read_text())}
    assert not {*ROOT.glob("docs/**/*.md")} - listed
