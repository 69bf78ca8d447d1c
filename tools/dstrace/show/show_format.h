/* SPDX-License-Identifier: GPL-2.0 */
/* The formats in which the items of a trace are printed. */
#ifndef SHOW_FORMAT_H
#define SHOW_FORMAT_H

#include <errno.h>

#include "print/labels.h"
#include "print/output.h"
#include "print/terminal.h"

/* What has been printed of a thread. */
struct thread_progress {
	bool begun;
	uint64_t switched;    /* the time of its last switch, or 0 */
	uint64_t last_target; /* where its last branch led, or 0 */
};

struct printer {
	const struct dstrace_trace *trace;
	const struct palette *palette;
	bool inlined; /* calls are wanted */
	bool in_loop; /* that is folded */
	struct labels labels;
	struct dstrace_item previous;	 /* all zeros before the first */
	struct thread_progress *threads; /* by index; as of the previous item */
	bool registers;			 /* of samples are wanted */
	bool told_of_skid;
	struct output out;
};

/* Lack of memory is a failure of the output. */
struct output_format {
	/* A format may do without these three. */
	char *(*label)(char *to, const struct dstrace_location *location);
	void (*begin)(struct printer *printer);
	void (*end)(struct printer *printer, bool complete);

	void (*branches)(struct printer *printer, const struct dstrace_item *item);
	void (*samples)(struct printer *printer, const struct dstrace_item *item);
	void (*gap)(struct printer *printer, const struct dstrace_item *item);
	void (*sched)(struct printer *printer, const struct dstrace_item *item);
	void (*ptwrite)(struct printer *printer, const struct dstrace_item *item); /* or NULL */
};

extern const struct output_format text_format, raw_format, json_format;

/* Parts of the formats, for what else is printed in them. */

/* The innermost inlined call at @location, which may be NULL, or NULL. */
static inline const struct dstrace_inlined *printer_inlined(struct printer *printer,
							    const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = NULL;

	if (!location || dstrace_symbols_inlined(printer->labels.symbols, location, &call, NULL))
		printer->out.failure = ENOMEM;
	return call;
}

/* Says whose item this is, unless the item before has said so. Returns whether it did. */
bool text_heading(struct printer *printer, const struct dstrace_item *item);
void text_line_number(struct printer *printer, const char *file, unsigned int line);

#define DURATION_ROOM 32
void format_duration(char text[DURATION_ROOM], uint64_t ns);

/* Opens the object of an item. */
void json_head(struct printer *printer, const char *type, const struct dstrace_item *item);
void json_place(struct printer *printer, const char *key, uint64_t address,
		const struct dstrace_location *location);

#endif
