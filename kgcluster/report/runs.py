"""Runs in the terminal: the tree, one cluster in detail, and the list of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.text import Text

from kgcluster.report.text import counted, safe, styled, table, verbatim
from kgcluster.results.labels import Label
from kgcluster.results.runs import Cluster, Named, Run, RunHeading, Some

_ALIGNED_WIDTH = 90
_NARROWEST_LABEL = 30
_WIDEST_EXAMPLE = 24
_SHOWN = 8
_WEAK = "Labels marked ~ are little better than chance: no short rule describes those clusters."


def render_run(run: Run) -> RenderableType:
    heading = run.heading
    sizes = {root.class_name: root.size for root in run.roots}
    for class_name, members in run.nothing_known.items():
        sizes[class_name] += len(members)
    facts = [f"{size:,} {class_name}" for class_name, size in sizes.items()]
    facts += [counted(heading.features, "feature"), heading.method]
    facts.append(counted(len(run.leaves), "cluster"))
    stored = "" if run.stored else " (not stored)"
    parts: list[RenderableType] = [
        Text.assemble("run ", (safe(run.name), "bold"), f"{stored}: ", safe(", ".join(facts))),
        _Tree(list(_lines(run))),
    ]
    if run.blocks:
        parts += ["", "Strongest links between clusters:", _blocks(run)]
    notes = list(run.notes)
    if any(cluster.parent and cluster.label.weak for cluster in run.clusters):
        notes.append(_WEAK)
    parts += (styled(note, "dim") for note in notes)
    if run.changes:
        parts.append(styled(run.changes, "yellow"))
    return Group(*parts)


def render_cluster(run: Run, cluster: Cluster) -> RenderableType:
    label = cluster.label
    facts = [f"{cluster.size:,} {cluster.class_name}"]
    facts += (f"{name} {value:.2f}" for name, value in cluster.measures.items())
    rows = [("label", _scored(label)), *(("", note) for note in label.notes)]
    if cluster.twin_label:
        rows.append((f"within {cluster.parent}", _scored(cluster.twin_label)))
    if children := run.children(cluster):
        rows.append(("splits into", ", ".join(child.id for child in children)))
    names = [name for leaf in run.leaves_under(cluster) for name in leaf.members.names[:_SHOWN]]
    rows += [("medoid", cluster.medoid.name), ("members", listed(names, cluster.size))]
    for words, some in ("label misses", cluster.missed), ("label also fits", cluster.strays):
        if some.count:
            rows.append((words, listed_some(some)))
    parts: list[RenderableType] = [
        Text.assemble("cluster ", (safe(cluster.id), "bold"), ": ", safe(", ".join(facts))),
        table(rows[0], rows[1:]),
    ]
    if cluster.telling:
        telling = (
            (f.name, f"{f.inside:4.0%}", f"{f.outside:4.0%}", f"{f.fdr:.0e}")
            for f in cluster.telling
        )
        parts += ["", table(["telling feature", "here", "else", "FDR"], telling)]
    for language, text in ("Datalog", label.datalog), ("OWL", label.owl), ("Cypher", label.cypher):
        parts += ["", styled(language, "bold"), verbatim(text)]
    if run.changes:
        parts += ["", styled(run.changes, "yellow")]
    return Group(*parts)


def render_headings(headings: Sequence[RunHeading]) -> RenderableType:
    if not headings:
        return "No run is stored yet. Make one with `kgcluster cluster CLASS`."
    rows = (
        (h.name, ", ".join(h.classes), h.method, h.entities, h.features, h.clusters, h.created)
        for h in headings
    )
    return table(["run", "class", "method", "entities", "features", "clusters", "created"], rows)


def listed(names: Sequence[str], total: int) -> str:
    """The first few names, and how many more there are."""
    shown = names[:_SHOWN]
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def listed_some(some: Some) -> str:
    return listed([entity.name for entity in some.first], some.count)


def _scored(label: Label) -> str:
    weak = "; little better than chance" if label.weak and label.literals else ""
    return f"{label.text} (precision {label.precision:.2f}, recall {label.recall:.2f}{weak})"


def _blocks(run: Run) -> RenderableType:
    strongest = sorted(run.blocks, key=lambda block: -block.probability * block.links)[:_SHOWN]
    valued = any(block.value for block in strongest)
    rows = (
        (
            f"#{run[block.source].number}",
            block.relation,
            f"#{run[block.target].number}",
            f"{block.probability:.3f}",
            block.links,
            *[block.value] * valued,
        )
        for block in strongest
    )
    return table(["from", "relation", "to", "probability", "links", *["value"] * valued], rows)


class _Line(NamedTuple):
    guide: str
    guide_below: str
    """The guide for the lines onto which the label wraps."""
    number: str
    size: int
    label: str
    style: str
    scores: str = ""
    example: Named | None = None


def _lines(run: Run) -> Iterator[_Line]:
    children: dict[str | None, list[Cluster]] = {}
    for cluster in run.clusters:
        children.setdefault(cluster.parent, []).append(cluster)
    guides: dict[str | None, str] = {}
    for cluster in run.clusters:
        inner, label = cluster.id in children, cluster.label
        if cluster.parent is None:
            guides[cluster.id] = ""
            if len(children[None]) > 1 or not inner:
                number, example = f"#{cluster.number}", None if inner else cluster.medoid
                yield _Line("", "", number, cluster.size, cluster.class_name, "bold", "", example)
            continue
        last = cluster is children[cluster.parent][-1]
        below = guides[cluster.id] = guides[cluster.parent] + ("   " if last else "│  ")
        scores = {"precision": label.precision, "recall": label.recall}
        if "stability" in cluster.measures:
            scores["stability"] = cluster.measures["stability"]
        yield _Line(
            guides[cluster.parent] + ("└─ " if last else "├─ "),
            below + ("│" if inner else ""),
            f"#{cluster.number}",
            cluster.size,
            ("~ " if label.weak else "") + label.text,
            "" if inner else "bold",
            "  ".join(f"{name} {value:.2f}" for name, value in scores.items()),
            None if inner else cluster.medoid,
        )
    for class_name, members in run.nothing_known.items():
        words = "nothing known" + (f" ({class_name})" if len(children[None]) > 1 else "")
        example = Named(members.ids[0], members.names[0])
        yield _Line("", "", "", len(members), words, "dim", "", example)


@dataclass(frozen=True)
class _Tree:
    """Aligned columns. On a narrow terminal the labels wrap, together with the examples."""

    lines: list[_Line]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        lines = self.lines
        lead = max(len(line.guide + line.number) for line in lines)
        digits = max(len(f"{line.size:,}") for line in lines)
        scores = max(len(line.scores) for line in lines)
        examples = [_example(line) for line in lines]
        room = options.max_width - lead - digits - scores - 6
        labels = [styled(line.label, line.style) for line in lines]
        if (rest := room - max(map(len, examples))) >= _NARROWEST_LABEL:
            room = rest
        else:
            labels, examples = list(map(Text.assemble, labels, examples)), [Text()] * len(lines)
        room = max(room, _NARROWEST_LABEL // 2)
        aligned = min(room, _ALIGNED_WIDTH, max(label.cell_len for label in labels))
        for line, label, example in zip(lines, labels, examples, strict=True):
            first, *more = label.wrap(console, room)
            first.rstrip()
            row = Text.assemble(
                (line.guide, "dim"),
                (line.number.ljust(lead - len(line.guide)), "cyan"),
                f"  {line.size:>{digits},}  ",
                first,
                " " * (aligned - first.cell_len),
                (f"  {line.scores:<{scores}}" if scores else "", "dim"),
                example,
            )
            row.rstrip()
            yield row
            for part in more:
                yield Text.assemble((line.guide_below.ljust(lead + digits + 4), "dim"), part)


def _example(line: _Line) -> Text:
    if line.example is None or not line.example.name:
        return Text()
    name = styled(line.example.name)
    name.truncate(_WIDEST_EXAMPLE, overflow="ellipsis")
    return Text.assemble(("  e.g. ", "dim"), name)
