/* SPDX-License-Identifier: GPL-2.0 */
/* The printer hands items to a format, and holds what every format needs to print them. */
#ifndef PRINTER_H
#define PRINTER_H

#include <errno.h>

#include "print/labels.h"
#include "print/terminal.h"
#include "show_format.h"
#include "show_options.h"

/* What has been printed of a thread. */
struct printed_thread {
	bool begun;
	bool shares_id;	      /* with another thread; only JSON sets this */
	uint64_t switched;    /* the time of its last switch, or 0 */
	uint64_t last_target; /* where its last branch led, or 0 */
	const struct dstrace_moment
		*open_fault; /* its stack ends in the handler of this; or NULL */
};

struct printer {
	const struct dstrace_trace *trace;
	const struct dstrace_kind_info *backend;
	const struct show_options *options;
	const struct palette *palette;
	struct labels labels;
	struct dstrace_item previous;	/* all zeros before the first */
	struct printed_thread *threads; /* by index; as of the previous item */
	uint64_t fiber;			/* whose tree is being printed, or 0 */
	uint64_t previous_fiber;
	bool in_loop; /* a round of a folded loop is being printed */
	struct output out;
};

/* Prints @item in the chosen format. */
void printer_print_item(struct printer *printer, const struct dstrace_item *item);

/* Makes @item the previous one. Call it after printing for @item through any other op. */
void printer_note_printed(struct printer *printer, const struct dstrace_item *item);

/* The innermost inlined call at @location. NULL if there is none, or if @location is NULL. */
const struct dstrace_inlined *printer_inlined(struct printer *printer,
					      const struct dstrace_location *location);

/* The words that every format uses for how a function was entered and left. */
const char *printer_entry_name(enum dstrace_entry entry);
const char *printer_exit_name(enum dstrace_exit exit);

#endif
