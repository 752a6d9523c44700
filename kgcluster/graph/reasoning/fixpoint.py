"""Semi-naive evaluation: after its first run, a rule joins only with facts that are new to it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kgcluster import progress
from kgcluster.errors import InputError, LimitError, RuleError, ServerError
from kgcluster.graph.batches import chunks
from kgcluster.graph.bindings import NODE, VALUE, Given, Walk
from kgcluster.graph.compiler.queries import Compiler, Row
from kgcluster.graph.definitions import Definitions
from kgcluster.graph.reasoning import rule_table
from kgcluster.graph.reasoning.rule_table import RuleTable, TableRow
from kgcluster.graph.values import distinct_key
from kgcluster.logic.printer import rule_text
from kgcluster.logic.terms import (
    Arithmetic,
    Atom,
    Body,
    Compare,
    Entity,
    Not,
    Or,
    Predicate,
    Rule,
    Var,
    atoms_in,
    variables_in,
)
from kgcluster.logic.vocabulary import SAME_AS

_NEW, _HELD = "$new", "$held"
_DELTA_CHUNK = 100_000


def _setting(name: str, default: int) -> int:
    text = os.environ.get(name) or str(default)
    if not text.isdecimal():
        raise InputError(f"{name} must be a whole number, not {text}.")
    return int(text)


@dataclass(frozen=True)
class Limits:
    """Only recursion through arithmetic can go on for ever, so only its rounds are counted."""

    max_facts: int = field(default_factory=lambda: _setting("KGCLUSTER_MAX_FACTS", 5_000_000))
    max_rounds: int = field(default_factory=lambda: _setting("KGCLUSTER_MAX_ROUNDS", 1_000))


class _Batch(NamedTuple):
    predicate: Predicate
    signature: str
    rows: list[Row]


class Fixpoint:
    """One derivation. `_log` holds each new fact once, and each rule knows how far it has read."""

    def __init__(
        self, definitions: Definitions, compiler: Compiler, table: RuleTable, limits: Limits
    ) -> None:
        self._definitions, self._compiler, self._table = definitions, compiler, table
        self._limits = limits
        self._log: list[_Batch] = []
        self._known: dict[tuple[Predicate, str], set[Row]] = defaultdict(set)
        self._read_up_to: dict[Rule, int] = {}
        self._rounds: Counter[Rule] = Counter()
        self._uses_table = False
        self.facts = 0

    def run(self, strata: Sequence[Sequence[Rule]]) -> None:
        with progress.task("Reasoning") as advance:
            for rules in strata:
                readers = self._readers(rules)
                pending = list(rules)
                while pending:
                    start = len(self._log)
                    for rule in self._run_table(pending):
                        self._run_compiled(rule)
                        advance(1)
                    changed = {batch.predicate for batch in self._log[start:]}
                    pending = [
                        rules[at] for at in sorted({at for p in changed for at in readers[p]})
                    ]

    def _readers(self, rules: Sequence[Rule]) -> dict[Predicate, set[int]]:
        readers: dict[Predicate, set[int]] = defaultdict(set)
        for at, rule in enumerate(rules):
            for atom, _ in atoms_in(rule.body):
                for included, _ in self._definitions.below(atom.predicate):
                    readers[included].add(at)
        return readers

    def _run_table(self, rules: list[Rule]) -> list[Rule]:
        """Runs the axioms that fit the table, if they are enough, and returns the other rules."""
        rows: dict[Rule, TableRow] = {}
        for rule in rules:
            subjects = variables_in(rule.head)
            is_about_one_node = rule.origin.axiom and len(subjects) == 1
            if is_about_one_node and (row := self._table.row(rule.body, subjects[0], rule.head)):
                rows[rule] = row
        live = {rule: row for rule, row in rows.items() if all(row["tests"])}
        if len(live) < (1 if self._uses_table else rule_table.MIN_ROWS):
            return rules
        self._uses_table = True
        changed = self._changed_for(list(live))
        self._read_up_to.update(dict.fromkeys(live, len(self._log)))
        found = zip(live, self._table.run(list(live.values()), changed), strict=True)
        below = self._definitions.below
        # The most specific classes go first, since they make the classes above them redundant.
        for rule, nodes in sorted(found, key=lambda each: len(below(each[0].head.predicate))):
            self._keep(rule, NODE, [(node,) for node in nodes])
        return [rule for rule in rules if rule not in live]

    def _changed_for(self, rules: list[Rule]) -> set[int] | None:
        if not all(rule in self._read_up_to for rule in rules):
            return None
        read = self._readers(rules)
        return {
            row[at]
            for batch in self._log[min(self._read_up_to[rule] for rule in rules) :]
            if batch.predicate in read
            for at, kind in enumerate(batch.signature)
            if kind == NODE
            for row in batch.rows
        }

    def _run_compiled(self, rule: Rule) -> None:
        start = self._read_up_to.get(rule)
        self._read_up_to[rule] = len(self._log)
        if start is None:
            self._query(rule, rule.body, self._compiler)
            return
        unread = self._log[start:]
        for atom, body in _with_one_atom_new(rule.body):
            for signature, rows in self._facts_of(atom.predicate, unread).items():
                new = {Predicate(_NEW, len(signature)): [Given("new", signature)]}
                for some in chunks(rows, _DELTA_CHUNK):
                    self._query(rule, body, self._compiler.with_bindings(new), new=some)

    def _facts_of(self, predicate: Predicate, batches: list[_Batch]) -> dict[str, list[Row]]:
        found: dict[str, list[Row]] = defaultdict(list)
        for included, flipped in self._definitions.below(predicate):
            for _, signature, rows in (batch for batch in batches if batch.predicate == included):
                step = -1 if flipped else 1
                found[signature[::step]] += [row[::step] for row in rows] if flipped else rows
        return found

    def _query(self, rule: Rule, body: Body, compiler: Compiler, new: Sequence[Row] = ()) -> None:
        head, definitions = rule.head, self._definitions
        own = definitions.derived.bindings(head.predicate)
        others = [b for b in definitions.bindings(head.predicate) if b not in own]
        held = Atom(_HELD, head.args)
        compiler = compiler.with_bindings(
            {held.predicate: [b for b in others if not isinstance(b, Walk)]}
        )
        variables, limit = variables_in(head), self._limits.max_facts + 1
        try:
            found = list(compiler.rows((*body, Not((held,))), variables, limit, new=new))
        except ServerError as error:
            if "overflow" not in str(error):
                raise
            raise LimitError(
                f"{rule.origin}: a number grew past 64 bits in\n  {rule_text(rule)}\n"
                "Add a condition that bounds it. Nothing was kept."
            ) from None
        for signature, rows in found:
            self._keep(rule, signature, rows)

    def _keep(self, rule: Rule, signature: str, solutions: list[Row]) -> None:
        """Stores the instances of the rule's head that are new."""
        predicate = rule.head.predicate
        signature, rows = _instances(rule, signature, solutions)
        if rule.origin.axiom and VALUE in signature[: 2 if predicate == SAME_AS else 1]:
            return  # OWL says nothing about the classes or the identity of values
        by_key = {distinct_key(row): row for row in rows} if VALUE in signature else None
        keys = set(by_key or rows)
        for included, flipped in self._definitions.below(predicate):
            if not flipped:
                keys -= self._known.get((included, signature), set())
        if not keys:
            return
        self._known[predicate, signature] |= keys
        new = [row for key, row in by_key.items() if key in keys] if by_key else sorted(keys)
        self.facts += len(new)
        self._rounds[rule] += _computes(rule.body)
        self._check_limits(rule)
        self._log.append(_Batch(predicate, signature, new))
        self._definitions.derived.add(predicate, signature, new, step=len(self._log))

    def _check_limits(self, rule: Rule) -> None:
        for used, limit, what, option in (
            (self.facts, self._limits.max_facts, "derived facts", "facts"),
            (self._rounds[rule], self._limits.max_rounds, "rounds of arithmetic", "rounds"),
        ):
            if used > limit:
                raise LimitError(
                    f"{rule.origin}: reasoning passed the limit of {limit:,} {what} in\n"
                    f"  {rule.origin.axiom or rule_text(rule)}\nAdd a condition that bounds it, or "
                    f"raise --max-{option} (KGCLUSTER_MAX_{option.upper()}). Nothing was kept."
                )


