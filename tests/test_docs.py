"""Run the commands in the manual. Its Python examples are doctests."""

import doctest
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactshap._cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands_in(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        for example in re.split(r"^\$ ", block.replace("\\\n    ", " "), flags=re.M)[1:]:
            command, _, output = example.partition("\n")
            yield shlex.split(command, comments=True), output


@pytest.mark.parametrize("page", [p for p in PAGES if any(commands_in(p))], ids=lambda p: p.name)
def test_commands_print_what_the_page_shows(page, tmp_path, monkeypatch, needs_of):
    needs_of(page)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for (program, *arguments), expected in commands_in(page):
        if program == "cat":
            output = Path(*arguments).read_text("utf-8")
        else:
            assert program == "exactshap"
            result = CliRunner().invoke(main, arguments, prog_name=program, catch_exceptions=False)
            output = result.stderr if expected.startswith("Error") else result.stdout
            assert (result.exit_code == 2) == expected.startswith("Error"), result.stderr
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, output, flags), (arguments, output)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
