"""Draw the figures of the manual: python docs/images/make_figures.py"""

import io
from pathlib import Path

from exactshap import Game, checker, games, rules, teaching


def figures():
    firms = Game.from_vector([0, 0, 0, 4, 5, 6, 10], order="size")
    flat = Game.from_vector([10, 16, 7, 12, 15, 18, 6, 14], order="size", players=["A", "B", "C"])
    rows = [[0, 0], [1, 2], [2, 1], [4, 4]]
    yield "lattice", teaching.plot_lattice(firms, 1)
    yield "weights", teaching.plot_weights(5)
    yield "waterfall", teaching.plot_waterfall(flat)
    yield "rules", teaching.plot_rules(games.glove(1, 2), ["shapley", "banzhaf", "nucleolus"])
    yield "triangle", teaching.plot_triangle(firms)
    yield "parameter", teaching.plot_parameter(games.airport([2, "a", 6]), between=(0, 8))
    yield "removal", teaching.plot_removal(lambda X: X[:, 0] * X[:, 1], [3, 3], background=rows)
    yield (
        "counterexample",
        teaching.plot_counterexample(checker.refute(rules.banzhaf, "efficiency")),
    )


if __name__ == "__main__":
    from PIL import Image  # comes with matplotlib

    for name, ax in figures():
        picture = io.BytesIO()
        ax.figure.savefig(picture, dpi=100, bbox_inches="tight")
        few_colours = Image.open(picture).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE)
        few_colours.save(Path(__file__).with_name(f"{name}.png"), optimize=True)
