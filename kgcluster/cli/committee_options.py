"""The options that choose a committee of features, for `features` and `cluster`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Committee = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Use the unary predicates of this Datalog file as features."),
]
Optimise = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Search for a committee of at most N features."),
]
Optimiser = Annotated[Literal["anneal", "genetic"], typer.Option(help="How --optimise searches.")]
SaveCommittee = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Save the features as a file for --committee.")
]
