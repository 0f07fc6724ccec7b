"""The script that expands the xacro file in its argument, and prints JSON.

xacro has no options for limits, and finds packages only with ROS, so this replaces some of its functions.
"""

import ast
import contextlib
import io
import json
import os
import sys
from pathlib import Path
from typing import Any
from xml.dom import expatbuilder
from xml.etree.ElementTree import tostring

import xacro

from steelviz_replay.errors import SteelvizError, shown
from steelviz_replay.files import read_text
from steelviz_solver.core.errors import SceneError
from steelviz_solver.core.limits import (
    MAX_XACRO_CALLS,
    MAX_XACRO_MEGABYTES,
    MAX_XML_DEPTH,
    MAX_XML_INCLUDES,
    MAX_XML_MEGABYTES,
)
from steelviz_solver.importers.ros_packages import SCHEMES, package_folders, split_uri
from steelviz_solver.importers.xml_files import read_xml

# With the names that start with an underscore, these lead from an expression to the interpreter.
_FRAMES = {"gi_frame", "cr_frame", "ag_frame", "tb_frame"}
_HOOKS = ("abs_filename_spec", "eval_extension", "handle_macro_call", "parse", "safe_eval")


class _Expansion:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._own = {name: getattr(xacro, name) for name in _HOOKS}
        self._files = self._bytes = self._calls = 0
        self.variables: dict[str, None] = {}  # Of the environment, that were set and read.

    def text(self) -> str:
        for name in _HOOKS:
            setattr(xacro, name, getattr(self, name))
        xacro.open = self.open  # For YAML files.
        dict.pop(xacro._global_symbols["python"], "vars")  # It gives any attribute, without naming it.
        text: str = xacro.process_file(str(self._path)).documentElement.toprettyxml(indent="")
        if len(text) > MAX_XML_MEGABYTES * 2**20:
            raise SceneError(f"it expands past the limit of {MAX_XML_MEGABYTES} MB")
        return text

    def eval_extension(self, text: str) -> Any:
        command, name, *_ = *text[2:-1].split(), "", ""
        if command == "find":
            return f"package://{name}"  # Sought only when a file in it is needed: most are Gazebo's.
        if command == "eval":
            raise SceneError("$(eval ...) may run any code, so it is refused. Write ${...} instead")
        if command == "dirname":
            return str(Path(xacro.filestack[-1]).parent)
        if command == "arg" and name not in xacro.substitution_args_context["arg"]:
            raise SceneError(
                f'the argument {shown(name)} has no value. Put <xacro:arg name="..." default="..."/> above its use'
            )
        if command in ("env", "optenv") and name in os.environ:
            self.variables[name] = None
        return self._own["eval_extension"](text)

    def abs_filename_spec(self, name: str) -> Any:
        if not name.startswith(SCHEMES):
            return self._own["abs_filename_spec"](name)
        package, inside = split_uri(name)
        for beside in (Path(xacro.filestack[-1]).parent, self._path.parent):
            for folder in package_folders(package, beside):
                if next(folder.glob(inside), None):
                    return str(folder / inside)
        return name

    def _count(self, name: str) -> Path:
        if not os.path.isfile(name):  # noqa: PTH113 (Path's own raises for a name that is too long.)
            way_out = "Correct the name" + ", or add to $ROS_PACKAGE_PATH" * name.startswith(SCHEMES)
            # xacro passes over this one, where an include is optional.
            raise xacro.XacroException(exc=FileNotFoundError(f"the file {name} is missing. {way_out}"))
        self._files, self._bytes = self._files + 1, self._bytes + Path(name).stat().st_size
        if self._files > MAX_XML_INCLUDES or len(xacro.filestack) > MAX_XML_DEPTH:
            raise SceneError(f"it is past the limits of {MAX_XML_INCLUDES:,} includes, {MAX_XML_DEPTH} deep")
        if self._bytes > MAX_XML_MEGABYTES * 2**20:
            raise SceneError(f"with its includes, it is past the limit of {MAX_XML_MEGABYTES} MB")
        return Path(name)

    def parse(self, _: None, name: str) -> Any:
        try:
            path = self._count(name)
        except xacro.XacroException:
            xacro.filestack.pop()
            raise
        return expatbuilder.parseString(tostring(read_xml(path, is_text=False).root), namespaces=False)

    def open(self, name: str) -> io.StringIO:
        path = self._count(name.removeprefix(os.curdir + os.sep))
        return io.StringIO(read_text(path, max_megabytes=MAX_XML_MEGABYTES))

    def handle_macro_call(self, *arguments: Any) -> Any:
        self._calls += arguments[0].tagName.startswith("xacro:")
        if self._calls > MAX_XACRO_CALLS:
            raise SceneError(f"it is past the limit of {MAX_XACRO_CALLS:,} macro calls")
        return self._own["handle_macro_call"](*arguments)

    def safe_eval(self, expression: str, *scopes: Any) -> Any:
        for node in ast.walk(ast.parse(expression.strip(), "the expression", mode="eval")):
            is_private = isinstance(node, ast.Attribute) and (node.attr.startswith("_") or node.attr in _FRAMES)
            if is_private or (isinstance(node, ast.Name) and node.id.startswith("__")):
                raise SceneError(f"{shown(ast.unparse(node))} reaches into Python itself, so it is refused")
        return self._own["safe_eval"](expression, *scopes)


def _reason(error: BaseException) -> str:
    cause = error
    while isinstance(inner := getattr(cause, "exc", None), BaseException):
        cause = inner
    if isinstance(cause, MemoryError):
        return f"it needs more than the limit of {MAX_XACRO_MEGABYTES:,} MB"
    if isinstance(cause, RecursionError):
        return "a macro or an include leads back to itself without end"
    return " ".join(str(cause if isinstance(cause, SteelvizError) else error).split())[:1000].rstrip(".")


def _answer(path: Path) -> dict[str, Any]:
    expansion, said = _Expansion(path), io.StringIO()
    try:
        with contextlib.redirect_stderr(said), contextlib.redirect_stdout(said):
            text = expansion.text()
    except Exception as error:  # An expression can raise anything.
        inner = xacro.filestack[-1] if xacro.filestack else str(path)
        where = "" if inner == str(path) else f", in {inner}"
        return {"error": f"xacro cannot expand {path}{where}: {_reason(error)}."}
    warnings = dict.fromkeys(line for line in said.getvalue().splitlines() if line.startswith(("warning", "error")))
    notes = [f"xacro: {line[:300]}" for line in list(warnings)[:10]]
    if expansion.variables:
        notes.append(f"xacro read {', '.join(f'${name}' for name in expansion.variables)} from the environment.")
    return {"text": text, "notes": notes}


if __name__ == "__main__":
    if sys.platform == "linux":  # The others do not enforce it.
        import resource

        most = MAX_XACRO_MEGABYTES * 2**20
        with contextlib.suppress(ValueError):  # A lower limit holds already.
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    print(json.dumps(_answer(Path(sys.argv[1]))))
