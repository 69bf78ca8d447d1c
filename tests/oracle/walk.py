# SPDX-License-Identifier: GPL-2.0
"""For GDB: "walk COUNT COMMAND" runs a command again and again, and prints the stack after each.

The lines are the same for a live process and for a recording, wherever the files were loaded.
"""

import gdb


def describe() -> str:
    frames = []
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        # GDB infers the first kind from debug information, and makes the second of the kernel's.
        if frame.type() not in (gdb.TAILCALL_FRAME, gdb.SIGTRAMP_FRAME):
            frames.append(f"{frame.name()}:{frame.find_sal().line}+{frame.pc() % 4096:x}")
        frame = frame.older()
    return "at " + " ".join(frames)


class Walk(gdb.Command):
    def invoke(self, arguments: str, _: bool) -> None:
        count, command = arguments.split(maxsplit=1)
        for _step in range(int(count)):
            gdb.execute("with suppress-cli-notifications -- " + command, to_string=True)
            print(describe())


Walk("walk", gdb.COMMAND_USER)
