# SPDX-License-Identifier: GPL-2.0
"""Adds the dstrace commands to GDB 13 or later. Load it with "source", and see "help dstrace"."""


# All sourced scripts share one namespace, so the commands live in a package.
def load_dstrace() -> None:
    import importlib
    import os
    import sys

    before = sys.path, sys.dont_write_bytecode
    sys.path = [os.path.dirname(os.path.realpath(__file__)), *sys.path]
    sys.dont_write_bytecode = True
    try:
        importlib.import_module("dstrace_gdb")
    finally:
        sys.path, sys.dont_write_bytecode = before


load_dstrace()
