"""Fill the report's template. Jinja escapes every value; the script sets text and never markup."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from kgcluster.report.html import figures
from kgcluster.report.html.outline import Outline
from kgcluster.report.roc import roc_svg
from kgcluster.report.text import counted, safe, safe_lines
from kgcluster.results.predictions import Evaluation
from kgcluster.results.runs import Members, Run


def render_report(run: Run, evaluations: Sequence[Evaluation] = ()) -> str:
    outline = Outline(run)
    script = _asset("report.js")
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: safe_lines(value) if type(value) is str else value,
    )
    environment.filters.update(counted=counted, number="{:,}".format, score="{:.2f}".format)
    return environment.get_template("report.html").render(
        run=run,
        outline=outline,
        shared_opening=figures.shared_opening,
        heat_maps=figures.heat_maps(outline),
        block_matrices=figures.block_matrices(run, outline),
        evaluations=[(evaluation, Markup(roc_svg(evaluation))) for evaluation in evaluations],
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        search_index=Markup(_search_index(run, outline)),
    )


def _search_index(run: Run, outline: Outline) -> str:
    """Each group's `name<tab>id` lines, compressed. The page unpacks them at the first search."""
    groups = [(row.anchor, row.cluster.members) for row in outline.rows if row.is_leaf]
    groups += [("", members) for members in run.nothing_known.values()]
    index = json.dumps([(anchor, _lines(members)) for anchor, members in groups])
    return _base64(gzip.compress(index.encode(), compresslevel=3, mtime=0))


def _lines(members: Members) -> str:
    return "\n".join(map("\t".join, zip(_safe(members.names), _safe(members.ids), strict=True)))


def _safe(texts: Sequence[str]) -> list[str]:
    return [text if text.isprintable() else safe(text) for text in texts]


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _asset(name: str) -> str:
    return files(__package__).joinpath(f"assets/{name}").read_text("utf-8")
