"""`why`, `assign`, `diff` and `adopt` in the terminal."""

import shlex
from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from kgcluster.report.reasoning import render_proof
from kgcluster.report.runs import listed, listed_some
from kgcluster.report.text import counted, safe, styled, table
from kgcluster.results.run_uses import (
    Adoption,
    Assignment,
    Brief,
    Explanation,
    NearMatch,
    RunDiff,
    Step,
)

_MOST_ROWS = 40
_NOTHING_KNOWN = "nothing known"


def render_explanation(why: Explanation) -> RenderableType:
    name = styled(why.entity.name, "bold")
    if why.cluster is None:
        return Text.assemble(name, safe(f" is in no cluster of {why.run}: it has no features."))
    words = f" is in {why.cluster.id}: {why.cluster.label} (fit {why.score:.2f})"
    parts: list[RenderableType] = [Text.assemble(name, safe(words))]
    if why.fits_nowhere:
        parts.append(styled("It fits no cluster well; this is only the nearest.", "yellow"))
    if why.exception:
        parts.append(styled("It is an exception: that label is not true of it.", "yellow"))
    if not why.steps:
        parts.append("The run has only this cluster, so no feature decided anything.")
    for step in why.steps:
        parts += ["", *_step(step)]
    proofs = {
        item.feature: item.proof for step in why.steps for item in step.evidence if item.proof
    }
    for feature, proof in proofs.items():
        parts += ["", styled(f"Proof: {feature}", "bold"), render_proof(proof)]
    return Group(*parts)


def _step(step: Step) -> Iterator[RenderableType]:
    taken, passed = step.cluster, step.runner_up
    exception = ("  (not true of it)", "yellow") if step.exception else ""
    digits = max(len(_number(taken.id)), len(_number(passed.id)))
    scores = f"  {step.score:.2f}  ", f"  {step.runner_up_score:.2f}  "
    yield Text.assemble(
        "in  ", (_number(taken.id).ljust(digits), "cyan"), scores[0], safe(taken.label), exception
    )
    yield styled(f"not {_number(passed.id):<{digits}}{scores[1]}{passed.label}", "dim")
    for item in step.evidence:
        yield Text.assemble(
            "    ", safe(item.feature), ("  (inferred)" if item.proof else "", "dim")
        )


def render_assignment(assignment: Assignment) -> RenderableType:
    placed, run = assignment.placed, assignment.run
    if not placed and not assignment.removed:
        return f"No entity is new, changed or gone. Run {safe(run)} is up to date."
    new = sum(placing.status == "new" for placing in placed)
    counts = f"{new:,} new, {len(placed) - new:,} changed, {len(assignment.removed):,} gone"
    misfits = sum(placing.fits_nowhere for placing in placed)
    parts: list[RenderableType] = [
        safe(f"run {run}{'' if assignment.stored else ' (not stored)'}: {counts}")
    ]
    rows = [
        (
            p.name,
            p.status
            + (f", was in {_number(p.before)}" if p.before not in (None, p.cluster) else ""),
            _number(p.cluster),
            None if p.score is None else f"{p.score:.2f}",
            styled("fits nowhere", "yellow")
            if p.fits_nowhere
            else assignment.labels.get(p.cluster or ""),
        )
        for p in sorted(placed, key=lambda placing: not placing.fits_nowhere)[:_MOST_ROWS]
    ]
    if rows:
        parts += [table(["entity", "status", "cluster", "fit", "label"], rows), *_more(len(placed))]
    if misfits:
        unfit = counted(misfits, "entity fits", "entities fit")
        parts.append(styled(f"{unfit} no cluster well. If that goes on, cluster again.", "yellow"))
    if assignment.removed:
        parts.append(safe(f"gone: {listed(assignment.removed, len(assignment.removed))}"))
    return Group(*parts)


def render_diff(diff: RunDiff) -> RenderableType:
    shared = counted(diff.shared, "entity", "entities")
    parts: list[RenderableType] = [
        safe(f"{diff.before} to {diff.after}: {shared} in both, agreement {diff.agreement:.2f}")
    ]
    rows = [
        ("" if line else change.kind, _brief(change.before, line), _brief(change.after, line))
        for change in diff.changes
        for line in range(max(len(change.before), len(change.after)))
    ]
    parts.append(table(["", diff.before, diff.after], rows))
    for words, some in ("added", diff.added), ("removed", diff.removed):
        if some.count:
            parts.append(safe(f"{words}: {listed_some(some)}"))
    if diff.moved:
        moves = [(m.name, _number(m.before), _number(m.after)) for m in diff.moved[:_MOST_ROWS]]
        parts += ["", table(["moved", "from", "to"], moves), *_more(len(diff.moved))]
    return Group(*parts)


def render_adoption(adoption: Adoption) -> RenderableType:
    instances = counted(adoption.instances, "entity", "entities")
    return Group(
        safe(f"Adopted {adoption.cluster} as {adoption.name}, which holds of {instances}:"),
        safe(f"  {adoption.rule}"),
        *(line for match in adoption.near_matches for line in _near_match(match)),
        styled(f"To remove it: kgcluster unload {shlex.quote(adoption.source)}", "dim"),
    )


def _near_match(match: NearMatch) -> Iterator[RenderableType]:
    name = match.class_name
    if not match.only_in_cluster and not match.only_in_class:
        yield styled(f"The cluster has the same members as the class {name}.", "yellow")
        return
    yield styled(f"The cluster is nearly the class {name}. These may be errors:", "yellow")
    for words, entities in (
        (f"in the cluster, but not {name}", match.only_in_cluster),
        (f"{name}, but not in the cluster", match.only_in_class),
    ):
        if entities:
            yield safe(f"  {words}: {listed([entity.name for entity in entities], len(entities))}")


def _number(cluster: str | None) -> str:
    return _NOTHING_KNOWN if cluster is None else "#" + cluster.rpartition("/")[2]


def _brief(briefs: Sequence[Brief], line: int) -> str | None:
    if line >= len(briefs):
        return None
    return f"{_number(briefs[line].id)} {briefs[line].label} ({briefs[line].size:,})"


def _more(rows: int) -> Iterator[RenderableType]:
    if rows > _MOST_ROWS:
        yield styled(f"and {rows - _MOST_ROWS:,} more; --json lists all", "dim")
