"""A run for other eyes and other programs: the HTML report, exports and Neo4j Browser."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import get_args
from urllib.parse import quote, urlencode, urlsplit

from kgcluster import cypher
from kgcluster.errors import InputError
from kgcluster.report.output import write_output
from kgcluster.results.predictions import Evaluation
from kgcluster.results.presenting import BrowserLink, Document, RunFormat, View
from kgcluster.results.runs import Run
from kgcluster.server.options import browser_style
from kgcluster.workflows.prediction.workflow import Predicting
from kgcluster.workflows.stored_runs import StoredRuns

_BROWSER_PORT = 7474
_SAME_INPUTS = frozenset(
    {"where", "hierarchies", "asserted_only", "only", "exclude", "depth", "paths", "under", "slim"}
)


class Presenting(Predicting, StoredRuns):
    """Each call takes a run, or the name of a stored one; by default, the latest."""

    def report(
        self,
        run: Run | str | None = None,
        *,
        output: str | PathLike[str] | None = None,
        evaluate: Sequence[Evaluation | str] = (),
    ) -> Document:
        """One HTML page that works offline. A notebook shows the result in place.

        `evaluate` adds ROC curves: results of `evaluate()`, or targets to evaluate now on the
        run's classes and features.
        """
        from kgcluster.report.html.page import render_report
        from kgcluster.report.saving import check_saving, save_text

        check_saving(output, "html")
        shown = self._run(run, check=True)
        heading = shown.heading
        settings = {key: value for key, value in heading.options.items() if key in _SAME_INPUTS}
        evaluations = [
            self.evaluate(*heading.classes, target=one, **settings) if isinstance(one, str) else one
            for one in ([evaluate] if isinstance(evaluate, str) else evaluate)
        ]
        return save_text(shown, render_report(shown, evaluations), output, "html")

    def export(
        self,
        run: Run | str | None = None,
        *,
        output: str | PathLike[str] | None = None,
        format: RunFormat | None = None,
    ) -> Document:
        """Memberships as CSV, or labels as Datalog or as OWL in Turtle; by the name of `output`."""
        from kgcluster.report.saving import check_saving, save_run

        format = check_saving(output, format)
        return save_run(self._run(run), output, format)

    def browse(
        self,
        run: Run | str | None = None,
        *,
        view: View | None = None,
        cluster: int | None = None,
        entity: str | None = None,
        save: str | PathLike[str] | None = None,
        browser_url: str | None = None,
    ) -> BrowserLink:
        """The address that opens Neo4j Browser with a query ready.

        The view is the tree, or the members of `cluster`, or the path from `entity` to the root.
        `save` is a folder to write the style sheet and the queries of all views into.
        """
        shown = self._run(run)
        if not shown.stored:
            raise InputError(f"Run {shown.name} is not in the graph, so Browser cannot show it.")
        chosen = shown.leaves[0] if cluster is None else shown[cluster]
        values = {"run": shown.name, "cluster": chosen.id, "entity": entity or chosen.medoid.name}
        slots = {name: cypher.literal(value) for name, value in values.items()}
        queries = {name: cypher.query(f"browser/{name}", **slots) for name in get_args(View)}
        query = queries[view or ("path" if entity else "tree" if cluster is None else "members")]
        return BrowserLink(
            shown.name,
            self._browser_link(browser_url, query),
            query,
            self.store.status().password_file if self.store else None,
            () if save is None else _save_for_browser(Path(save), shown.name, queries),
        )

    def _run(self, run: Run | str | None, check: bool = False) -> Run:
        return run if isinstance(run, Run) else self.show(run, check=check)

    def _browser_link(self, page: str | None, query: str) -> str:
        fields = {"cmd": "edit", "arg": query}
        address = self.connection.address
        if "://" in address:
            fields["dbms"] = address
        if self.connection.database:
            fields["db"] = self.connection.database
        if page is None and self.store:
            page = self.store.start().browser_url
        if page is None:
            host = urlsplit(address).hostname
            if host is None:
                raise InputError("Give browser_url: a driver does not tell where Browser is.")
            page = f"http://{f'[{host}]' if ':' in host else host}:{_BROWSER_PORT}/browser/"
        return f"{page}?{urlencode(fields, quote_via=quote)}"


def _save_for_browser(folder: Path, run: str, queries: dict[str, str]) -> tuple[str, ...]:
    """Browser takes a query's first comment for its title."""
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    written = [write_output(folder / "kgcluster.grass", browser_style(), '{\n  "node.Kg')]
    for view, query in queries.items():
        title = f"// kgcluster {view}"
        text = f"{title} of {cypher.literal(run)}\n{query}\n"
        written.append(write_output(folder / f"{view}.cypher", text, title))
    return tuple(map(str, written))
