# SPDX-License-Identifier: GPL-2.0
"""The dstrace commands of GDB. Importing this adds them."""

from collections.abc import Callable
from typing import Any

import gdb

from .library import BACKENDS
from .tracer import Tracer

LINES = 20


def parse(argument: str, usage: str, choices: Any = (), counted: bool = True) -> tuple[str, int]:
    """Parses a command's arguments: an optional word from @choices, then an optional count."""
    words = argument.split()
    choice = words.pop(0) if words and words[0] in choices else ""
    count = words.pop() if counted and len(words) == 1 else "0"
    if words or not count.isdecimal() or int(count) >= 1 << 32:
        raise gdb.GdbError(f"Usage: dstrace {usage}")
    return choice, int(count)


class Command(gdb.Command):
    def __init__(self, act: Callable[[str], None]) -> None:
        self.act = act
        self.__doc__ = act.__doc__
        super().__init__(f"dstrace {act.__name__}", gdb.COMMAND_OBSCURE, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        self.act(argument)


class Prefix(gdb.Command):
    """Record the branches of the program with BTS or Processor Trace, and show them."""

    def __init__(self) -> None:
        super().__init__("dstrace", gdb.COMMAND_OBSCURE, gdb.COMPLETE_NONE, True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        raise gdb.GdbError("Usage: dstrace start|stop|history|calls; see 'help dstrace'")


def register(tracer: Tracer) -> None:
    def start(argument: str) -> None:
        """Trace every thread from now on, also new ones and later runs.
Usage: dstrace start [bts|pt] [N]
Each thread keeps its last N branches: by default 20000, or fewer if memory is short."""
        backend, kept = parse(argument, "start [bts|pt] [N]", BACKENDS)
        tracer.start(BACKENDS[backend or "auto"], kept)

    def stop(argument: str) -> None:
        """Stop tracing, and keep what has been recorded.
Usage: dstrace stop"""
        parse(argument, "stop", counted=False)
        tracer.stop()

    def history(argument: str) -> None:
        """Print the thread's last branches, oldest first, and the line that took the last.
Usage: dstrace history [/a] [N]
N is 20 by default, and /a adds addresses. After an exit, every thread is printed."""
        flag, count = parse(argument, "history [/a] [N]", ["/a"])
        recording, tid = tracer.selected()
        recording.show(tid, lambda path: path.print_history(count or LINES, bool(flag)))

    def calls(argument: str) -> None:
        """Print the thread's last calls as a tree.
Usage: dstrace calls [N]
N is 20 by default. Calls that have not returned are always printed, with a star."""
        count = parse(argument, "calls [N]")[1]
        recording, tid = tracer.selected()
        recording.show(tid, lambda path: path.print_calls(count or LINES, recording.window))

    Prefix()
    for act in start, stop, history, calls:
        Command(act)


register(Tracer())
