"""Plots of a run, drawn without a display."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from medverdict.evaluation.metrics import calibration
from medverdict.evaluation.predictions import FAILED, Prediction
from medverdict.evaluation.scores import Block, answers, ranked_answers

PLOT_FILES = ("confusion.png", "reliability.png", "coverage.png")
_BLUE, _GREY = "#1f5fa8", "#777777"


def draw_plots(folder: Path, metrics: Block, predictions: Sequence[Prediction], title: str) -> list[str]:
    """Draws those that the run has data for, and returns their file names."""
    figures = []
    if "verdicts" in metrics:
        figures.append(_confusion(metrics["verdicts"]["confusion"]))
    if metrics.get("confidence"):
        figures += [_reliability(answers(predictions)), _coverage(ranked_answers(predictions))]
    for name, figure in zip(PLOT_FILES, figures, strict=False):
        figure.suptitle(title, fontsize=9, color=_GREY, wrap=True)
        figure.savefig(folder / name, dpi=130)
    return list(PLOT_FILES[: len(figures)])


def _new(title: str, x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6, 4.6), layout="constrained")
    axes = figure.add_subplot(title=title, xlabel=x_label, ylabel=y_label)
    return figure, axes


def _confusion(matrix: Mapping[str, Mapping[str, int]]) -> Figure:
    figure, axes = _new("Confusion matrix", "Verdict", "Label")
    failures = any(row[FAILED] for row in matrix.values())
    columns = [name for name in next(iter(matrix.values())) if name != FAILED or failures]
    shares = [[row[name] / max(1, sum(row.values())) for name in columns] for row in matrix.values()]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for y, row in enumerate(matrix.values()):
        for x, name in enumerate(columns):
            colour = "white" if shares[y][x] > 0.65 else "black"
            axes.text(x, y, f"{row[name]}\n{shares[y][x]:.0%}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(columns)), [_tick(name) for name in columns])
    axes.set_yticks(range(len(matrix)), [_tick(name) for name in matrix])
    axes.tick_params(length=0)
    return figure


def _reliability(found: Sequence[calibration.Answer]) -> Figure:
    title = f"Reliability: calibration error {calibration.calibration_error(found):.3f}"
    figure, axes = _new(title, "Mean confidence", "Accuracy")
    bins = calibration.reliability(found)
    axes.plot([0, 1], [0, 1], "--", color=_GREY, linewidth=1, label="Perfect calibration")
    x, y = [bin_.confidence for bin_ in bins], [bin_.accuracy for bin_ in bins]
    axes.plot(x, y, "o-", color=_BLUE, label="Bins, with their number of claims")
    for bin_ in bins:
        place = (bin_.confidence, bin_.accuracy)
        off_the_diagonal = (8, -11) if bin_.accuracy < bin_.confidence else (-8, 11)
        axes.annotate(
            str(bin_.size), place, off_the_diagonal, textcoords="offset points", ha="center", va="center"
        )
    _as_shares(figure, axes)
    return figure


def _coverage(found: Sequence[calibration.Answer]) -> Figure:
    figure, axes = _new("Accuracy against coverage", "Share of claims kept, most confident first", "Accuracy")
    curve = calibration.accuracy_by_coverage(found)
    axes.plot([(index + 1) / len(curve) for index in range(len(curve))], curve, color=_BLUE)
    half = (len(curve) - 1) // 2
    label = f"More confident half: {curve[half]:.0%}"
    axes.plot([(half + 1) / len(curve)], [curve[half]], "o", color=_BLUE, label=label)
    axes.axhline(curve[-1], linestyle="--", color=_GREY, linewidth=1, label=f"All claims: {curve[-1]:.0%}")
    _as_shares(figure, axes)
    return figure


def _as_shares(figure: Figure, axes: Axes) -> None:
    axes.set(xlim=(0, 1.02), ylim=(-0.08, 1.08))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _tick(label: str) -> str:
    return label.capitalize().replace("_information", "\ninformation").replace("_", " ")
