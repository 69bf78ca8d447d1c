# SPDX-License-Identifier: GPL-2.0
"""GDB's side of "dstrace gdb", which loads it. For a GDB that something else starts:

    source dstrace-replay.py
    target remote | dstrace gdb --serve -i FILE

A recording has no stack pointer, so the frames come from the server, which has followed the calls.
tools/dstrace/gdb/script.c answers the requests.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import gdb
import gdb.unwinder
from gdb.FrameDecorator import FrameDecorator  # type: ignore

api: Any = gdb  # for what its type stubs lack

# As in tools/dstrace/gdb/memory.h.
FRAME_SIZE = 16
FRAME_BASES = {8: 0xDEAD000080000000, 4: 0xD0000000}
FRAME_REACH = 0x10000000

# As in tools/dstrace/gdb/server_state.h.
COMMANDS = dict(step=1, stepi=1, until=1, advance=1, next=2, nexti=2, finish=3) | {"continue": 0}
FINISH_WITH_VALUE = 4

PAST_THE_LAST = -1  # in the register that counts frames
MOST_REAL_FRAMES = 200
OUTERMOST = {"main", "_start", "clone", "clone3", "__clone", "__clone3"}
START_SIZE = 64  # the most that _start takes
FRAME_POINTERS = {"rbp": bytes.fromhex("554889e5"), "ebp": bytes.fromhex("5589e5")}  # push, mov
USELESS_ALWAYS = r"shlib events|jit events"
USELESS_IN_STEPS = USELESS_ALWAYS + r"|(?:longjmp|exception) master"


class FrameId(NamedTuple):
    sp: Any
    pc: Any


class Caller(NamedTuple):
    address: int  # 0 if unknown
    interrupted: bool = False


class Takeover(NamedTuple):
    """The last frame of a stack in memory that the trace agrees with. The rest is the trace's."""

    level: int
    pc: int
    sp: int
    base: int | None


def quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def quote(path: str) -> str:
    return re.sub(r"(\W)", r"\\\1", path)


def wide(number: int) -> Any:
    return gdb.Value(number).cast(gdb.selected_inferior().architecture().integer_type(64, False))


def unsigned(value: Any) -> int:
    return int(value) % (1 << 8 * int(value.type.sizeof))


def function_start(address: int) -> int:
    block = api.current_progspace().block_for_pc(address)
    start = 0
    while block and not block.is_static:
        start, block = block.start, block.superblock
    return start


def frame_base_registers(address: int) -> list[str]:
    """Those that LLVM finds variables by. GDB would call them optimised out, not unavailable."""
    symtab = gdb.find_pc_line(address).symtab
    if not symtab or "clang" not in (symtab.producer or ""):
        return []
    start = function_start(address)
    code = bytes(gdb.selected_inferior().read_memory(start, 8)) if start else b""
    for name, prologue in FRAME_POINTERS.items():
        if prologue in code:
            return ["sp", name]
    return ["sp"]


def physical_frames() -> Iterator[Any]:
    """Those of the selected thread that a call or a signal has made."""
    try:
        frame = api.newest_frame()
        while frame:
            if frame.type() == gdb.NORMAL_FRAME:
                yield frame
            frame = frame.older()
    except gdb.error:
        return


