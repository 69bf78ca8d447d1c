/* SPDX-License-Identifier: GPL-2.0 */
/* Taking the translator's share out of the figures that /proc gives for the process. */
#ifndef DSTRACE_EMU_CALLS_PROC_FIGURES_H
#define DSTRACE_EMU_CALLS_PROC_FIGURES_H

#include "base/state.h"

enum figures {
	NO_FIGURES,
	FIGURES_STATUS,
	FIGURES_STAT,
	FIGURES_STATM,
	FIGURES_LIMITS
};

enum figures figures_in(const char *file_name);

/*
 * With the lock. Writes the program's version of the @line that ends at @end, from the folder of
 * thread @id. Returns the end of that.
 */
char *figures_mend(char *to, const char *line, const char *end, enum figures figures, pid_t id);

#endif
