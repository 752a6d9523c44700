"""A load or unload in the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from kgcluster.report.text import counted, styled
from kgcluster.results.loading import LoadResult, SourceSummary, UnloadResult

_COMMONEST = 6
_DETAILED_SOURCES = 12


def render_load(result: LoadResult) -> RenderableType:
    detailed = len(result.sources) <= _DETAILED_SOURCES
    lines = [line for source in result.sources for line in _source_lines(source, detailed)]
    lines += (styled(f"ignored {path}: {why}", "yellow") for path, why in result.ignored.items())
    lines += (
        styled(f"not followed: {name} (to use it, load a local copy)", "yellow")
        for name in result.not_followed
    )
    return Group(*lines)


def render_unload(result: UnloadResult) -> RenderableType:
    removed = counted(result.entities_removed, "entity", "entities")
    names = counted(len(result.sources), "source") if result.sources[3:] else None
    lines = [styled(f"unloaded {names or ', '.join(result.sources)}: {removed} removed")]
    if result.entities_kept:
        kept = counted(result.entities_kept, "entity", "entities")
        lines.append(styled(f"  kept {kept}, by name only, for the links of runs or of your own"))
    lines += (line for source in result.relinked for line in _source_lines(source, False))
    return Group(*lines)


def _source_lines(source: SourceSummary, detailed: bool) -> Iterator[Text]:
    sizes = [counted(source.facts, "fact"), counted(source.entities, "entity", "entities")]
    sizes[0] += f" ({source.repeats:,} repeated)" if source.repeats else ""
    sizes += [counted(source.rules, "rule")] if source.rules else []
    yield Text.assemble(
        f"{source.status} ", styled(source.name, "bold"), f" ({source.format}): {', '.join(sizes)}"
    )
    if source.status == "unchanged":
        return
    if detailed and source.predicates:
        yield styled(f"  {_commonest(source.predicates)}", "dim")
    for note in source.notes:
        yield styled(f"  {note}")
    for match in source.matched:
        examples = match.unmatched_examples if match.matched else []
        others = _examples(examples, match.total - match.matched, "not ")
        yield styled(f"  {match.matched:,} of {match.total:,} {match.what}{others}")
    for skipped in source.skipped:
        places = _examples(skipped.examples[:3], skipped.count, "")
        yield styled(f"  skipped {skipped.reason}: {skipped.count:,}{places}", "yellow")
    lines: dict[str, list[str]] = {}
    for refused in source.refused:
        lines.setdefault(refused.reason, []).append(str(refused.line))
    for reason, numbers in lines.items():
        yield styled(f"  refused {source.name}:{', '.join(numbers)}: {reason}", "yellow")


def _commonest(counts: dict[str, int]) -> str:
    ranked = sorted(counts, key=lambda predicate: -counts[predicate])
    shown = ", ".join(f"{predicate} {counts[predicate]:,}" for predicate in ranked[:_COMMONEST])
    return shown + (f" and {len(ranked) - _COMMONEST:,} more" if ranked[_COMMONEST:] else "")


def _examples(examples: list[str], total: int, lead: str) -> str:
    if not examples:
        return ""
    return f" ({lead}{', '.join(examples)}{', ...' if total > len(examples) else ''})"
