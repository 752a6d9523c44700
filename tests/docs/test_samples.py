"""Every sample in the README and docs/ runs, in page order, on the demo knowledge base.

A page starts with the demo files in its folder and loaded, and with `cluster Dish` stored.

- `console`: each `$ kgcluster` line exits with 0, or with 1 if `error:` is shown under it, and
  prints the lines that are shown under it.
- `python` is executed, in one namespace for the page, and `cypher` is sent to the server.
- A block with `title="x.dl"` is written to that file.
- `sh` needs files or servers that are not here, so only its commands and options are checked.
"""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

from kgcluster.cli.main import app
from kgcluster.demo import FILES
from kgcluster.server import folder

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
RUNNABLE = {"console", "python", "cypher"}


class Block(NamedTuple):
    language: str
    file: str | None
    text: str


def blocks_of(page):
    return [
        Block(language, (re.findall(r'title="(.+?)"', info) or [None])[0], textwrap.dedent(text))
        for _, language, info, text in FENCE.findall(page.read_text("utf-8"))
    ]


def commands_in(text, prompt):
    """Each command's arguments up to any pipe or redirection, and the lines shown under it."""
    for part in re.split(rf"(?m)^{re.escape(prompt)}kgcluster ", text.replace("\\\n", " "))[1:]:
        line, *below = part.splitlines()
        words = shlex.split(line, comments=True)
        ends = [at for at, word in enumerate(words) if word in ("|", ">", "&&")]
        yield words[: min(ends, default=None)], below


def missing_from(printed, shown):
    """Columns may be narrower on a page, and `...` stands for what is left out."""
    printed = " ".join(printed.split())
    parts = (part.split() for line in shown for part in line.split("..."))
    return [part for part in map(" ".join, parts) if part not in printed]


@pytest.fixture
def demo_folder(graph, store, tmp_path, monkeypatch):
    # Named stores lie in the test's folder, never the developer's, and `demo` is the test store.
    (tmp_path / "stores").mkdir()
    (tmp_path / "stores" / "demo").symlink_to(store.path)
    monkeypatch.setattr(folder, "user_data_path", lambda *_: tmp_path)
    monkeypatch.chdir(tmp_path)
    graph.load(*(shutil.copy(file, tmp_path) for file in FILES))
    graph.cluster("Dish")
    return tmp_path


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(block.language in RUNNABLE for block in blocks_of(page))],
    ids=lambda page: page.name,
)
def test_the_samples_run(page, demo_folder, graph, cli):
    namespace = {"graph": graph}
    for language, file, text in blocks_of(page):
        if file:
            (demo_folder / file).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "cypher":
            for statement in filter(str.strip, text.split(";\n")):
                graph.connection.write(statement)
        elif language == "console":
            for arguments, below in commands_in(text, "$ "):
                outcome = cli(*arguments)
                printed = outcome.stdout + outcome.stderr
                expected = int(any(line.startswith("error:") for line in below)), []
                found = outcome.exit_code, missing_from(printed, below)
                assert found == expected, f"{shlex.join(arguments)}\n{printed}"


def all_commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from all_commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_the_samples_that_cannot_run_here_name_real_commands_and_options(bare_cli):
    texts = [block.text for page in PAGES for block in blocks_of(page) if block.language == "sh"]
    examples = [re.findall(r"Example: (.+)", command.help) for _, command in all_commands()]
    assert all(examples), "the help of each command has an example"
    for text in texts + [line for lines in examples for line in lines]:
        for arguments, _ in commands_in(text, ""):
            if not arguments[0].startswith("-"):  # --install-completion would act before --help
                outcome = bare_cli(*arguments, "--help")
                assert outcome.exit_code == 0, f"{shlex.join(arguments)}\n{outcome.stderr}"


def test_every_command_and_option_is_documented():
    reference = (ROOT / "docs" / "commands.md").read_text("utf-8")
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    missing = [name for name, _ in all_commands() if not re.search(f"`{name}[ `]", reference)]
    missing += [
        f"{name} {option.opts[0]}"
        for name, command in all_commands()
        for option in command.params
        if option.opts[0].startswith("-")
        and not any(
            re.search(rf"{spelling}(?![\w-])", manual)
            for spelling in option.opts + option.secondary_opts
        )
    ]
    assert missing == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", re.sub(r"`[^`\n]*`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("script", ["speed", "labels.py", "links.py", "quality.py", "yeast.py"])
def test_the_benchmarks_start(script):
    usage = subprocess.check_output([sys.executable, ROOT / "benchmarks" / script, "--help"])
    assert b"--data" in usage
