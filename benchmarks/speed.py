"""Measures turning and its peers, interleaved in one run. See docs/speed.md."""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from chart import chart
from measures import MEASURES, TRIALS


def run_trial(name, folder):
    """In a new process and a new folder, with nothing left for the disk to write."""
    function, *arguments = TRIALS[name]
    fresh = multiprocessing.get_context("spawn")
    with TemporaryDirectory(dir=folder) as home, ProcessPoolExecutor(1, fresh) as process:
        os.sync()
        figures = process.submit(function, Path(home).resolve(), *arguments).result()
    print(f"{name}: {listed(figures)}", file=sys.stderr)
    return {(name, key): value for key, value in figures.items()}


def listed(figures):
    return ", ".join(f"{key} {short(value)}" for key, value in figures.items())


def short(value):
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio):
    return (
        "" if ratio is None else f"{ratio:.2f}".rstrip("0").rstrip(".") + "\N{MULTIPLICATION SIGN}"
    )


def table(ratios, medians):
    yield "| Measure | Ours | Against | Ratio | Its range | Limit | Aim |"
    yield "|---|---|---|---|---|---|---|"
    for measure, found in ratios.items():
        ours, theirs = (
            f"{short(medians[k])} {measure.unit}" for k in (measure.ours, measure.theirs)
        )
        is_over = measure.limit is not None and median(found) > measure.limit
        ratio = f"**{times(median(found))}, over**" if is_over else times(median(found))
        spread = f"{min(found):.2f} to {max(found):.2f}"
        cells = (measure.title, ours, f"{measure.against}: {theirs}", ratio, spread)
        yield f"| {' | '.join([*cells, times(measure.limit), times(measure.aim)])} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", help=f"only these, of: {', '.join(TRIALS)}")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", type=Path, default="/var/tmp", help="one on a real disk")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    args = parser.parse_args()
    if unknown := set(args.trials) - set(TRIALS):
        parser.error(f"no such trial: {', '.join(unknown)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    rounds = [{} for _ in range(args.rounds)]
    for figures in rounds:
        for name in args.trials or TRIALS:
            figures |= run_trial(name, args.folder)
    medians = {key: median(figures[key] for figures in rounds) for key in rounds[0]}
    ratios = {
        measure: [figures[measure.ours] / figures[measure.theirs] for figures in rounds]
        for measure in MEASURES
        if {measure.ours, measure.theirs} <= medians.keys()
    }
    print(*table(ratios, medians), "", sep="\n")
    shown = {key for measure in ratios for key in (measure.ours, measure.theirs)}
    print(listed({": ".join(key): value for key, value in medians.items() if key not in shown}))
    if args.chart:
        args.chart.write_text(chart(ratios), encoding="utf-8")


if __name__ == "__main__":
    main()
