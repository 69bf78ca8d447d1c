# SPDX-License-Identifier: GPL-2.0
"""Compares ./dstrace.data with what GDB and elfutils say of the same program.

Run it as: gdb -batch -x judge.py PROGRAM. It prints each difference, and fails if there is one.
"""

import json
import os
import re
import subprocess
import traceback
from collections import Counter
from typing import Any, Iterator, NamedTuple

import gdb

PROGRAM = os.path.realpath(gdb.objfiles()[0].filename or "")
POINT = os.environ.get("POINT", "point")
OURS = re.compile(r"(tour|other)\.\w+$")
PASSAGE = r"[@$]plt|_PROCEDURE_LINKAGE|(indirect|return)_thunk|retpoline"
PART = re.compile(r"\.(cold|warm|eh|__part|org)(\.\d+)*$")


class Frame(NamedTuple):
    name: str  # empty outside the tour, where a function may have many
    place: str
    inlined: bool


Stack = tuple[Frame, ...]


def output(*command: str, text: str = "", check: bool = True) -> str:
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=check)
    return done.stdout


def last_word(name: str) -> str:
    """What DWARF and a symbol have in common: no scope, types, parameters or clone suffix."""
    name = re.sub(r" \[clone .*|\.(part|isra|constprop|lto_priv|llvm|abi0)\b.*", "", name)
    name = re.sub(r"^(\w+)\.\d+$", r"\1", name)
    name = re.sub(r"::h[0-9a-f]{16}$", "", name.replace("operator()", "operator"))
    name = re.sub(r"\{+closure(#\d+)?\}+|_\$u7b\$\$u7b\$closure[\w$]+", "closure", name)
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)|\[[^][]*\]", "", name)) != name:
        name = shorter
    return str(re.findall(r"[\w~]+", name.removesuffix(" const"))[-1])


def whole(name: str) -> str:
    return name if name == "main.cold" and POINT == "main.point" else PART.sub("", name)


def make_frame(name: str, file: str, line: int, inlined: bool) -> Frame:
    if OURS.search(file):
        return Frame(last_word(name), f"{os.path.basename(file)}:{line}", inlined)
    # Here GDB may give the line of the last statement, not of the call. judge_names() has those.
    return Frame("", os.path.basename(file) or "?", inlined)


def callers_to_main(frames: list[Frame]) -> Stack:
    mains = [i for i, frame in enumerate(frames) if frame.name == "main"]
    return tuple(frames[1 : mains[-1] + 1 if mains else None])


# GDB knows of a tail call only if there was no other way, so both sides leave those out.
def gdb_stack() -> Stack:
    frames: list[Frame] = []
    pending: list[Frame] = []
    frame: Any = gdb.newest_frame()
    while frame:
        line, inlined = frame.find_sal(), frame.type() == gdb.INLINE_FRAME
        file = line.symtab.filename if line.symtab else ""
        pending.append(make_frame(frame.name() or "unknown", file, line.line, inlined))
        if not inlined:
            frames += pending if frame.type() != gdb.TAILCALL_FRAME else []
            pending = []
        frame = frame.older()
    return callers_to_main(frames)


def gdb_stacks() -> Counter[Stack]:
    stacks: Counter[Stack] = Counter()
    gdb.execute("starti", to_string=True)
    gdb.execute("set language c")
    gdb.execute("handle SIGURG nostop noprint", to_string=True)
    gdb.Breakpoint(f"*'{POINT}'", internal=True).silent = True
    gdb.execute("continue", to_string=True)
    while gdb.selected_inferior().pid:
        stacks[gdb_stack()] += 1
        gdb.execute("continue", to_string=True)
    return stacks


def our_stacks() -> Counter[Stack]:
    stacks: Counter[Stack] = Counter()
    report = json.loads(output("dstrace", "show", "--callers", POINT, "--format", "json"))
    for stack in report["stacks"]:
        frames, jumped = [], False
        for at in stack["frames"]:
            inlined = at["entry"] == "inlined"
            if not jumped:
                name = at.get("function") or "unknown"
                frames.append(make_frame(name, at.get("file", ""), at.get("line", 0), inlined))
            if not inlined:
                jumped = at["entry"] == "tail-call"
        stacks[callers_to_main(frames)] += stack["count"]
    return stacks