def _with_one_atom_new(body: Body) -> Iterator[tuple[Atom, Body]]:
    """For each atom that may recur, the body with that atom read from the new facts alone."""
    for at, literal in enumerate(body):
        others = (*body[:at], *body[at + 1 :])
        if isinstance(literal, Atom):
            yield literal, (Atom(_NEW, literal.args), *others)
        elif isinstance(literal, Or):
            for branch in literal.branches:
                yield from ((atom, (*new, *others)) for atom, new in _with_one_atom_new(branch))


def _instances(rule: Rule, signature: str, solutions: list[Row]) -> tuple[str, list[Row]]:
    """The head's signature and rows, from the solutions for its variables."""
    args, variables = rule.head.args, variables_in(rule.head)
    if list(args) == variables:
        return signature, solutions
    columns, kinds = [], ""
    for arg in args:
        if isinstance(arg, Var):
            at = variables.index(arg)
            columns.append([solution[at] for solution in solutions])
            kinds += signature[at]
        elif isinstance(arg, Entity) and arg.node is None:
            raise RuleError(f"{rule.origin}: the entity {arg.id} is gone. Load that file again.")
        else:
            columns.append([arg.node if isinstance(arg, Entity) else arg] * len(solutions))
            kinds += NODE if isinstance(arg, Entity) else VALUE
    return kinds, list(zip(*columns, strict=True))


def _computes(body: Body) -> bool:
    return any(
        any(map(_computes, literal.branches))
        if isinstance(literal, Or)
        else isinstance(literal, Compare)
        and literal.operator == "="
        and Arithmetic in (type(literal.left), type(literal.right))
        for literal in body
    )
