# SPDX-License-Identifier: GPL-2.0
"""Prints a thread's branches and calls. libdstrace finds them, and GDB names their addresses."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from ctypes import POINTER, byref, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import gdb

from .library import (ENTRY_NOTES, ENTRY_UNSEEN, EXIT_NOTES, FROM_HIDDEN, ITEM_BRANCHES, ITEM_GAP,
                      TO_HIDDEN, CursorOptions, Enter, Frame, Item, Leave, Observer, call, library,
                      opened, sized, text)


def is_loaded(address: int, location: Any) -> bool:
    """False if an exec or a dlclose has since replaced the file whose code ran at @address."""
    ran = location.contents.object if location else None
    if not ran or not ran.startswith(b"/") or not os.path.exists(ran):
        return True
    loaded = gdb.solib_name(address) or gdb.selected_inferior().progspace.filename
    return loaded is not None and (not os.path.exists(loaded) or os.path.samefile(loaded, ran))


def describe(address: int, location: Any, with_address: bool = False, after: bool = False) -> str:
    """Names @address. With @after it is a return address, and gets the line of its call."""
    if not is_loaded(address, location):
        function, path = location.contents.function, os.path.basename(location.contents.object)
        return f"{address:#x} {text(function or b'??')} in {text(path)}, no longer loaded"
    symbol = gdb.format_address(address).partition(" <")[2][:-1]  # type: ignore[attr-defined]
    place = gdb.find_pc_line(address - after)
    words = [f"{address:#x}" if with_address or not symbol else "", symbol]
    if place.symtab:
        words.append(f"at {os.path.basename(place.symtab.filename)}:{place.line}")
    return " ".join(filter(None, words))


def print_source(address: int) -> None:
    place = gdb.find_pc_line(address)
    with contextlib.suppress(OSError):
        if place.symtab and place.line:
            with open(place.symtab.fullname(), errors="replace") as source:
                for line in itertools.islice(source, place.line - 1, place.line):
                    print(f"{place.line}\t{line.rstrip()}")


def describe_gap(item: Any) -> str:
    cause = f": {text(item.cause)}" if item.cause else ""
    return f"[gap: {text(library().dstrace_loss_name(item.loss))}{cause}]"


@dataclass
class Call:
    depth: int
    frame: Any
    exit: int | None = None
    times: int = 1

    def identity(self) -> tuple[int | None, ...]:
        return self.depth, self.frame.address, self.frame.site, self.exit

    def __str__(self) -> str:
        frame = self.frame
        words = [describe(frame.address, frame.location).partition(" at ")[0]]
        if frame.entry == ENTRY_UNSEEN:
            words[0] = words[0].rpartition("+")[0] or words[0]
        if self.times > 1:
            words.append(f"({self.times} times)")
        if frame.site_location:
            site = describe(frame.site, frame.site_location, after=frame.entry == ENTRY_UNSEEN)
            words.append(f"from {site}")
        notes = ENTRY_NOTES.get(frame.entry), EXIT_NOTES.get(self.exit or 0)
        words += [f"({note})" for note in notes if note]
        return f"{'*' if self.exit is None else ' '} {'  ' * self.depth}{' '.join(words)}"


@dataclass
class Path:
    """What one thread did, in a snapshot."""

    trace: c_void_p
    symbols: c_void_p
    thread: Any

    def items(self, last: int) -> Iterator[Any]:
        item = POINTER(Item)()
        options = sized(CursorOptions, thread=self.thread, last=last)
        with opened("cursor", self.trace, options) as cursor:
            while call("cursor_next", cursor, byref(item)):
                yield item.contents

    def locate(self, space: int, address: int) -> Any:
        return library().dstrace_symbols_find(self.symbols, c_void_p(space), c_uint64(address))

    def same_function(self, *places: tuple[int, int]) -> bool:
        first, second = (self.locate(*place) for place in places)
        return bool(first and second and first.contents.function == second.contents.function)

    def steps(self, count: int) -> list[str | tuple[int, int | None, int]]:
        """The last @count branches and gaps.

        A return from the kernel is left out if the thread resumes in the same function, as it
        does after each of GDB's stops.
        """
        window = 2 * count + 64
        while True:
            steps: list[str | tuple[int, int | None, int]] = []
            seen, was = 0, None
            for item in self.items(window):
                if item.type == ITEM_GAP:
                    steps.append(describe_gap(item))
                for branch in item.branches[:item.count] if item.type == ITEM_BRANCHES else ():
                    seen += 1
                    here = item.space, branch.source if branch.flags & TO_HIDDEN else branch.target
                    if not branch.flags & (FROM_HIDDEN | TO_HIDDEN):
                        steps.append((item.space, branch.source, branch.target))
                    elif branch.flags & FROM_HIDDEN and was and not self.same_function(was, here):
                        steps.append((item.space, None, branch.target))
                    was = here
            if len(steps) >= count or seen < window:
                return steps[-count:]
            window *= 4

    def print_history(self, count: int, with_addresses: bool) -> None:
        def place(space: int, address: int | None) -> str:
            if address is None:
                return "[kernel]"
            return describe(address, self.locate(space, address), with_addresses)

        steps = self.steps(count)
        for age, step in zip(range(len(steps), 0, -1), steps):
            if not isinstance(step, str):
                step = f"{place(step[0], step[1]):40} -> {place(step[0], step[2])}"
            print(f"{age:4}  {step}")
        if not steps:
            print("No branch has been recorded.")
        elif not isinstance(steps[-1], str):
            space, source, _ = steps[-1]
            if source is not None and is_loaded(source, self.locate(space, source)):
                print_source(source)

    def calls(self, window: int) -> list[Call | str]:
        rows: list[Call | str] = []
        stack: list[Call] = []

        def enter(_context: int, _stack: int, frame: Any) -> None:
            stack.append(Call(len(stack), Frame.from_buffer_copy(frame.contents)))
            rows.append(stack[-1])

        def leave(_context: int, _stack: int, _frame: Any, how: int) -> None:
            ended = stack.pop()
            ended.exit = how
            before = rows[-2] if len(rows) > 1 and rows[-1] is ended else None
            if isinstance(before, Call) and before.identity() == ended.identity():
                before.times += 1
                rows.pop()

        # Two passes: the first learns from the returns which calls were open at the trace's start.
        observer = sized(Observer, enter=Enter(enter), leave=Leave(leave))
        with opened("calls", self.symbols) as calls:
            for watcher in None, observer:
                call("calls_rewind", calls, watcher)
                for item in self.items(window):
                    call("calls_feed", calls, byref(item))
                    if watcher and item.type == ITEM_GAP:
                        rows.append(describe_gap(item))
        return rows

    def print_calls(self, count: int, window: int) -> None:
        rows = self.calls(window)
        skipping = False
        for index, row in enumerate(rows):
            shown = index >= len(rows) - count or (isinstance(row, Call) and row.exit is None)
            if shown or not skipping:
                print(row if shown else "  ...")
            skipping = not shown
        if not rows:
            print("No call has been recorded.")
