"""Answers, proofs, the schema and the reasoner's report, for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from kgcluster.report.text import counted, safe, styled, table
from kgcluster.results.reasoning import Counted, Proof, Reasoning, Rows, Schema

_MOST_LISTED = 40
_MOST_CASES = 5
_DEEPEST_INDENT = 30


def render_rows(rows: Rows) -> RenderableType:
    if not rows.columns:
        return "Done."
    cells = ([row[column] for column in rows.columns] for row in rows)
    return (
        Group(table(rows.columns, cells), styled(counted(len(rows), "row"), "dim"))
        if rows
        else "No rows."
    )


def render_answers(answers: Rows) -> RenderableType:
    if not answers.columns:
        return "true" if answers else "false"
    return render_rows(answers) if answers else "No answers."


def render_proof(proof: Proof | None) -> RenderableType:
    if proof is None:
        return "The goal has no answer, so there is nothing to prove."
    lines, rails = [], [""]
    for depth, step, is_last, repeated in proof.walk():
        del rails[depth:]
        indent = "".join(rails[-_DEEPEST_INDENT:]) + ("└─ " if is_last else "├─ ") if depth else ""
        rails.append(("   " if is_last else "│  ") if depth else "")
        if repeated and step.premises:
            note = "shown above"
        elif step.rule:
            note = f"{step.origin}: {step.rule}"
        else:
            note = "up the hierarchy" if step.because == "rule" else step.because
        lines.append(Text.assemble((indent, "dim"), safe(step.fact), "   ", styled(note, "dim")))
    return Group(*lines)


def render_reasoning(result: Reasoning, everything: bool = False) -> RenderableType:
    return Group(*_reasoning(result, None if everything else _MOST_LISTED))


def _reasoning(result: Reasoning, most: int | None) -> Iterator[RenderableType]:
    stored = sum(count.facts for count in result.derived if not count.walked)
    news = f"{result.newly_derived:,} derived now" if result.newly_derived else "nothing new"
    yield f"{counted(result.rules, 'rule')}, {counted(stored, 'derived fact')} stored ({news})."
    rows = [
        (
            c.predicate,
            c.facts,
            ("or more, " if c.capped else "") + "walked, not stored" if c.walked else None,
        )
        for c in result.derived
    ]
    yield from _section("Derived", ["predicate", "facts", ""], rows, most)
    yield ""
    if not result.violations:
        yield "No constraint is violated."
    for violation in result.violations:
        cases = violation.entities[: _MOST_CASES if most else None]
        title = f"Violated: {violation.axiom} ({violation.source})"
        yield styled(f"{title}, {counted(len(violation.entities), 'case')}", "red")
        yield from ("  " + safe(", ".join(map(str, case))) for case in cases)
        if len(cases) < len(violation.entities):
            yield styled("  ... --all lists the rest", "dim")
    if result.unsupported:
        kinds = Counter(axiom.construct for axiom in result.unsupported).most_common()
        outside = counted(len({each.axiom for each in result.unsupported}), "axiom")
        title = f"Not used, or only in part: {outside} outside OWL 2 RL"
        yield from _section(title, ["because of", "axioms"], kinds, None)
        listed = [(axiom.axiom, axiom.source) for axiom in result.unsupported]
        yield from _section("They are", ["axiom", "in"], listed, most and 10)


def render_schema(schema: Schema, everything: bool = False) -> RenderableType:
    most = None if everything else _MOST_LISTED

    def counts(title: str, noun: str, items: list[Counted]) -> Iterator[RenderableType]:
        headers = ["name", noun, "is a kind of" if any(item.parents for item in items) else ""]
        yield from _section(
            title, headers, [(i.name, i.count, ", ".join(i.parents)) for i in items], most
        )

    parts = [
        *counts("Classes", "instances", schema.classes),
        *counts("Relations", "facts", schema.relations),
        *counts("Attributes", "values", schema.attributes),
        *counts("Hierarchies", "links", schema.hierarchies),
        *_section(
            "Rules", ["rule", "in"], [(rule.text, rule.origin) for rule in schema.rules], most
        ),
        *(["", f"{counted(schema.axioms, 'axiom')} in use as rules."] if schema.axioms else []),
        *_section("Sources", ["name"], [(name,) for name in schema.sources], most),
        *_section(
            "There are no classes. Cluster a goal instead",
            ["goal"],
            [(g,) for g in schema.goals],
            most,
        ),
    ]
    return Group(*parts[1:]) if parts else "The graph is empty. Try: kgcluster load FILE"


def _section(
    title: str, headers: list[str], rows: Sequence[Sequence[object]], most: int | None
) -> Iterator[RenderableType]:
    if rows:
        yield ""
        yield styled(title, "bold cyan")
        yield table(headers, rows[:most])
        if most and len(rows) > most:
            yield styled(f"... and {len(rows) - most:,} more; --all lists them", "dim")
