"""`load` and `unload`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kgcluster.cli.shared import AsJson, print_result, with_graph
from kgcluster.loaders.options import Format

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()


def _option(name: str, metavar: str | None, help_text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text)


Word = str | None
Words = list[str] | None


@app.command()
@with_graph
def load(
    graph: "KnowledgeGraph",
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or folders.")],
    format: Annotated[Format | None, _option("--format", None, "If the content misleads.")] = None,
    encoding: Annotated[Word, _option("--encoding", "NAME", "If it is not UTF-8.")] = None,
    skip_bad: Annotated[
        bool, _option("--skip-bad", None, "Count bad lines; load the rest.")
    ] = False,
    keep_unmatched: Annotated[
        bool, _option("--keep-unmatched", None, "Load even if few names match the loaded ones.")
    ] = False,
    hierarchy: Annotated[
        Words, _option("--hierarchy", "NAME", "A relation that leads from child to parent.")
    ] = None,
    context: Annotated[Word, _option("--context", "FILE", "JSON-LD: a local @context.")] = None,
    class_name: Annotated[
        Word, _option("--class", "NAME", "Table: the rows' class. Default: the file's name.")
    ] = None,
    id_column: Annotated[Word, _option("--id", "COLUMN", "Table: the column of ids.")] = None,
    merge_rows: Annotated[
        bool, _option("--merge-rows", None, "Table: rows that share an id are one entity.")
    ] = False,
    delimiter: Annotated[
        Word, _option("--delimiter", "CHAR", "Table: a character, tab or space.")
    ] = None,
    header: Annotated[
        bool | None, _option("--header/--no-header", None, "Table: is the first row a header?")
    ] = None,
    columns: Annotated[Word, _option("--columns", "A,B,...", "Table: the columns' names.")] = None,
    missing: Annotated[
        Words, _option("--missing", "TEXT", "Table: means unknown; replaces ?, NA, NULL, ...")
    ] = None,
    decimal: Annotated[Word, _option("--decimal", ".|,", "Table: the decimal mark.")] = None,
    dates: Annotated[Word, _option("--dates", "dmy|mdy", "Table: the order in dates.")] = None,
    types: Annotated[
        Words, _option("--type", "COLUMN=TYPE", "Table: text, number or date.")
    ] = None,
    split: Annotated[
        Words, _option("--split", "COLUMN=MARK", "Table: the mark between a cell's values.")
    ] = None,
    references: Annotated[
        Words, _option("--ref", "COLUMN=CLASS", "Table: the column holds ids of this class.")
    ] = None,
    from_column: Annotated[Word, _option("--from", "COLUMN", "Edges: where a link starts.")] = None,
    to_column: Annotated[Word, _option("--to", "COLUMN", "Edges: where a link ends.")] = None,
    relation: Annotated[
        Word, _option("--relation", "NAME", "Edges: the links' name. Default: the file's.")
    ] = None,
    undirected: Annotated[bool, _option("--undirected", None, "Edges: link both ways.")] = False,
    aspect: Annotated[
        Words, _option("--aspect", "NAME", "GAF: only process, function or component.")
    ] = None,
    evidence: Annotated[Words, _option("--evidence", "CODE", "GAF: only this evidence.")] = None,
    without_evidence: Annotated[
        Words, _option("--without-evidence", "CODE", "GAF: not this evidence, such as IEA.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Load facts, rules, ontologies and tables.

    Reads RDF and OWL, Datalog and Prolog facts, OBO, GAF, and CSV or TSV tables and edge lists,
    gzipped or not, in any order. Loading an edited file replaces what it said before.

    Example: kgcluster load zoo.ttl habits.dl
    """
    from kgcluster.report.loading import render_load

    result = graph.load(
        *files,
        format=format,
        encoding=encoding,
        skip_bad=skip_bad,
        keep_unmatched=keep_unmatched,
        hierarchies=hierarchy or (),
        context=context,
        class_name=class_name,
        id_column=id_column,
        merge_rows=merge_rows,
        delimiter=delimiter,
        header=header,
        columns=columns.split(",") if columns else (),
        missing=missing,
        decimal=decimal,
        dates=dates,
        types=_by_column(types, "--type"),
        split=_by_column(split, "--split"),
        references=_by_column(references, "--ref"),
        from_column=from_column,
        to_column=to_column,
        relation=relation,
        undirected=undirected,
        aspects=aspect or (),
        evidence=evidence or (),
        without_evidence=without_evidence or (),
    )
    print_result(result, render_load, as_json)


@app.command()
@with_graph
def unload(
    graph: "KnowledgeGraph",
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="A source's name, path or folder.")
    ],
    as_json: AsJson = False,
) -> None:
    """Remove what only this source said.

    Example: kgcluster unload habits.dl
    """
    from kgcluster.report.loading import render_unload

    print_result(graph.unload(*sources), render_unload, as_json)


def _by_column(pairs: Words, option: str) -> dict[str, str]:
    split = [pair.partition("=") for pair in pairs or ()]
    if not all(column and value for column, _, value in split):
        raise typer.BadParameter("write it as COLUMN=VALUE", param_hint=option)
    return {column: value for column, _, value in split}
