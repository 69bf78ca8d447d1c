# SPDX-License-Identifier: GPL-2.0
"""Traces the threads of GDB's inferiors, following GDB's events as they start and exit."""

import contextlib
import itertools
import os
from collections.abc import Callable
from ctypes import c_size_t, c_void_p
from typing import Any

import gdb

from .library import TRACE_USER, RecorderOptions, SymbolsOptions, call, library, opened, sized
from .path import Path

MIN_BRANCHES = 256
DEFAULT_BRANCHES = 20000


class Recording:
    """The trace of one process. end() keeps a snapshot of it in memory, and closes the device."""

    def __init__(self, pid: int, backend: int, kept: int) -> None:
        self.pid = pid
        self.tids: set[int] = set()
        self.window = max(kept, DEFAULT_BRANCHES)
        self.live = contextlib.ExitStack()
        self.ended = contextlib.ExitStack()
        self.final: c_void_p | None = None
        self.recorder = self.live.enter_context(opened("recorder", sized(
            RecorderOptions, kind=backend, flags=TRACE_USER, last=kept or MIN_BRANCHES,
            history=0 if kept else DEFAULT_BRANCHES)))

    def add(self, tid: int) -> None:
        self.tids.add(tid)
        call("recorder_add_tracee", self.recorder, tid)

    def snapshot(self, tid: int) -> contextlib.AbstractContextManager[c_void_p]:
        if self.final:
            return contextlib.nullcontext(self.final)
        return opened("trace", self.recorder, tid, by="recorder_snapshot")

    def end(self) -> None:
        self.final = self.final or self.ended.enter_context(self.snapshot(0))
        self.live.close()

    def close(self) -> None:
        self.live.close()
        self.ended.close()

    def show(self, tid: int, show_path: Callable[[Path], None]) -> None:
        """Calls @show_path for thread @tid, or for every thread if @tid is 0."""
        with self.snapshot(tid) as trace, opened("symbols", trace, sized(SymbolsOptions)) as names:
            listed = (library().dstrace_trace_thread(trace, c_size_t(i)) for i in itertools.count())
            threads = [thread for thread in itertools.takewhile(bool, listed)
                       if thread.contents.tid == tid or not tid and thread.contents.tid in self.tids]
            if not threads:
                raise gdb.GdbError("dstrace: this thread has not been traced")
            for thread in threads[-1:] if tid else threads:
                if not tid:
                    print(f"Thread {thread.contents.tid}:")
                show_path(Path(trace, names, thread))


def is_native(inferior: gdb.Inferior) -> bool:
    connection = inferior.connection  # type: ignore[attr-defined]
    return bool(connection and connection.type == "native")


class Tracer:
    """Keeps a recording for each inferior, from "dstrace start" to "dstrace stop"."""

    def __init__(self) -> None:
        self.recordings: dict[int, Recording] = {}
        self.settings = 0, 0
        self.undo: contextlib.ExitStack | None = None

    def add(self, thread: gdb.InferiorThread, again: bool = False) -> None:
        pid, tid, _ = thread.ptid
        # The shell that starts a program has no thread id yet.
        if not tid or not is_native(thread.inferior):
            return
        # If the main thread exited before the others, GDB announces it again to report the exit.
        if not os.path.exists(f"/proc/{tid}"):
            return
        recording = self.recordings.get(thread.inferior.num)
        if not recording or recording.final or recording.pid != pid:
            if recording:
                self.recordings.pop(thread.inferior.num).close()
            recording = self.recordings[thread.inferior.num] = Recording(pid, *self.settings)
        if again or tid not in recording.tids:
            recording.add(tid)

    def add_all(self) -> None:
        for inferior in gdb.inferiors():
            for thread in inferior.threads():
                self.add(thread)

    def pump(self) -> None:
        for recording in self.recordings.values():
            if not recording.final:
                call("recorder_pump", recording.recorder, None)

    def end(self, inferior: gdb.Inferior) -> None:
        if inferior.num in self.recordings:
            self.recordings[inferior.num].end()

    def listen(self, undo: contextlib.ExitStack, registry: Any, act: Callable[[Any], None]) -> None:
        def handler(event: Any) -> None:
            try:
                act(event)
            except gdb.GdbError as error:
                gdb.write(f"warning: {error}\n", gdb.STDERR)

        registry.connect(handler)
        undo.callback(registry.disconnect, handler)

    def start(self, backend: int, kept: int) -> None:
        inferior = gdb.selected_inferior()
        if self.undo:
            raise gdb.GdbError("dstrace: already tracing; 'dstrace stop' ends that")
        if inferior.pid and not is_native(inferior):
            raise gdb.GdbError("dstrace: only a process on this machine can be traced, "
                               "not a core file or a remote target")
        # Fail now, even without a process, if the module cannot trace with these settings.
        Recording(0, backend, kept).close()
        self.settings = backend, kept
        self.forget()
        with contextlib.ExitStack() as undo:
            undo.callback(self.forget)
            self.add_all()
            undo.pop_all()

        undo = self.undo = contextlib.ExitStack()
        events = gdb.events
        self.listen(undo, events.new_thread, lambda event: self.add(event.inferior_thread, True))
        self.listen(undo, events.cont, lambda _: self.add_all())
        self.listen(undo, events.stop, lambda _: self.pump())
        self.listen(undo, events.new_objfile, lambda _: self.pump())
        self.listen(undo, events.exited, lambda event: self.end(event.inferior))
        # Displaced stepping runs a copy of the instruction under a breakpoint at another address,
        # which would appear in the trace.
        before = {"True": "on", "False": "off"}.get(str(gdb.parameter("displaced-stepping")), "auto")
        gdb.execute("set displaced-stepping off")
        undo.callback(gdb.execute, f"set displaced-stepping {before}")

    def stop(self) -> None:
        if not self.undo:
            raise gdb.GdbError("dstrace: not tracing; 'dstrace start' begins")
        self.undo.close()
        self.undo = None
        for recording in self.recordings.values():
            recording.end()

    def forget(self) -> None:
        while self.recordings:
            self.recordings.popitem()[1].close()

    def selected(self) -> tuple[Recording, int]:
        inferior, thread = gdb.selected_inferior(), gdb.selected_thread()
        recording = self.recordings.get(inferior.num)
        if not recording or inferior.pid not in (0, recording.pid):
            raise gdb.GdbError("dstrace: nothing has been recorded; "
                               "give 'dstrace start', then run the program")
        if thread and thread.is_running():
            raise gdb.GdbError("dstrace: the thread is running; interrupt it first")
        return recording, thread.ptid[1] if thread else 0
