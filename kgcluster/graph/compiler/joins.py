"""Orders the steps of a body and writes the Cypher for each."""

from collections.abc import Collection, Iterable, Sequence

from kgcluster.errors import RuleError
from kgcluster.graph.bindings import NODE, VALUE, Binding, Given, Pinned, Reached, Walk, first_steps
from kgcluster.graph.compiler.branches import Branch, Kinds, Lookup, Splitter, Step, kind_of
from kgcluster.graph.compiler.clauses import Clauses, Condition, any_of, braced
from kgcluster.graph.compiler.patterns import Patterns, Slot, alternatives
from kgcluster.graph.compiler.scope import Scope
from kgcluster.logic.safety import assignment, why_unsafe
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
            clauses = _Join(self, branch, bound, wanted, standalone=not bound).write()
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


class _Join:
    """One branch, written step by step: tests as early as can be, lookups from what is known."""

    def __init__(
        self,
        joins: Joins,
        branch: Branch,
        bound: Iterable[Var],
        wanted: Iterable[Var],
        standalone: bool = False,
    ) -> None:
        self.joins = joins
        self.name = joins.scope.name
        self.steps = list(branch.steps)
        self.kinds = branch.kinds
        self.bound = dict.fromkeys(bound)
        self.wanted = set(wanted)
        self.standalone = standalone
        self.constants: set[Var] = set()
        self.out = Clauses()

    def write(self) -> Clauses:
        if self.standalone:
            self.joins.patterns.outermost.append(self.out)
        while self.steps:
            if not (self._test() or self._compute()):
                self._look_up(min((s for s in self.steps if isinstance(s, Lookup)), key=self._cost))
        if self.standalone:
            self.joins.patterns.outermost.pop()
        return self.out

    def _variables(self, step: Step) -> list[Var]:
        """Those of the step that belong to this branch, and are not local to the step."""
        parts = step.args if isinstance(step, Lookup) else [step]
        return [variable for variable in variables_in(*parts) if variable in self.kinds]

    def _unknown(self, step: Step) -> set[Var]:
        return set(self._variables(step)) - self.bound.keys()

    def _known_kinds(self) -> dict[Var, str]:
        return {variable: self.kinds[variable] for variable in self.bound}

    def _test(self) -> bool:
        """Writes the first group of steps that only filters: none of its unknowns is wanted."""
        groups = self._groups()
        for group in groups:
            if any(self._unknown(step) & self.wanted for step in group):
                continue
            if any(isinstance(s, Lookup) and isinstance(s.bindings[0], Given) for s in group):
                continue
            if self._joins_on_values(group):
                if isinstance(group[0], Not) and not self._unknown(group[0]):
                    self._remove(group)
                    self._exclude_by_value(group[0])
                    return True
                continue
            if len(group) == 1 and (condition := self._condition(group[0])):
                self.out.where(condition)
            elif len(groups) > 1 or self.wanted or self.standalone:
                inner = _Join(self.joins, Branch(group, self.kinds), self.bound, ())
                inner.constants = set(self.constants)
                self.out.where(inner.write().exists())
            else:
                continue  # this is all that is left of a test, so it need not nest in another
            self._remove(group)
            return True
        return False

    def _groups(self) -> list[list[Step]]:
        """The steps, grouped so that no two groups share an unknown."""
        groups: list[tuple[set[Var], list[Step]]] = []
        for step in self.steps:
            unknown, steps = self._unknown(step), [step]
            for joined in [group for group in groups if group[0] & unknown]:
                groups = [group for group in groups if group is not joined]
                unknown, steps = unknown | joined[0], joined[1] + steps
            groups.append((unknown, steps))
        return [steps for _, steps in groups]

    def _condition(self, step: Step) -> Condition | None:
        match step:
            case Lookup() if (
                not self._unknown(step) and len(groups := alternatives(step.bindings)) > 1
            ):
                return any_of(self._matched(group, step).exists() for group in groups)
            case Compare() if not self._unknown(step):
                return self.joins.scope.comparison(step, self.kinds)
            case Not(body):
                return self.joins.holds(body, self._known_kinds()).negated()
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
                self._remove([step])
                self._assign(step.result, self._aggregate(step), step.function in ("min", "max"))
                return True
        return False

    def _assign(self, target: Var, value: str, nullable: bool) -> None:
        if target in self.bound:
            self.out.where(Condition(f"{self.name(target)} = {value}", nullable=True))
            return
        self.out.add(f"WITH *, {value} AS {self.name(target)}")
        self.bound[target] = None
        if nullable:
            self.out.where(Condition(f"{self.name(target)} IS NOT NULL"))

    def _aggregate(self, step: Aggregate) -> str:
        scope, kinds = self.joins.scope, self._known_kinds()
        branches = self.joins.splitter.branches(step.body, kinds, kinds, variables_in(*step.terms))
        if step.function != "count" and branches:
            branches = [b for b in branches if kind_of(step.terms[0], b.kinds) == VALUE]
            if not branches:
                raise RuleError(f"{step.function} needs values, but its first term is an entity.")
        if not branches:
            return "0" if step.function in ("count", "sum") else "null"
        columns = [scope.fresh_variable() for _ in step.terms]
        aliases = dict(zip(map(self.name, columns), step.terms, strict=True))
        rows = self.joins.rows(branches, kinds, aliases)
        if step.function == "count":
            return braced("COUNT", rows)
        first = self.name(columns[0])
        if step.function == "sum":
            first = scope.number(columns[0], {columns[0]: VALUE})
        imports = [self.name(v) for v in variables_in(*step.terms, *step.body) if v in kinds]
        if (outermost := self.joins.patterns.outermost[-1]) is not None:
            imports += outermost.computed_first
        call = f"CALL ({', '.join(imports)})"
        total = f"{braced(call, rows)}\nRETURN {step.function}({first})"
        return f"head({braced('COLLECT', total)})"

    def _cost(self, lookup: Lookup) -> tuple[int, bool]:
        binding = lookup.bindings[0]
        known = [v for v in self._variables(lookup) if v in self.bound]
        nodes = {v for v in known if self.kinds[v] == NODE}
        ranks = [
            isinstance(binding, Given),
            isinstance(binding, Pinned) and len(binding.targets) == 1,
            isinstance(binding, Pinned | Reached) and not self.bound,
            bool(nodes - self.constants),
            bool(nodes),
            bool(known),
            not all(isinstance(arg, Var) for arg in lookup.args),
            True,
        ]
        return ranks.index(True), any(isinstance(each, Walk) for each in lookup.bindings)

    def _look_up(self, lookup: Lookup) -> None:
        by_value = self._joins_on_values([lookup])
        self._remove([lookup])
        later = self.wanted.union(*map(self._variables, self.steps))
        new = [v for v in self._variables(lookup) if v not in self.bound and v in later]
        if any(not slot.known and not slot.needed for slot in self._slots(lookup, new)):
            lookup = Lookup(lookup.args, tuple(first_steps(lookup.bindings)))
        groups = alternatives(lookup.bindings)
        if by_value:
            self._join_by_value([Branch([lookup], self.kinds)], self._variables(lookup), new)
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

    def _joins_on_values(self, group: list[Step]) -> bool:
        """Whether only values tie these steps to the rows so far. Neo4j would scan once a row."""
        known = [v for step in group for v in self._variables(step) if v in self.bound]
        if not (self.standalone and known and all(self.kinds[v] == VALUE for v in known)):
            return False
        if isinstance(group[0], Not) and len(group) == 1:
            return why_unsafe(group[0].body, known) is None
        return any(isinstance(step, Lookup) for step in group)

    def _exclude_by_value(self, step: Not) -> None:
        keys = self._variables(step)
        kinds = dict.fromkeys(keys, VALUE)
        if branches := self.joins.splitter.branches(step.body, kinds, (), keys):
            self._join_by_value(branches, keys, None)

    def _join_by_value(
        self, other: list[Branch], variables: list[Var], new: list[Var] | None
    ) -> None:
        """A hash join, by grouping both sides on their shared values. No `new` means `not`."""
        key, mine, theirs, left, right = (self.joins.scope.fresh() for _ in range(5))
        keys = [v for v in variables if v in self.bound]

        def listed(items: Iterable[Var]) -> str:
            return "[" + ", ".join(map(self.name, items)) + "]"

        rows = self.joins.rows(other, (), {self.name(v): v for v in [*keys, *(new or ())]})
        returned = f"RETURN {listed(keys)} AS {key}, {{}} AS {mine}, {{}} AS {theirs}"
        sides = (
            f"{self.out}\n{returned.format(listed(self.bound), 'null')}\nUNION ALL\n"
            f"{braced('CALL ()', rows)}\n{returned.format('null', listed(new or ()))}"
        )
        self.out = Clauses()
        self.joins.patterns.outermost[-1] = None  # the grouping below would drop it
        self.out.add(braced("CALL ()", sides))
        self.out.add(f"WITH {key}, collect({mine}) AS {mine}, collect({theirs}) AS {theirs}")
        self.out.where(Condition(f"{theirs} {'=' if new is None else '<>'} []"))
        self.out.unwind(mine, left)
        if new:
            self.out.unwind(theirs, right)
        unpacked = [
            f"{row}[{at}] AS {self.name(variable)}"
            for row, side in ((left, self.bound), (right, new or ()))
            for at, variable in enumerate(side)
        ]
        self.out.add("WITH " + ", ".join(unpacked))

    def _call(self, variables: Iterable[Var]) -> str:
        return f"CALL ({', '.join(map(self.name, variables))})"

    def _remove(self, steps: list[Step]) -> None:
        self.steps = [step for step in self.steps if not any(step is done for done in steps)]
