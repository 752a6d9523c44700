"""`load` and `unload`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kgcluster.cli.shared import AsJson, Word, Words, option, print_result, with_graph
from kgcluster.loaders.options import Format

if TYPE_CHECKING:
    from kgcluster.api import KnowledgeGraph

app = typer.Typer()


@app.command()
@with_graph
def load(
    graph: "KnowledgeGraph",
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or folders.")],
    format: Annotated[Format | None, option(None, "If the content misleads.", "--format")] = None,
    encoding: Annotated[Word, option("NAME", "If it is not UTF-8.", "--encoding")] = None,
    skip_bad: Annotated[
        bool, option(None, "Count bad lines; load the rest.", "--skip-bad")
    ] = False,
    keep_unmatched: Annotated[
        bool, option(None, "Load even if few names match the loaded ones.", "--keep-unmatched")
    ] = False,
    hierarchy: Annotated[
        Words, option("NAME", "A relation that leads from child to parent.", "--hierarchy")
    ] = None,
    context: Annotated[Word, option("FILE", "JSON-LD: a local @context.", "--context")] = None,
    class_name: Annotated[
        Word, option("NAME", "Table: the rows' class. Default: the file's name.", "--class")
    ] = None,
    id_column: Annotated[Word, option("COLUMN", "Table: the column of ids.", "--id")] = None,
    merge_rows: Annotated[
        bool, option(None, "Table: rows that share an id are one entity.", "--merge-rows")
    ] = False,
    delimiter: Annotated[
        Word, option("CHAR", "Table: a character, tab or space.", "--delimiter")
    ] = None,
    header: Annotated[
        bool | None, option(None, "Table: is the first row a header?", "--header/--no-header")
    ] = None,
    columns: Annotated[Word, option("A,B,...", "Table: the columns' names.", "--columns")] = None,
    missing: Annotated[
        Words, option("TEXT", "Table: means unknown; replaces ?, NA, NULL, ...", "--missing")
    ] = None,
    decimal: Annotated[Word, option(".|,", "Table: the decimal mark.", "--decimal")] = None,
    dates: Annotated[Word, option("dmy|mdy", "Table: the order in dates.", "--dates")] = None,
    types: Annotated[Words, option("COLUMN=TYPE", "Table: text, number or date.", "--type")] = None,
    split: Annotated[
        Words, option("COLUMN=MARK", "Table: the mark between a cell's values.", "--split")
    ] = None,
    references: Annotated[
        Words, option("COLUMN=CLASS", "Table: the column holds ids of this class.", "--ref")
    ] = None,
    from_column: Annotated[Word, option("COLUMN", "Edges: where a link starts.", "--from")] = None,
    to_column: Annotated[Word, option("COLUMN", "Edges: where a link ends.", "--to")] = None,
    relation: Annotated[
        Word, option("NAME", "Edges: the links' name. Default: the file's.", "--relation")
    ] = None,
    undirected: Annotated[bool, option(None, "Edges: link both ways.", "--undirected")] = False,
    aspect: Annotated[
        Words, option("NAME", "GAF: only process, function or component.", "--aspect")
    ] = None,
    evidence: Annotated[Words, option("CODE", "GAF: only this evidence.", "--evidence")] = None,
    without_evidence: Annotated[
        Words, option("CODE", "GAF: not this evidence, such as IEA.", "--without-evidence")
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