def judge_stacks() -> Iterator[str]:
    ours, theirs = our_stacks(), gdb_stacks()
    if sum(theirs.values()) < 5:
        yield f"GDB stopped only {sum(theirs.values())} times"
    for who, stacks in ("dstrace", ours - theirs), ("GDB", theirs - ours):
        for stack, count in stacks.items():
            frames = (f"{f.name} {f.place}{' (inlined)' * f.inlined}".strip() for f in stack)
            yield f"only {who}, {count} times: {' < '.join(frames)}"


def locate(offsets: list[int]) -> Iterator[tuple[str, int]]:
    """The section and the address of each offset in the program."""
    rows = re.findall(r"\] (\S+) +PROGBITS +(\w+) (\w+) (\w+)", output("readelf", "-SW", PROGRAM))
    for offset in offsets:
        yield next(
            (name, int(address, 16) + offset - int(start, 16))
            for name, address, start, size in rows
            if 0 <= offset - int(start, 16) < int(size, 16)
        )


def addr2line(tool: str, options: str, addresses: list[int]) -> list[list[str]]:
    """The lines that it prints for each address. It fails where there is no source line."""
    text = "".join(f"{address:#x}\n" for address in addresses)
    answers = output(tool, "-a", options, "-e", PROGRAM, text=text, check=False)
    parts = re.split(r"^0x[0-9a-f]+\n", answers, flags=re.MULTILINE)
    return [answer.splitlines() for answer in parts[1:]]


def judge_name(at: Any, address: int, symbol: str, calls: list[str]) -> Iterator[str]:
    """`calls` has a function and a line for each inlined call, and then for the real one."""
    function, line = calls[-2], calls[1]
    aliases = (whole(function), whole(symbol.split("+0x")[0]))
    name = at.get("function") or ""
    offset = int(at.get("function_offset", "0"), 16)
    ours = f"{os.path.basename(at['file'])}:{at['line']}" if at.get("line") else "?"
    place = re.match(r"(?:.*/)?([^/:]+:[1-9]\d*)", line)
    if ours != (place[1] if place else "?"):
        yield f"{address:#x} is at {line}, not at {ours}"
    if not name or offset != int((symbol.split("+0x") + ["0"])[1], 16):
        yield f"{address:#x} is {symbol}, not {name}+{offset:#x}"
    elif OURS.search(at.get("file", "")) and last_word(name) not in map(last_word, aliases):
        yield f"{address:#x} is in {function}, not in {name}"


def judge_names() -> Iterator[str]:
    """Every address of the program that a branch left from."""
    rows = json.loads(output("dstrace", "hist", "--by", "addr", "--format", "json"))["rows"]
    places = [row["at"] for row in rows if row["at"] and row["at"].get("object") == PROGRAM]
    sections, addresses = zip(*locate([int(at["offset"], 16) for at in places]))
    questions = ("eu-addr2line", "-S"), ("eu-addr2line", "-ifC"), ("addr2line", "-ifC")
    answers = (addr2line(tool, options, list(addresses)) for tool, options in questions)
    for at, section, address, (symbol, _), calls, second in zip(
        places, sections, addresses, *answers, strict=True
    ):
        if (at.get("function") or "").endswith("@plt") != ("plt" in section):
            yield f"{address:#x} in {section} is named {at.get('function')}"
        # elfutils is lost where .debug_aranges has no entry, as in Go. Then binutils decides.
        elif "plt" not in section and any(judge_name(at, address, symbol, second)):
            yield from judge_name(at, address, symbol, calls)


def judge_frames() -> Iterator[str]:
    """The whole tree: no stub, thunk or part has a frame, and no function jumps into itself."""
    names = set()
    for line in output("dstrace", "export", "--format", "folded").splitlines():
        path = line.rpartition(" ")[0].split(";")[1:]
        names |= set(path)
        if "work;work" in line:
            yield f"a part has a frame in {line}"
    unnamed = re.escape(os.path.basename(PROGRAM)) + r"\+0x"
    for name in sorted(names):
        if whole(name) != name or re.search(f"{PASSAGE}|{unnamed}", name):
            yield f"{name} has a frame"


def main() -> int:
    try:
        differences = [*judge_names(), *judge_frames(), *judge_stacks()]
    except Exception:  # GDB itself would exit with 0.
        differences = [traceback.format_exc()]
    for difference in differences:
        print(f"differs: {difference}")
    print(f"judged, with {len(differences)} differences")
    return bool(differences)


gdb.execute(f"quit {main():d}")
