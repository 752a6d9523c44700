"""The options of ihrm and hrm, for `cluster`, `predict` and `evaluate`."""

from typing import Annotated, Literal

import typer

Chains = Annotated[
    int | None, typer.Option(metavar="N", help="Independent chains. Default: 4; to predict, 8.")
]
Sweeps = Annotated[int | None, typer.Option(metavar="N", help="Of each chain. Default: 24.")]
Alpha = Annotated[
    float | None, typer.Option(metavar="NUMBER", help="The concentration. Default: fitted.")
]
Strength = Annotated[
    float | None, typer.Option(metavar="NUMBER", help="Of the attributes' prior. Default: fitted.")
]
LinkStrength = Annotated[
    float | None, typer.Option(metavar="NUMBER", help="Of the links' prior. Default: fitted.")
]
Prior = Annotated[
    Literal["fitted", "neutral"] | None,
    typer.Option(help="Centred on the base rates (the default), or flat as in the paper."),
]
Ontology = Annotated[
    Literal["specific", "enhanced", "conditioned"] | None,
    typer.Option(help="Most specific terms; with ancestors (the default); or given their parents."),
]
Absent = Annotated[
    Literal["no", "unknown"] | None,
    typer.Option(help="What a missing link means. Default: no, but unknown for ratings."),
]
Symmetric = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="This relation has no direction. Repeatable."),
]
