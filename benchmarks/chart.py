"""Draws F1 against speed from measured figures: python benchmarks/chart.py FILE NAME=F1,QUERIES_A_SECOND..."""

import sys

from matplotlib.figure import Figure


def main(path: str, *points: str) -> None:
    axes = Figure(figsize=(6.5, 3.4), layout="constrained").subplots()
    for name, figures in (point.split("=") for point in points):
        f1, rate = map(float, figures.split(","))
        axes.plot(rate, f1, "o", markersize=9)
        axes.annotate(name, (rate, f1), (8, -3), textcoords="offset points")
    axes.set(xscale="log", xlabel="queries a second on news stories", ylabel="F1 on allslots", ylim=(20, 90))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.2)
    axes.grid(alpha=0.3)
    axes.figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
