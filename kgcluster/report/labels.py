"""Features and learnt labels in the terminal."""

from rich.console import Group, RenderableType

from kgcluster.report.text import counted, safe, styled, table
from kgcluster.results.labels import Committee, Label


def render_committee(committee: Committee, most: int | None) -> RenderableType:
    features = committee.features
    heading = f"{committee.entities:,} {committee.class_name}, {counted(len(features), 'feature')}"
    if committee.nothing_known:
        heading += f"; nothing known of {committee.nothing_known:,}"
    parts: list[RenderableType] = [styled(heading, "bold")]
    if features:
        shares = [(f.name, f.features, f"{f.share:4.0%}") for f in committee.families]
        listed = [(feature.count, feature.family, feature.name) for feature in features[:most]]
        parts += ["", table(["family", "features", "weight"], shares)]
        parts += ["", table(["entities", "family", "feature"], listed)]
        if rest := len(features) - len(listed):
            parts.append(styled(f"and {rest:,} more; --all lists them", "dim"))
    if committee.left_out:
        causes = "; ".join(
            f"{name} ({cause})" for name, cause in sorted(committee.left_out.items())
        )
        parts += ["", styled(f"Values left out: {causes}", "dim")]
    return Group(*parts)


def render_label(label: Label) -> str:
    """Plain text, which the terminal wraps itself, so that each form can be copied whole."""
    scores = f"precision {label.precision:.2f}  recall {label.recall:.2f}  F1 {label.f1:.2f}"
    forms = {"Datalog": [label.datalog], "OWL": [label.owl], "Cypher": label.cypher.split("\n")}
    lines = [label.text, f"{scores}  (by chance {label.chance:.2f})", *label.notes]
    for language, form in forms.items():
        lines += ["", f"{language}:", *(f"  {line}" for line in form)]
    return "\n".join(map(safe, lines))
