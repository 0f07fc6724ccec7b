"""Writing code, and running it as it is written, so that what is still to be said can be read from its builder."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

_WIDTH = 118
_PREAMBLE = """\
import newton
import numpy as np
import warp as wp


def find(labels, name, nth=0):
    return [index for index, label in enumerate(labels) if f"/{label}".endswith(f"/{name}")][nth]


def body(*name):
    return find(builder.body_label, *name)


def shape(*name):
    return find(builder.shape_label, *name)


def joint(*name):
    return find(builder.joint_label, *name)


def dof(*name):
    return builder.joint_qd_start[joint(*name)]


def coordinate(*name):
    return builder.joint_q_start[joint(*name)]

"""


class Writer:
    def __init__(self) -> None:
        self._lines, self._names, self._heading = list[str](), dict[str, Any](), ""
        self.run(_PREAMBLE)

    @property
    def builder(self) -> Any:
        return self._names["builder"]

    def heading(self, text: str) -> None:
        """It is written only if something follows it."""
        self._heading = text

    def comment(self, text: str) -> None:
        self.write(*_as_comment(text))

    def write(self, *lines: str) -> None:
        if self._heading:
            self._lines += ["", *_as_comment(self._heading)]
            self._heading = ""
        self._lines += lines

    def run(self, code: str) -> None:
        exec(code, self._names)  # Users' text is in it only as literals.
        self.write(code)

    def text(self) -> str:
        return "\n".join(self._lines) + "\n"

    def named(self, function: str, index: int, offset: int = 0) -> str:
        """Such as `dof("knee") + 1`. The name is the shortest end of the label that says which is meant."""
        labels = getattr(self.builder, {"body": "body_label", "shape": "shape_label"}.get(function, "joint_label"))
        parts = labels[index].split("/")
        for count in range(1, len(parts) + 1):
            name = "/".join(parts[-count:])
            alike = [at for at, label in enumerate(labels) if f"/{label}".endswith(f"/{name}")]
            if len(alike) == 1 or {labels[at] for at in alike} == {labels[index]}:
                break
        nth = f", {alike.index(index)}" if len(alike) > 1 else ""
        return f"{function}({literal(name)}{nth})" + (f" + {offset}" if offset else "")


def _as_comment(text: str) -> list[str]:
    """Whatever a name in it holds, it stays a comment."""
    return [f"# {line}" for line in textwrap.wrap(re.sub(r"[\s\0]+", " ", text), _WIDTH)]


def literal(value: Any) -> str:
    if isinstance(value, str):
        return repr(value) if re.search("['\"]", value) else f'"{repr(value)[1:-1]}"'
    if value is None or isinstance(value, bool | int):
        return repr(value)
    if np.ndim(value):
        return f"[{numbers(value)}]"
    return str(np.float32(value) + 0).replace("inf", "np.inf")


def numbers(values: Any) -> str:
    return ", ".join(map(literal, np.ravel(np.asarray(values, dtype=float))))


def call(start: str, arguments: Sequence[str]) -> str:
    line = f"{start}({', '.join(arguments)})"
    return line if len(line) <= _WIDTH else f"{start}(\n" + "".join(f"    {each},\n" for each in arguments) + ")"


def transform(pose: Any) -> str:
    values = np.asarray(pose, dtype=float)
    return f"wp.transform(({numbers(values[:3])}), ({numbers(values[3:])}))"
