"""The script that `second_compiler.py` runs. Its argument is that process's `warp.config`, as JSON."""

import json
import os
import sys
import threading

import warp as wp


def _end_with_the_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    config = json.loads(sys.argv[1])
    cache = config.pop("kernel_cache_dir")
    for key, value in config.items():  # They are part of each module's hash, which is how the cache finds it.
        if getattr(wp.config, key) != value:
            setattr(wp.config, key, value)
    wp.init()
    wp.config.kernel_cache_dir = cache
    import newton

    builder = newton.ModelBuilder()
    builder.add_shape_box(builder.add_body())
    newton.solvers.SolverSteel(builder.finalize(device="cpu"))
    os._exit(0)  # The parent is waiting, and an orderly exit takes a second.


if __name__ == "__main__":
    main()
