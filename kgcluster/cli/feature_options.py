"""The options that choose entities, features and the label learner, for every command."""

from pathlib import Path
from typing import Annotated

import typer

Where = Annotated[
    str | None, typer.Option(metavar="GOAL", help="Keep to the entities X of this Datalog goal.")
]
Entities = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Keep to the entities listed in this file.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Use only this predicate or family of features. Repeatable."),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="Drop this family, or all that depends on this predicate. Repeatable."
    ),
]
Depth = Annotated[int, typer.Option(min=1, help="How many facts in a row a feature may follow.")]
Paths = Annotated[
    list[str] | None,
    typer.Option(
        "--path",
        metavar="R/S",
        help="Add the features of what these relations lead to. Repeatable.",
    ),
]
Under = Annotated[
    list[str] | None,
    typer.Option(metavar="TERM", help="Use only the ontology terms below this one. Repeatable."),
]
Slim = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Use only the terms of this ontology subset, class or goal."),
]
Learner = Annotated[
    str,
    typer.Option(
        metavar="search|lgg", help="Search for short clauses, or take the least general one."
    ),
]
Hierarchies = Annotated[
    list[str] | None,
    typer.Option(
        "--hierarchy", metavar="NAME", help="Read this relation as child to parent. Repeatable."
    ),
]
AssertedOnly = Annotated[
    bool, typer.Option("--asserted-only", help="Use hierarchies, but derive nothing by rules.")
]
