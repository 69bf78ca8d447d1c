# SPDX-License-Identifier: GPL-2.0
"""Bindings for the parts of libdstrace that the GDB commands use, through ctypes."""

import contextlib
import ctypes
import functools
import os
from collections.abc import Iterator
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

import gdb

SONAME = "libdstrace.so.1"
# Where the library is, relative to this file: in a checkout, and when installed under PREFIX.
LIBRARY_PATHS = [
    os.path.join(os.path.dirname(os.path.realpath(__file__)), "../../..", folder, SONAME)
    for folder in ("build/lib", "lib")]

# Copied from <dstrace/*.h>, whose ABI is stable. A struct has its fields up to the last one used.
BACKENDS = {"auto": 0, "bts": 1, "pt": 2}
TRACE_USER = 1
ITEM_BRANCHES, ITEM_GAP = 0, 1
FROM_HIDDEN, TO_HIDDEN = 1, 2
ENTRY_UNSEEN = 0
INSTRUCTIONS_THAT_LEAVE = 3, 4, 5  # jump, call and return
ENTRY_NOTES = {2: "tail call", 3: "signal"}
EXIT_NOTES = {1: "unwound"}


def struct(**fields: Any) -> Any:
    return type("struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


def sized(layout: Any, **values: Any) -> Any:
    return byref(layout(size=ctypes.sizeof(layout), **values))


Error = struct(size=c_size_t, code=c_int, message=ctypes.c_char * 1024)
RecorderOptions = struct(
    size=c_size_t, kind=c_int, flags=c_int, last=c_uint64, buffer=c_uint64, period_us=c_int,
    ranges=c_void_p, range_count=c_size_t, stops=c_void_p, stop_count=c_size_t, pt_terms=c_char_p,
    only_pid=c_int, event=c_char_p, sample_period=c_uint64, min_latency=c_int, history=c_uint64)
Thread = struct(size=c_size_t, index=c_size_t, pid=c_int, tid=c_int, name=c_char_p,
                overwritten=c_uint64)
Branch = struct(source=c_uint64, target=c_uint64, flags=c_uint64)
Item = struct(
    size=c_size_t, type=c_int, cpu=c_int, time=c_uint64, thread=c_void_p, thread_name=c_char_p,
    branches=POINTER(Branch), count=c_size_t, space=c_void_p, loss=c_int, lost=c_uint64,
    sched=c_int, wait_ns=c_uint64, cause=c_char_p)
CursorOptions = struct(size=c_size_t, thread=POINTER(Thread), last=c_uint64)
SymbolsOptions = struct(size=c_size_t, warn=c_void_p, context=c_void_p)
Location = struct(size=c_size_t, index=c_size_t, object=c_char_p, has_offset=ctypes.c_bool,
                  offset=c_uint64, function=c_char_p)
Frame = struct(size=c_size_t, entry=c_int, address=c_uint64, location=POINTER(Location),
               site=c_uint64, site_location=POINTER(Location), time=c_uint64, branches=c_uint64,
               guessed=ctypes.c_bool, depth_guessed=ctypes.c_bool, too_deep=ctypes.c_bool)
Stack = struct(
    size=c_size_t, index=c_size_t, thread=c_void_p, cpu=c_int, depth=c_size_t, too_deep=c_uint64,
    time=c_uint64, branches=c_uint64, address=c_uint64, location=c_void_p, thread_name=c_char_p,
    whole=ctypes.c_bool)
Instruction = struct(size=c_size_t, kind=c_int, length=c_int)
LossInfo = struct(size=c_size_t, name=c_char_p, explanation=c_char_p, lost_data=ctypes.c_bool)
Enter = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Stack), POINTER(Frame))
Leave = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Stack), POINTER(Frame), c_int)
Observer = struct(size=c_size_t, enter=Enter, leave=Leave, context=c_void_p)


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(next((path for path in LIBRARY_PATHS if os.path.exists(path)), SONAME))
    except OSError as error:
        raise gdb.GdbError(f"dstrace: {error}; install libdstrace1, or run make") from None
    loaded.dstrace_trace_thread.restype = POINTER(Thread)
    loaded.dstrace_symbols_find.restype = POINTER(Location)
    loaded.dstrace_loss_info.restype = POINTER(LossInfo)
    loaded.dstrace_calls_instruction.restype = POINTER(Instruction)
    loaded.dstrace_calls_stack.restype = POINTER(Stack)
    loaded.dstrace_stack_frame.restype = POINTER(Frame)
    return loaded


def text(raw: bytes) -> str:
    return "".join(c if c.isprintable() else "?" for c in raw.decode(errors="replace"))


def call(name: str, *arguments: Any) -> int:
    error = Error(size=ctypes.sizeof(Error))
    result: int = getattr(library(), f"dstrace_{name}")(*arguments, byref(error))
    if result < 0:
        raise gdb.GdbError(f"dstrace: {text(error.message)}")
    return result


@contextlib.contextmanager
def opened(kind: str, *arguments: Any, by: str = "") -> Iterator[c_void_p]:
    handle = c_void_p()
    call(by or f"{kind}_open", *arguments, byref(handle))
    try:
        yield handle
    finally:
        getattr(library(), f"dstrace_{kind}_close")(handle)
