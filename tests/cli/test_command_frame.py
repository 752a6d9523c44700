"""What holds for every command."""

import datetime
import json
import subprocess
import sys

import numpy as np
import pytest
from rich.text import Text
from rich.tree import Tree

from kgcluster.cli.shared import print_result
from kgcluster.report.text import echo, table
from kgcluster.results.tabular import Tabular

HOSTILE = "\x1b]0;title\x07[red]:smile:\x9b\u202e</td><script>"


def test_help_loads_no_heavy_library():
    program = "import sys, kgcluster.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    heavy = {"neo4j", "numpy", "numba", "pandas", "scipy", "sklearn", "rdflib", "jinja2", "rich"}

    assert "kgcluster.cli.db" in loaded.stdout.decode().split()
    assert heavy.intersection(loaded.stdout.decode().split()) == set()


def test_version_and_wrong_usage(bare_cli):
    assert bare_cli("--version").stdout.startswith("kgcluster 0.")
    assert bare_cli("db", "status", "--no-such-option").exit_code == 2


def test_the_shell_can_complete_a_command(bare_cli, monkeypatch):
    monkeypatch.setenv("_KGCLUSTER_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "kgcluster db sta")
    monkeypatch.setenv("COMP_CWORD", "2")
    assert bare_cli().stdout.split() == ["start", "status"]


@pytest.mark.parametrize("wrap", [str, Text, Tree, lambda text: table([text], [[text]])])
def test_nothing_printed_can_drive_the_terminal(wrap, capsys):
    echo(wrap(HOSTILE))
    printed = capsys.readouterr().out

    assert printed.replace("\n", "").isprintable()
    assert "[red]:smile:" in printed


def test_a_table_lines_up_wide_characters_and_numbers(capsys):
    echo(table(["name", "n"], [["寿司", 5], ["a\nb", 120], [None, None]]))
    assert capsys.readouterr().out.splitlines()[:3] == ["name    n", "寿司    5", "a\\nb  120"]


def test_json_is_strict(capsys):
    values = [float("nan"), np.float32(0.5), np.arange(2), datetime.date(2020, 1, 31), HOSTILE]
    print_result(values, str, as_json=True)
    printed = capsys.readouterr().out

    assert json.loads(printed) == [None, 0.5, [0, 1], "2020-01-31", HOSTILE]
    assert printed.isascii()


def test_rows_become_a_frame_and_harmless_html():
    class Rows(Tabular):
        def records(self):
            return ({"n": n, HOSTILE: HOSTILE} for n in range(1000))

    assert Rows().to_frame()["n"].sum() == 499_500
    assert "<script>" not in Rows()._repr_html_()
    assert Rows()._repr_html_().count("<tr>") < 100
