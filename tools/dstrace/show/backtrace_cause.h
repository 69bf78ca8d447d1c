/* SPDX-License-Identifier: GPL-2.0 */
/* Words for the signal of a moment: where it came, and what lay at the address of a fault. */
#ifndef BACKTRACE_CAUSE_H
#define BACKTRACE_CAUSE_H

#include "printer.h"

#define SIGNAL_NAME_ROOM 24

/* Writes "SIGSEGV" or "signal 40". Returns @name. */
char *cause_signal_name(char name[SIGNAL_NAME_ROOM], int signal);

/* A word for programs to read. */
const char *cause_memory_name(enum dstrace_memory memory);

/*
 * Prints "was killed by ..." or "took ...", and a newline. @fault is in its handler, and @last is
 * the thread's last moment. Either may be NULL, but without @fault, @last must be fatal.
 */
void cause_print(struct printer *printer, const struct dstrace_moment *fault,
		 const struct dstrace_moment *last);

/* Writes ": address ..." or the like, or "" if the signal tells no more. */
void cause_explain(char *text, size_t size, const struct dstrace_moment *moment);

#endif
