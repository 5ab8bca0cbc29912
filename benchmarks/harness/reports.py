"""The report's time and size, beside a plain seaborn script that draws the same rows.

Both run in fresh processes, so imports count. The peer reads the store, draws a runtime and a
distance histogram for each task, and saves them as PDF and SVG: it computes no statistic.
"""

import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from made_up_results import sweep, write_store
from measuring import print_table, timed_python

PEER = """
import sys, annealbench, seaborn
for task, rows in annealbench.load_results(sys.argv[1]).groupby("task"):
    for column, log in (("wall_s", True), ("distance", False)):
        options = dict(hue="solver", col="formulation", log_scale=log, bins=24, element="step")
        grid = seaborn.displot(rows, x=column, **options)
        for suffix in ("pdf", "svg"):
            grid.savefig(f"{sys.argv[2]}/{task}-{column}.{suffix}")
"""


def line(name, store, scratch):
    count = sum(path.read_bytes().count(b"\n") for path in store.glob("rows/*"))
    ours = timed_python("-m", "annealbench", "report", store).wall
    peer = timed_python("-c", PEER, store, scratch).wall
    size = (store / "report.html").stat().st_size / 1e6
    figures = len(list(store.glob("report-figures/*.pdf")))
    return name, f"{count:,}", f"{ours:.1f}", f"{size:.1f}", figures, f"{peer:.1f}"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        stores = {"The default experiment": Path(scratch, "default")}
        whole = timed_python("-m", "annealbench", "run", f"out={scratch}/default").wall
        made_up = {
            "Made up: 4 tasks, 200 settings": sweep("abcd", instances=25, samplers=22, efforts=9),
            "Made up: 2,000 families": sweep(sizes=range(1, 2001), instances=10, samplers=1),
        }
        for index, (name, rows) in enumerate(made_up.items()):
            stores[name] = write_store(Path(scratch, str(index)), rows)
        print_table(
            ["Store", "Rows", "Report, s", "Page, MB", "Figures", "Peer, s"],
            (line(name, store, scratch) for name, store in stores.items()),
        )
    print(f"The whole default experiment, with its report, takes {whole:.0f} s.")


if __name__ == "__main__":
    main()
