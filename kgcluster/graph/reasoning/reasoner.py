"""Brings derived facts up to date: only those that a request needs, and only if they are stale."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext

from kgcluster.errors import InputError, LimitError
from kgcluster.graph.compiler import Compiler
from kgcluster.graph.contents import Contents
from kgcluster.graph.definitions import Definitions
from kgcluster.graph.reasoning.fixpoint import Fixpoint, Limits
from kgcluster.graph.reasoning.rule_table import RuleTable
from kgcluster.graph.reasoning.stamps import Stamps
from kgcluster.logic.terms import Predicate, Rule


class Reasoner:
    def __init__(
        self, contents: Contents, definitions: Definitions, compiler: Compiler, limits: Limits
    ) -> None:
        self._connection = contents.connection
        self._definitions, self._compiler, self._limits = definitions, compiler, limits
        self.stamps = Stamps(contents, definitions, compiler)
        self.table = RuleTable(contents, definitions.bindings)
        self._fresh: set[Predicate] = set()

    def ensure(self, predicates: Iterable[Predicate]) -> int:
        """Make the facts of these predicates complete, and return how many had to be derived."""
        definitions, derived = self._definitions, self._definitions.derived
        needed = definitions.program.needed_for(predicates) & definitions.stored - self._fresh
        writable = not self._connection.read_only
        if not needed and not (writable and derived.predicates() - definitions.derivable):
            return 0
        may_wait = writable and not self._connection.holds_lock
        with self._connection.exclusive() if may_wait else nullcontext():
            if may_wait:
                derived.refresh(Contents.of(self._connection))
            if writable and (ruleless := derived.predicates() - definitions.derivable):
                derived.forget(ruleless)
            inputs = self.stamps.of_inputs(needed)
            now = self.stamps.with_outputs(inputs)
            strata = self._strata({p for p in needed if derived.stamp(p) != now[p]})
            added = self._derive(strata, inputs) if strata else 0
        self._fresh |= needed
        return added

    def _strata(self, stale: set[Predicate]) -> list[list[Rule]]:
        """The rules to run. Predicates that depend on one another are derived again together."""
        program, stored = self._definitions.program, self._definitions.stored
        strata: dict[int, list[Rule]] = defaultdict(list)
        for predicates, stratum in program.components:
            if not stale.isdisjoint(predicates):
                strata[stratum] += [
                    r for p in predicates if p in stored for r in program.derivations[p]
                ]
        return [strata[stratum] for stratum in sorted(strata)]

    def _derive(self, strata: list[list[Rule]], inputs: dict[Predicate, str]) -> int:
        derived = self._definitions.derived
        stale = {rule.head.predicate for rules in strata for rule in rules}
        derived.clear(stale)
        fixpoint = Fixpoint(self._definitions, self._compiler, self.table, self._limits)
        try:
            fixpoint.run(strata)
        except (LimitError, InputError):
            derived.clear(stale)
            raise
        # If someone changed an input meanwhile, no stamp is kept, so the next command starts anew.
        after = self.stamps.of_inputs(stale) if not self._connection.read_only else {}
        derived.mark(self.stamps.with_outputs({p: s for p, s in after.items() if s == inputs[p]}))
        return fixpoint.facts