class Replay:
    """One connection to the server."""

    def __init__(self, connection: Any, folder: bytes) -> None:
        self.connection = connection
        self.requests = os.open(folder + b"/requests", os.O_WRONLY)
        self.answers = os.open(folder + b"/answers", os.O_RDONLY)
        self.serial = 0
        self.moving = False  # frames must then be the trace's, or GDB would lose track of them
        self.patient = False  # wait until a long trace is read, to find an old caller
        self.cut_short = False  # a frame that GDB has cached did not wait
        self.data = ""  # what the server last said of the last moment
        self.real: dict[int, Takeover | None] = {}  # by thread
        self.base = 0
        self.callers: list[Caller] = []
        self.last_id = FrameId(None, None)

    def ask(self, request: str) -> str:
        """The serial number passes over the answers to requests that Ctrl-C has cut off."""
        self.serial += 1
        os.write(self.requests, f"${self.serial:x}:{request}#00".encode())
        text = ""
        while f"${self.serial:x}:" not in text or text[-3:-2] != "#":
            more = os.read(self.answers, 1 << 16)
            if not more:
                raise gdb.GdbError("dstrace has ended")
            text += more.decode()
        return text.rpartition("$")[2].partition(":")[2][:-3]

    def caller(self, level: int) -> Caller:
        """Of the frame at that level, in the thread whose stack GDB is unwinding."""
        while level >= len(self.callers):
            known = len(self.callers)
            answer = self.ask(f"callers:{thread_id():x}:{known:x}:{self.patient:d}")
            base, *words = answer.split(",")
            self.base = int(base, 16) - known * FRAME_SIZE
            for word in words:
                if word not in "?~":
                    self.callers.append(Caller(int(word.lstrip("s"), 16), word[0] == "s"))
                elif word == "?" or len(words) == 1:
                    self.cut_short |= word == "~"
                    self.callers.append(Caller(0))
        return self.callers[level]

    def is_outermost(self, frame: Any) -> bool:
        after_entry = frame.pc() - int(self.ask("entry:"), 16)
        if frame.unwind_stop_reason() != gdb.FRAME_UNWIND_SAME_ID:
            return True  # GDB has stopped at main
        return frame.name() in OUTERMOST or 0 <= after_entry < START_SIZE

    def uses_real_stack(self) -> bool:
        return not self.moving and self.data.startswith("1") and thread_id() in self.real

    def unwind(self, pending: Any) -> Any:
        counter = pending.read_register("dstrace_frame")
        level, pc, base = int(counter), pending.read_register("pc"), None
        if level == PAST_THE_LAST:
            return pending.create_unwind_info(self.last_id)
        if not level:
            self.callers = []
        if not level and self.uses_real_stack():
            takeover = self.real[thread_id()]
            if not takeover or (takeover.pc, takeover.sp) != (
                unsigned(pc),
                unsigned(pending.read_register("sp")),
            ):
                return None
            level, base = takeover.level, takeover.base
        caller = self.caller(level)
        after_call = level > 0 and not self.callers[level - 1].interrupted
        frame_id = FrameId(
            wide(base or self.base + level * FRAME_SIZE),
            wide(function_start(unsigned(pc) - after_call)),
        )
        # A script cannot end a stack, but GDB ends it at a frame that is the same as the last.
        if not caller.address:
            self.last_id = frame_id
        info = pending.create_unwind_info(frame_id)
        info.add_saved_register("pc", gdb.Value(caller.address).cast(pc.type))
        if caller.address:
            for name in frame_base_registers(caller.address - 1):
                label = gdb.Value(self.base + (level + 1) * FRAME_SIZE)
                info.add_saved_register(name, label.cast(pc.type))
        outer = level + 1 if caller.address else PAST_THE_LAST
        info.add_saved_register("dstrace_frame", gdb.Value(outer).cast(counter.type))
        return info

    def compare_stacks(self) -> None:
        """At the last moment. A bug may have smashed the stack, and the trace may be short."""
        real: list[tuple[int, int]] = []
        whole = True
        try:
            for frame in physical_frames():
                real.append((frame.pc(), unsigned(frame.read_register("sp"))))
                if len(real) == MOST_REAL_FRAMES:
                    whole = False
                    break
                whole = frame.unwind_stop_reason() == gdb.FRAME_UNWIND_OUTERMOST
        except gdb.error:
            whole = False
        self.callers = []
        for level, (pc, sp) in enumerate(real):
            wanted = self.caller(level).address
            outer = real[level + 1] if level + 1 < len(real) else None
            if not wanted or (outer is None and whole):
                break
            if outer is None or outer[0] != wanted:
                self.real[thread_id()] = Takeover(level, pc, sp, outer[1] if outer else None)
                return
        self.ask(f"real:{thread_id():x}:" + "".join(f"{pc:x}," for pc, _ in real[1:]))

    def check_real_stacks(self) -> None:
        selected, past_main = gdb.selected_thread(), gdb.parameter("backtrace past-main")
        self.real = {int(word, 16): None for word in self.data.split(",")[1:]}
        gdb.set_parameter("backtrace past-main", True)
        for thread in gdb.selected_inferior().threads():
            if thread_id(thread) in self.real:
                thread.switch()
                self.compare_stacks()
        selected.switch()
        gdb.set_parameter("backtrace past-main", past_main)
        gdb.invalidate_cached_frames()

    def follow_data(self) -> None:
        """GDB asks once for each trace frame which memory is available."""
        data = self.ask("data:")
        if data != self.data:
            self.data = data
            quietly("tfind none")
            quietly("tfind start")

    def tell_command(self, command: int, level: int = 0) -> None:
        useless = USELESS_ALWAYS if command == COMMANDS["continue"] else USELESS_IN_STEPS
        listing = quietly("maintenance info breakpoints")
        ours = re.findall(rf"^-\d+ +(?:{useless}) +keep +[yn] +0x(\w+)", listing, re.MULTILINE)
        users = [f"{place.address:x}" for each in api.breakpoints() for place in each.locations]
        lists = ("".join(word + "," for word in words) for words in (users, ours))
        self.ask(f"command:{thread_id():x}:{level:x}:{command}:" + ":".join(lists))

    def before_command(self, command: str) -> None:
        self.patient = command in ("finish", "until", "advance")  # these need a caller
        if self.uses_real_stack():
            self.leave_real_stack()
        if command != "finish":
            self.tell_command(COMMANDS[command])
            return
        frame = api.selected_frame()
        function = frame.function()
        has_value = function and function.type.target().strip_typedefs().code != gdb.TYPE_CODE_VOID
        shows_value = has_value and frame.type() == gdb.NORMAL_FRAME
        level = int(frame.read_register("dstrace_frame"))
        self.tell_command(FINISH_WITH_VALUE if shows_value else COMMANDS[command], level)

    def leave_real_stack(self) -> None:
        """Keeps the selected frame, for "finish". The trace has no frames for these two types."""
        frame, level = gdb.selected_frame().newer(), 0
        while frame:
            level += frame.type() not in (gdb.TAILCALL_FRAME, gdb.SIGTRAMP_FRAME)
            frame = frame.newer()
        self.moving = True
        gdb.invalidate_cached_frames()
        frame = gdb.newest_frame()
        for _ in range(level):
            frame = frame.older() or frame
        frame.select()

    def before_stop_is_shown(self) -> None:
        self.moving = False
        self.follow_data()
        if self.uses_real_stack():
            gdb.invalidate_cached_frames()

    def settle(self) -> None:
        """After a command, whether it has moved or failed."""
        if self.patient and not self.moving:
            return
        self.before_stop_is_shown()
        self.tell_command(COMMANDS["continue"])
        self.patient = True
        if self.cut_short:
            self.cut_short = False
            gdb.invalidate_cached_frames()

    def add_debug_file(self, objfile: Any) -> None:
        if objfile.owner or any(other.owner == objfile for other in gdb.objfiles()):
            return
        # GDB has passed over an installed one only if the user has told it to.
        build_id = objfile.build_id or ""
        if os.path.exists(f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug"):
            return
        path = self.ask("debug:" + objfile.username.encode().hex())
        try:
            if path:
                objfile.add_separate_debug_file(bytes.fromhex(path).decode())
        except gdb.error as error:
            # GDB looks for dwz's shared file by itself. The replay does not depend on it.
            gdb.write(f"warning: {error}\n", gdb.STDERR)

    def use_kept_sources(self) -> None:
        paths = [bytes.fromhex(word).decode() for word in self.ask("sources:").split(",")[:-1]]
        for old, new in zip(paths[::2], paths[1::2]):
            if old:
                quietly(f"set substitute-path {quote(old)} {quote(new)}")
            else:
                quietly(f"directory {quote(new)}")

    def begin(self) -> None:
        quietly("set scheduler-locking on")
        # They are mostly unknown, and GDB words that as an error.
        if gdb.parameter("print entry-values") == "default":
            quietly("set print entry-values no")
        for objfile in gdb.objfiles():
            self.add_debug_file(objfile)
        self.use_kept_sources()
        self.follow_data()
        self.check_real_stacks()
        self.introduce()

    def introduce(self) -> None:
        self.patient = False
        gdb.write(bytes.fromhex(self.ask("greet:")).decode())
        gdb.execute("frame")
        self.settle()


replay: Replay | None = None


def current() -> Replay | None:
    """The session, while GDB is connected to the server."""
    connection = api.selected_inferior().connection
    return replay if replay and replay.connection is connection else None


def thread_id(thread: Any = None) -> int:
    _, lwp, tid = (thread or gdb.selected_thread()).ptid
    return int(lwp or tid)


class Unwinder(gdb.unwinder.Unwinder):  # type: ignore
    def __call__(self, pending: Any) -> Any:
        session = current()
        return session.unwind(pending) if session else None


class Plain(FrameDecorator):  # type: ignore
    """As GDB shows a frame that has no filter."""

    def function(self) -> str:
        return str(self.inferior_frame().name() or "??")


class Interrupted(Plain):
    """GDB takes every caller to stand just after a call."""

    def line(self) -> int | None:
        return int(gdb.find_pc_line(self.inferior_frame().pc()).line) or None


class Backtrace:
    """Says where a signal came, and why a backtrace ends early."""

    name, priority = "dstrace", 100

    @property
    def enabled(self) -> bool:
        session = current()
        return bool(session and (not session.uses_real_stack() or session.real[thread_id()]))

    @enabled.setter
    def enabled(self, _: bool) -> None:
        pass

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        session, frame, last_level = current(), None, 0
        for decorated in frames:
            frame = decorated.inferior_frame()
            level = int(frame.read_register("dstrace_frame"))
            if session and level > last_level and session.caller(level - 1).interrupted:
                gdb.write("    <signal handler called>\n")
                decorated = Interrupted(decorated)
            last_level = level
            yield Plain(decorated)
        if session and frame and not session.is_outermost(frame):
            gdb.write("Backtrace stopped: the recording does not show who called this frame\n")


class Unavailable:
    """The address of a local variable, which GDB has worked out from a frame's made-up one."""

    def to_string(self) -> str:
        return "<unavailable>"


def find_printer(value: Any) -> Unavailable | None:
    if value.type.strip_typedefs().code != gdb.TYPE_CODE_PTR or not current():
        return None
    try:
        distance = unsigned(value) - FRAME_BASES[value.type.sizeof]
    except gdb.error:
        return None
    return Unavailable() if abs(distance) < FRAME_REACH else None


def connected() -> None:
    global replay
    connection = api.selected_inferior().connection
    if current() or not isinstance(connection, gdb.RemoteTargetConnection):
        return
    folder = connection.send_packet("qDstrace")
    if folder:
        replay = Replay(connection, bytes.fromhex(folder.decode()))
        replay.begin()


def resumed(_: Any) -> None:
    session = current()
    if session:
        session.moving, session.patient = True, False


def stopped(_: Any = None) -> None:
    session = current()
    if session and gdb.selected_thread() and gdb.selected_thread().is_stopped():
        session.settle()


def loaded(event: Any) -> None:
    session = current()
    if session:
        session.add_debug_file(event.new_objfile)


class Hook(gdb.Command):
    """For the hooks that dstrace-replay.py defines."""

    def invoke(self, event: str, _: bool) -> None:
        session = current()
        if event == "remote":
            connected()
        elif session and event == "quit":
            quietly("disconnect")  # or GDB would ask whether to kill the process
        elif session and event == "stop":
            session.before_stop_is_shown()
        elif session:
            session.before_command(event)


class Open(gdb.Command):
    """Connects to the server of a recording, given as for "target remote"."""

    def invoke(self, target: str, _: bool) -> None:
        # Without the frame that GDB shows before it knows what is unavailable.
        quietly("with suppress-cli-notifications -- target remote " + target)
        session = current()
        if session:
            session.introduce()


def add_hook(name: str, event: str) -> None:
    """Keeps a hook that the user has."""
    try:
        body = quietly("show user " + name).partition("\n")[2].strip()
    except gdb.error:
        body = ""
    if "dstrace-hook" not in body:
        quietly(f"define {name}\ndstrace-hook {event}\n{body}\nend")


def install() -> None:
    Hook("dstrace-hook", gdb.COMMAND_OBSCURE)
    Open("dstrace-open", gdb.COMMAND_OBSCURE)
    for command in [*COMMANDS, "stop", "quit"]:
        add_hook("hook-" + command, command)
    add_hook("target hookpost-remote", "remote")
    gdb.unwinder.register_unwinder(None, Unwinder("dstrace"), replace=True)
    api.frame_filters[Backtrace.name] = Backtrace()
    gdb.pretty_printers.append(find_printer)
    gdb.events.cont.connect(resumed)
    gdb.events.stop.connect(stopped)
    gdb.events.before_prompt.connect(stopped)
    gdb.events.new_objfile.connect(loaded)
    quietly("set sysroot")
    connected()


install()
