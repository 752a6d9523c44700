"""Writes the Cypher for a body, step by step."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from kgcluster.errors import RuleError
from kgcluster.graph.bindings import VALUE, Binding, Given, Listed, Pinned, first_steps
from kgcluster.graph.compiler.branches import (
    Branch,
    Kinds,
    Lookup,
    Splitter,
    Step,
    kind_of,
    variables_of,
)
from kgcluster.graph.compiler.clauses import TRUE, Clauses, Condition, any_of, braced
from kgcluster.graph.compiler.grouping import HashJoin, sharing
from kgcluster.graph.compiler.ordering import cheapest_lookup, independent_groups, is_costly
from kgcluster.graph.compiler.patterns import Patterns, Slot, alternatives
from kgcluster.graph.compiler.scope import Scope
from kgcluster.graph.compiler.value_ties import Nested, Tie, group_tie, leads_to_tie, nested_tie
from kgcluster.logic.safety import assignment
from kgcluster.logic.terms import (
    Aggregate,
    Arithmetic,
    Body,
    Compare,
    Not,
    Or,
    Term,
    Var,
    variables_in,
)


class Joins:
    """What all parts of one query share."""

    def __init__(self, scope: Scope, splitter: Splitter, patterns: Patterns) -> None:
        self.scope = scope
        self.splitter = splitter
        self.patterns = patterns

    def rows(
        self, branches: Iterable[Branch], bound: Collection[Var], columns: dict[str, Term]
    ) -> str:
        """The distinct values of the columns, over all branches."""
        parts = []
        for branch in branches:
            wanted = variables_in(*columns.values())
            clauses = _Join(self, branch, bound, wanted, is_test=False).write()
            values = {
                alias: self.scope.value(term, branch.kinds) for alias, term in columns.items()
            }
            returned = ", ".join(
                v if v == alias else f"{v} AS {alias}" for alias, v in values.items()
            )
            parts.append(f"{clauses}\nRETURN DISTINCT {returned}".lstrip())
        return "\nUNION\n".join(parts)

    def holds(self, body: Body, kinds: Kinds) -> Condition:
        """Whether the body has a solution, given values for the variables in `kinds`."""
        branches = self.splitter.branches(body, kinds, kinds, ())
        return any_of(_Join(self, branch, kinds, ()).write().exists() for branch in branches)

    def aggregate(self, step: Aggregate, kinds: Kinds) -> str:
        """An expression for its result, given values for the variables in `kinds`."""
        scope = self.scope
        branches = self.splitter.branches(step.body, kinds, kinds, variables_in(*step.terms))
        if step.function != "count" and branches:
            branches = [b for b in branches if kind_of(step.terms[0], b.kinds) == VALUE]
            if not branches:
                raise RuleError(f"{step.function} needs values, but its first term is an entity.")
        if not branches:
            return "0" if step.function in ("count", "sum") else "null"
        columns = [scope.fresh_variable() for _ in step.terms]
        aliases = dict(zip(map(scope.name, columns), step.terms, strict=True))
        rows = self.rows(branches, kinds, aliases)
        if step.function == "count":
            return braced("COUNT", rows)
        first = scope.name(columns[0])
        if step.function == "sum":
            first = scope.number(columns[0], {columns[0]: VALUE})
        imports = [scope.name(v) for v in variables_in(*step.terms, *step.body) if v in kinds]
        if (outermost := self.patterns.outermost[-1]) is not None:
            imports += outermost.computed_first
        call = f"CALL ({', '.join(imports)})"
        total = f"{braced(call, rows)}\nRETURN {step.function}({first})"
        return f"head({braced('COLLECT', total)})"


class _Join:
    """One branch, written step by step: tests as early as can be, lookups from what is known."""

    def __init__(
        self,
        joins: Joins,
        branch: Branch,
        bound: Iterable[Var],
        wanted: Iterable[Var],
        is_test: bool = True,
    ) -> None:
        self.joins = joins
        self.name, self.splitter = joins.scope.name, joins.splitter
        self.steps = list(branch.steps)
        self.kinds = dict(branch.kinds)
        self.bound = dict.fromkeys(bound)
        self.wanted = set(wanted)
        self.is_test = is_test
        self.standalone = not self.bound  # it runs once, so its rows can be grouped
        self.may_repeat = False  # whether rows that agree on a variable may be many
        self.constants: set[Var] = set()
        self.out = Clauses()

    def write(self) -> Clauses:
        if self.standalone:
            self.joins.patterns.outermost.append(self.out)
        while self.steps:
            if not (self._test() or self._compute()):
                self._look_up(cheapest_lookup(self.steps, self._known_kinds(), self.constants))
        if self.standalone:
            self.joins.patterns.outermost.pop()
        return self.out

    def _variables(self, step: Step) -> list[Var]:
        return variables_of(self.kinds, step)

    def _unknown(self, step: Step) -> set[Var]:
        return set(self._variables(step)) - self.bound.keys()

    def _needed_later(self) -> set[Var]:
        return self.wanted.union(variables_of(self.kinds, *self.steps))

    def _known_kinds(self) -> dict[Var, str]:
        return {variable: self.kinds[variable] for variable in self.bound}

    def _test(self) -> bool:
        """Writes the first group of steps that only filters: none of its unknowns is wanted."""
        groups = independent_groups(self.steps, self.bound, self.kinds)
        for group in groups:
            if any(self._unknown(step) & self.wanted for step in group):
                continue
            if any(isinstance(s, Lookup) and isinstance(s.bindings[0], Given) for s in group):
                continue
            if self.standalone and self._filter_by_value(group):
                return True
            if isinstance(step := group[0], Not) and len(group) == 1:
                with self._once_for_rows_alike(step):
                    self._require(self.joins.holds(step.body, self._known_kinds()).negated())
            elif len(group) == 1 and (condition := self._condition(step)):
                self._require(condition)
            elif self.standalone and self._needs_grouping(group):
                continue
            elif len(groups) > 1 or self.wanted or (self.standalone and not self.is_test):
                inner = _Join(self.joins, Branch(group, self.kinds), self.bound, ())
                inner.constants = set(self.constants)
                self._require(inner.write().exists())
            else:
                continue  # this is all that is left of a test, so it need not nest in another
            self._remove(group)
            return True
        return False

    def _needs_grouping(self, group: list[Step]) -> bool:
        """Whether the steps are better written among the outermost rows than as a test of each."""
        reads = self.bound.keys() & variables_of(self.kinds, *group)
        costly = [self._variables(step) for step in group if is_costly(step)]
        if reads and any(self.may_repeat or not reads.issubset(its) for its in costly):
            return True
        return leads_to_tie(group, self.bound, self.kinds, self.splitter)

    def _require(self, condition: Condition) -> None:
        if not self.bound and condition != TRUE:  # as a plain WHERE, it would run for each row
            self.out.add(f"WITH *, {condition.text} AS {(holds := self.joins.scope.fresh())}")
            condition = Condition(holds, condition.nullable)
        self.out.where(condition)

    def _condition(self, step: Step) -> Condition | None:
        match step:
            case Lookup() if (
                not self._unknown(step) and len(groups := alternatives(step.bindings)) > 1
            ):
                return any_of(self._matched(group, step).exists() for group in groups)
            case Compare() if not self._unknown(step):
                return self.joins.scope.comparison(step, self.kinds)
            case Or(branches):
                return any_of(self.joins.holds(body, self._known_kinds()) for body in branches)
        return None

    def _compute(self) -> bool:
        """Writes the first equation or aggregate that has all that it needs."""
        for step in self.steps:
            if isinstance(step, Compare) and (found := assignment(step, self.bound)):
                self._remove([step])
                target, expression = found
                value = self.joins.scope.value(expression, self.kinds)
                self._assign(target, value, nullable=isinstance(expression, Arithmetic))
                if isinstance(expression, Var) and expression in self.constants:
                    self.constants.add(target)
                return True
            if isinstance(step, Aggregate) and self._unknown(step) <= {step.result}:
                if step.result in self.bound:
                    self._compare_afterwards(step)
                elif not (self.standalone and self._nest_by_value(step)):
                    self._remove([step])
                    with self._once_for_rows_alike(step):
                        value = self.joins.aggregate(step, self._known_kinds())
                        self._assign(step.result, value, nullable=step.function in ("min", "max"))
                return True
        return False

    def _compare_afterwards(self, step: Aggregate) -> None:
        """So that rows which expect different results can still share the aggregate."""
        result = self.joins.scope.fresh_variable()
        self.kinds[result] = VALUE
        self._remove([step])
        self.steps += [replace(step, result=result), Compare("=", step.result, result)]

    def _assign(self, target: Var, value: str, nullable: bool) -> None:
        self.out.add(f"WITH *, {value} AS {self.name(target)}")
        self.bound[target] = None
        if nullable:
            self.out.where(Condition(f"{self.name(target)} IS NOT NULL"))

    def _look_up(self, lookup: Lookup) -> None:
        self._remove([lookup])
        later = self._needed_later()
        new = [v for v in self._variables(lookup) if v not in self.bound and v in later]
        if any(not slot.known and not slot.needed for slot in self._slots(lookup, new)):
            lookup = Lookup(lookup.args, tuple(first_steps(lookup.bindings)))
        groups = alternatives(lookup.bindings)
        if self.standalone and (tied := group_tie([lookup], self.bound, self.kinds)):
            self.out = self._hash_join(tied[0]._replace(passed=new)).pairs()
        elif len(groups) == 1:
            self.joins.patterns.match(self.out, groups[0], self._slots(lookup, new))
        elif not new:
            self.out.where(any_of(self._matched(group, lookup).exists() for group in groups))
        else:
            returned = "\nRETURN " + ", ".join(map(self.name, new))
            parts = [f"{self._matched(group, lookup, new)}{returned}" for group in groups]
            known = [v for v in self._variables(lookup) if v in self.bound]
            self.out.add(braced(self._call(known), "\nUNION\n".join(parts)))
        self.bound.update(dict.fromkeys(new))
        self.may_repeat |= len(lookup.args) > 1
        if isinstance(lookup.bindings[0], Pinned):
            self.constants.update(new)

    def _matched(
        self, group: Sequence[Binding], lookup: Lookup, new: Collection[Var] = ()
    ) -> Clauses:
        clauses = Clauses()
        self.joins.patterns.match(clauses, group, self._slots(lookup, new))
        return clauses

    def _slots(self, lookup: Lookup, new: Collection[Var]) -> list[Slot]:
        return [
            Slot(
                self.joins.scope.value(arg, self.kinds),
                known=not isinstance(arg, Var) or arg in self.bound,
                needed=arg in new or lookup.args.count(arg) > 1,
            )
            for arg in lookup.args
        ]

    def _filter_by_value(self, group: list[Step]) -> bool:
        match group:
            case [Not() | Or() as step]:
                return self._nest_by_value(step)
        if not (tied := group_tie(group, self.bound, self.kinds)):
            return False
        tie, rest = tied
        self._remove(group)
        join = self._hash_join(tie)
        if not rest:
            self.out = join.pairs()
            return True
        matches = Listed(kinds=VALUE + tie.signatures().pop())
        steps = [Lookup((join.matches, *tie.passed), (matches,)), *rest]
        inner = _Join(self.joins, Branch(steps, self.kinds), [*tie.reads, join.matches], ())
        (test := Clauses()).where(inner.write().exists())
        self.out = join.through(test, ())
        return True

    def _nest_by_value(self, step: Nested) -> bool:
        if not (tied := nested_tie(step, self._known_kinds(), self.splitter)):
            return False
        tie, rest = tied
        self._remove([step])
        join = self._hash_join(tie)
        matches = self.splitter.listed(join.matches, tie.passed, tie.signatures().pop())
        body = (matches, *rest)
        step = Or((body,)) if isinstance(step, Or) else replace(step, body=body)
        gives = [step.result] if isinstance(step, Aggregate) else []
        inner = _Join(self.joins, Branch([step], self.kinds), [*tie.reads, join.matches], gives)
        self.out = join.through(inner.write(), gives)
        self.bound.update(dict.fromkeys(gives))
        return True

    @contextmanager
    def _once_for_rows_alike(self, step: Not | Aggregate) -> Iterator[None]:
        """The members of a department would each work out its total again."""
        reads = [v for v in self._variables(step) if v in self.bound]
        if not (self.standalone and self.may_repeat and reads and is_costly(step)):
            yield
            return
        self._keep_only(reads)
        others = [v for v in self.bound if v not in reads]
        with sharing(self.joins.scope, self.out, reads, others) as self.out:
            self.joins.patterns.outermost[-1] = self.out
            yield

    def _hash_join(self, tie: Tie) -> HashJoin:
        columns: dict[str, Term] = {self.name(v): v for v in [*tie.keys, *tie.passed]}
        others = self.joins.rows(tie.alone, (), columns or {"holds": True})
        self.joins.patterns.outermost[-1] = None  # the grouping would drop it
        self._keep_only(tie.reads)
        join = HashJoin(self.joins.scope, self.out, self.bound, others, tie)
        self.kinds[join.matches] = VALUE
        return join

    def _keep_only(self, read_now: Iterable[Var]) -> None:
        """Forgets the variables that nothing reads any more, so that grouping merges their rows."""
        needed = self._needed_later().union(read_now)
        self.bound = {variable: None for variable in self.bound if variable in needed}

    def _call(self, variables: Iterable[Var]) -> str:
        return f"CALL ({', '.join(map(self.name, variables))})"

    def _remove(self, steps: list[Step]) -> None:
        self.steps = [step for step in self.steps if not any(step is done for done in steps)]
