# SPDX-License-Identifier: GPL-2.0
"""Prints a thread's branches and calls. libdstrace finds them, and GDB names their addresses."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from ctypes import POINTER, byref, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import gdb

from .library import (ENTRY_NOTES, ENTRY_UNSEEN, EXIT_NOTES, FROM_HIDDEN, INSTRUCTIONS_THAT_LEAVE,
                      ITEM_BRANCHES, ITEM_GAP, TO_HIDDEN, CursorOptions, Enter, Frame, Item, Leave,
                      Observer, call, library, opened, sized, text)

SYSCALL_LENGTH = 2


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
    loss = library().dstrace_loss_info(item.loss).contents
    cause = item.cause if loss.lost_data else loss.explanation
    return f"[gap: {text(loss.name)}{f': {text(cause)}' if cause else ''}]"


def describe_rename(old: bytes, new: bytes) -> str:
    return f"[renamed from {text(old)} to {text(new)}]"


@dataclass
class Step:
    """A branch, whose source is None if that is the kernel; or else a gap."""

    thread_name: bytes
    space: int = 0
    source: int | None = None
    target: int = 0
    gap: str = ""


@dataclass
class Call:
    depth: int
    frame: Any
    exit: int | None = None
    times: int = 1

    def identity(self) -> tuple[int | None, ...]:
        frame = self.frame
        return self.depth, frame.address, frame.site, frame.depth_guessed, frame.too_deep, self.exit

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
        notes = (ENTRY_NOTES.get(frame.entry), frame.guessed and "guessed",
                 frame.depth_guessed and "depth guessed",
                 frame.too_deep and "deeper calls not followed", EXIT_NOTES.get(self.exit or 0))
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

    def goes_on(self, calls: c_void_p, was: tuple[int, int], here: tuple[int, int]) -> bool:
        """Whether a thread that was at one place, and is back from the kernel, has only run on."""
        first, second = self.locate(*was), self.locate(*here)
        if not first or not second or first.contents.object != second.contents.object:
            return False
        if first.contents.function or second.contents.function:
            return bool(first.contents.function == second.contents.function)
        (space, address), target = was, here[1]
        while address < target:
            found = library().dstrace_calls_instruction(calls, c_void_p(space), c_uint64(address))
            if not found or not found.contents.length:
                return True
            if found.contents.kind in INSTRUCTIONS_THAT_LEAVE:
                return False
            address += found.contents.length
        return address in (target, target + SYSCALL_LENGTH)

    def steps(self, count: int, calls: c_void_p) -> list[Step]:
        """The last @count branches and gaps.

        A return from the kernel is left out if the thread resumes in the same function, as it
        does after each of GDB's stops.
        """
        window = 2 * count + 64
        while True:
            steps: list[Step] = []
            seen, was = 0, None
            for item in self.items(window):
                name = item.thread_name
                if item.type == ITEM_GAP:
                    steps.append(Step(name, gap=describe_gap(item)))
                for branch in item.branches[:item.count] if item.type == ITEM_BRANCHES else ():
                    seen += 1
                    here = item.space, branch.source if branch.flags & TO_HIDDEN else branch.target
                    if not branch.flags & (FROM_HIDDEN | TO_HIDDEN):
                        steps.append(Step(name, item.space, branch.source, branch.target))
                    elif branch.flags & FROM_HIDDEN and was and not self.goes_on(calls, was, here):
                        steps.append(Step(name, item.space, None, branch.target))
                    was = here
            if len(steps) >= count or seen < window:
                return steps[-count:]
            window *= 4

    def print_history(self, count: int, with_addresses: bool) -> None:
        def place(space: int, address: int | None) -> str:
            if address is None:
                return "[kernel]"
            return describe(address, self.locate(space, address), with_addresses)

        with opened("calls", self.symbols) as calls:
            steps = self.steps(count, calls)
        if not steps:
            print("No branch has been recorded.")
            return
        if len(steps) < count and self.thread.contents.overwritten:
            print("      [earlier branches were not kept]")
        last = steps[0]
        for age, step in zip(range(len(steps), 0, -1), steps):
            if step.thread_name != last.thread_name:
                print(f"      {describe_rename(last.thread_name, step.thread_name)}")
            line = step.gap or (
                f"{place(step.space, step.source):40} -> {place(step.space, step.target)}")
            print(f"{age:4}  {line}")
            last = step
        if last.source is not None and is_loaded(last.source, self.locate(last.space, last.source)):
            print_source(last.source)

    def calls(self, window: int) -> tuple[list[Call | str], bool]:
        """The rows of the tree, and whether the calls that are open have no other callers."""
        rows: list[Call | str] = []
        stack: list[Call] = []
        name, whole, seen = None, False, 0

        def enter(_context: int, state: Any, frame: Any) -> None:
            nonlocal whole
            whole = state.contents.whole
            stack.append(Call(len(stack), Frame.from_buffer_copy(frame.contents)))
            rows.append(stack[-1])

        def leave(_context: int, _state: Any, frame: Any, how: int) -> None:
            ended = stack.pop()
            ended.frame, ended.exit = Frame.from_buffer_copy(frame.contents), how
            before = rows[-2] if len(rows) > 1 and rows[-1] is ended else None
            if isinstance(before, Call) and before.identity() == ended.identity():
                before.times += 1
                rows.pop()

        # Two passes: the first learns from the returns which calls were open at the trace's start.
        observer = sized(Observer, enter=Enter(enter), leave=Leave(leave))
        with opened("calls", self.symbols) as calls:
            call("calls_rewind", calls, None)
            call("calls_set_last", calls, self.thread, c_uint64(window))
            for item in self.items(window):
                call("calls_feed", calls, byref(item))
            call("calls_rewind", calls, observer)
            call("calls_set_last", calls, self.thread, c_uint64(window))
            state = None
            for item in self.items(window):
                if name not in (None, item.thread_name):
                    rows.append(describe_rename(name or b"", item.thread_name))
                name = item.thread_name
                seen += item.count
                call("calls_feed", calls, byref(item))
                if item.type == ITEM_GAP:
                    rows.append(describe_gap(item))
                state = library().dstrace_calls_stack(calls, byref(item))
            # A frame can gain marks while it is open.
            for index, row in enumerate(stack):
                row.frame = Frame.from_buffer_copy(
                    library().dstrace_stack_frame(state, c_size_t(index)).contents)
        return rows, whole and seen < window

    def print_calls(self, count: int, window: int) -> None:
        rows, whole = self.calls(window)
        if rows and not whole:
            print("[any earlier callers are not in the trace]")
        skipping = False
        for index, row in enumerate(rows):
            shown = index >= len(rows) - count or (isinstance(row, Call) and row.exit is None)
            if shown or not skipping:
                print(row if shown else "  ...")
            skipping = not shown
        if not rows:
            print("No call has been recorded.")
