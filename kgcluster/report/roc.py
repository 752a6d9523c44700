"""The ROC curves of an evaluation, as an SVG picture that reads well on light and dark."""

import os
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from kgcluster.errors import InputError
from kgcluster.report.output import CREDIT, check_output, write_output
from kgcluster.report.text import safe
from kgcluster.results.predictions import Evaluation, Scores

_SIGNATURE = f"<!-- {CREDIT} -->\n"
_LEFT, _TOP, _SIDE = 60, 44, 400
_COLOURS = ("#2b7bd6", "#e07b1a", "#1d9e74")
_GREY = "#80868e"


def check_picture_path(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".svg":
        raise InputError(f"The ROC picture is SVG: name it {Path(path).stem}.svg.")
    check_output(path, _SIGNATURE)


def save_picture(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    write_output(path, _SIGNATURE + roc_svg(evaluation), _SIGNATURE)


def roc_svg(evaluation: Evaluation) -> str:
    """One `<svg>` element, safe to put in a page. Each band is the 95% interval over the folds."""
    title = f"{evaluation.target} of {evaluation.class_name}, {evaluation.folds} folds"
    curves = [*zip(evaluation.models, _COLOURS, strict=False), (evaluation.baseline, _GREY)]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 484 494" width="484" role="img" '
        f'font-family="system-ui, sans-serif" font-size="13" fill="{_GREY}">',
        f"<title>ROC curves: {escape(safe(title))}</title>",
        _text(0.5, 1.045, title, 'text-anchor="middle" font-weight="bold"'),
        *_axes(),
    ]
    for row, (scores, colour) in reversed(list(enumerate(curves))):
        parts += _curve(scores, colour, 0.05 * (len(curves) - row))
    return "\n".join([*parts, "</svg>\n"])


def _axes() -> Iterator[str]:
    for tick in (step / 5 for step in range(6)):
        for line in ([(tick, 0), (tick, 1)], [(0, tick), (1, tick)]):
            yield f'<polyline points="{_points(line)}" stroke="{_GREY}" stroke-opacity=".25"/>'
        yield _text(tick, -0.045, f"{tick:g}", 'text-anchor="middle"')
        yield _text(-0.02, tick - 0.01, f"{tick:g}", 'text-anchor="end"')
    yield _text(0.5, -0.1, "false positive rate", 'text-anchor="middle"')
    turned = f'transform="rotate(-90 {_points([(-0.1, 0.5)])})"'
    yield _text(-0.1, 0.5, "true positive rate", f'text-anchor="middle" {turned}')


def _curve(scores: Scores, colour: str, legend_height: float) -> Iterator[str]:
    rates, roc = scores.roc.false_positive_rate, scores.roc
    band = [*zip(rates, roc.high, strict=True), *zip(rates[::-1], roc.low[::-1], strict=True)]
    line = [(0.0, 0.0), *zip(rates, roc.true_positive_rate, strict=True)]
    yield f'<polygon points="{_points(band)}" fill="{colour}" fill-opacity=".18"/>'
    yield f'<polyline points="{_points(line)}" fill="none" stroke="{colour}" stroke-width="2"/>'
    words = f"{scores.name}: AUC {scores.auc_micro:.3f}"
    yield _text(0.97, legend_height, words, f'text-anchor="end" font-weight="bold" fill="{colour}"')


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{_LEFT + x * _SIDE:.1f},{_TOP + (1 - y) * _SIDE:.1f}" for x, y in points)


def _text(x: float, y: float, words: str, attributes: str) -> str:
    left, top = _points([(x, y)]).split(",")
    return f'<text x="{left}" y="{top}" {attributes}>{escape(safe(words))}</text>'
