"""What `reason` reports: how much follows, which constraints fail, which axioms are unused."""

from collections import defaultdict
from collections.abc import Iterator

from kgcluster.graph.bindings import NODE
from kgcluster.graph.compiler.queries import Row
from kgcluster.graph.knowledge import Knowledge
from kgcluster.graph.reasoning import rule_table
from kgcluster.logic.axioms import Constraint
from kgcluster.logic.safety import outer_variables
from kgcluster.logic.terms import Atom, Origin, Var, X
from kgcluster.results.reasoning import DerivedCount, Reasoning, UnsupportedAxiom, Violation

_MOST_PAIRS = 1_000_000
_MOST_CASES = 1_000


def audit(knowledge: Knowledge) -> Reasoning:
    definitions = knowledge.definitions
    knowledge.ensure({*definitions.program.derivations, *definitions.program.inclusions})
    for rule in definitions.user_rules:
        knowledge.warn_of_constants(rule.body, f"{rule.origin}: ")
    newly_derived, knowledge.newly_derived = knowledge.newly_derived, 0
    return Reasoning(
        rules=len(knowledge.rules),
        newly_derived=newly_derived,
        derived=sorted(_counts(knowledge), key=lambda count: (-count.facts, count.predicate)),
        violations=_violations(knowledge),
        unsupported=[
            UnsupportedAxiom(construct, origin.axiom, origin.source)
            for construct, origin in sorted(set(definitions.catalog.axioms.unsupported))
        ],
    )


def _counts(knowledge: Knowledge) -> Iterator[DerivedCount]:
    definitions = knowledge.definitions
    for predicate, facts in definitions.derived.counts(definitions.stored).items():
        yield DerivedCount(f"{knowledge.short_name(predicate)}/{predicate.arity}", facts)
    ends = [X, Var("Y")]
    for predicate, walk in definitions.walked.items():
        compiler = knowledge.compiler.with_bindings({predicate: [walk]})
        pairs = compiler.count((Atom(predicate.name, tuple(ends)),), ends, _MOST_PAIRS + 1)
        name = f"{knowledge.short_name(predicate)}/2"
        yield DerivedCount(name, min(pairs, _MOST_PAIRS), walked=True, capped=pairs > _MOST_PAIRS)


def _violations(knowledge: Knowledge) -> list[Violation]:
    cases: dict[Origin, list[tuple[str, list[Row]]]] = defaultdict(list)
    for constraint, found in _cases(knowledge):
        cases[constraint.origin].append(found)
    return [
        Violation(
            origin.axiom, origin.source, sorted(_distinct(knowledge.printable(found)), key=repr)
        )
        for origin, found in sorted(cases.items())
    ]


def _distinct(rows: list[Row]) -> list[list[object]]:
    return [
        list(dict.fromkeys(row))
        for row in {frozenset(row): row for row in sorted(rows, key=repr)}.values()
    ]


def _cases(knowledge: Knowledge) -> Iterator[tuple[Constraint, tuple[str, list[Row]]]]:
    constraints, table = knowledge.definitions.catalog.axioms.constraints, knowledge.reasoner.table
    alone = [c for c in constraints if outer_variables(c.body) == [X]]
    rows = {c: row for c in alone if (row := table.row(c.body, X, None)) and all(row["tests"])}
    if len(rows) < rule_table.MIN_ROWS:
        rows = {}
    for constraint, nodes in zip(
        rows, table.run(list(rows.values()), None) if rows else (), strict=True
    ):
        if nodes:
            yield constraint, (NODE, [(node,) for node in nodes[:_MOST_CASES]])
    for constraint in (constraint for constraint in constraints if constraint not in rows):
        for found in knowledge.compiler.rows(
            constraint.body, outer_variables(constraint.body), _MOST_CASES
        ):
            yield constraint, found
