"""The memory that it takes to write the page of a replay with many worlds."""

import tracemalloc

from benchmarks.crowds import quadrupeds
from steelviz.player.embed import html_page
from steelviz_replay.format import Replay

FEW, MANY = 410, 4096
MOST_GROWTH, MOST_PAGES = 10, 15


def _peak_megabytes(replay: Replay) -> float:
    tracemalloc.start()
    html_page(replay, "page")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def measure() -> bool:
    replays = [quadrupeds(count) for count in (FEW, MANY)]
    sizes = [len(html_page(replay, "page").encode()) / 2**20 for replay in replays]
    peaks = [_peak_megabytes(replay) for replay in replays]
    growth, pages = peaks[1] / peaks[0], peaks[1] / sizes[1]
    print(f"The page of {FEW:,} and of {MANY:,} quadrupeds")
    print(f"  its size        {sizes[0]:7.1f} and {sizes[1]:7.1f} MB")
    print(
        f"  peak memory     {peaks[0]:7.1f} and {peaks[1]:7.1f} MB  {growth:5.1f} times (goal: {MOST_GROWTH} or less)"
    )
    print(f"  the larger takes {pages:.1f} times its size to write (goal: {MOST_PAGES} or less)")
    return growth <= MOST_GROWTH and pages <= MOST_PAGES
