"""Whether a CPU graph may run on two threads at once.

On the CPU, Warp keeps one pointer to the memory of tiles for a whole module, and native snippets may have static
scratch arrays. Two threads in such a kernel corrupt each other, or crash. Warp does not say which kernels those are,
so this reads the C++ that it generated for them.
"""

import functools
import re
from pathlib import Path
from typing import Any

_FUNCTION = re.compile(r"^static [^;=(\n]*?(\w+)\(", re.MULTILINE)
_SHARED = re.compile(r"\btile_|WP_TILE_SHARED|\bstatic\s+(?!const)")
_COMMENT, _CALL = re.compile(r"//.*"), re.compile(r"\b(\w+_\d+)\(")


def is_reentrant(graph: Any) -> bool:
    """A kernel whose source is not in the cache counts as one that is not."""
    capture = graph._apic_capture
    return all(
        _is_reentrant(capture.collected_modules[kernel["module_hash"]]["binary_path"], kernel["forward_name"])
        for kernel in capture.collected_kernels.values()
    )


@functools.cache
def _is_reentrant(binary: str | None, entry: str) -> bool:
    bodies, seen = _functions(binary), set()
    waiting = [entry.removesuffix("_forward") + "_kernel_forward"]
    if waiting[0] not in bodies:
        return False
    while waiting:
        seen.add(name := waiting.pop())
        code = _COMMENT.sub("", bodies[name])
        if _SHARED.search(code):
            return False
        waiting += set(_CALL.findall(code)) & bodies.keys() - seen
    return True


@functools.lru_cache(maxsize=4)
def _functions(binary: str | None) -> dict[str, str]:
    """The code of each function of a module, by name. Overloads share one."""
    bodies: dict[str, str] = {}
    for source in Path(binary).parent.glob("*.cpp") if binary else ():
        _, *pieces = _FUNCTION.split(source.read_text(errors="replace"))
        for name, code in zip(pieces[::2], pieces[1::2], strict=True):
            bodies[name] = bodies.get(name, "") + code
    return bodies
