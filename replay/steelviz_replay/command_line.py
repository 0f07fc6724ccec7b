"""The `--record` and `--device` flags of a script."""

import argparse
import sys
from pathlib import PurePath

_HOSTS = {"pytest", "py.test", "ipykernel", "ipykernel_launcher", "colab_kernel_launcher"}


def is_own() -> bool:
    """False when the command line belongs to a notebook's kernel or to pytest."""
    program = PurePath(sys.argv[0] if sys.argv else "")
    name = program.parent.name if program.name == "__main__.py" else program.name
    return name.removesuffix(".py").removesuffix(".exe") not in _HOSTS


def own_arguments() -> list[str]:
    return sys.argv[1:] if is_own() else []


def script_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--record", metavar="OUT.json", help="write the replay to this file")
    parser.add_argument("--device", help="cpu, cuda or cuda:N (default: CUDA if there is one)")
    return parser
