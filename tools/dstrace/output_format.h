/* SPDX-License-Identifier: GPL-2.0 */
/* The formats in which the items of a trace are printed. */
#ifndef OUTPUT_FORMAT_H
#define OUTPUT_FORMAT_H

#include "output.h"
#include "output_labels.h"

/* What has been printed of a thread. */
struct thread_progress {
	bool begun;
	uint64_t switched; /* the time of its last switch, or 0 */
};

struct printer {
	const struct dstrace_trace *trace;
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

#endif
