/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Shows libdw the files of a recording. It searches for none itself. */
#ifndef DSTRACE_UNWIND_MODULES_H
#define DSTRACE_UNWIND_MODULES_H

#include <elfutils/libdwfl.h>

#include <dstrace/symbols.h>

/* What the unwind table says of the frame at an address. */
enum frame_rule {
	RULE_NONE,
	RULE_CALLED,
	RULE_OUTERMOST,
	RULE_SIGNAL, /* the code that a signal handler returns to */
};

/* NULL if there is no memory. It ends with dwfl_end(). */
Dwfl *modules_open(void);

/* Adds the file of @location, which is that of @address, unless it is there or not at hand. */
enum frame_rule modules_find_rule(Dwfl *dwfl, const struct dstrace_location *location,
				  uint64_t address);

#endif
