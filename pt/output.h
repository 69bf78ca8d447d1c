/* SPDX-License-Identifier: GPL-2.0 */
/* Pointing Processor Trace at the sink's area, and finding how much it wrote there. */
#ifndef DSTRACE_PT_OUTPUT_H
#define DSTRACE_PT_OUTPUT_H

#include <linux/dstrace.h>

#include "pt/topa.h"

struct pt_output {
	struct dstrace_sink *sink;
	struct topa topa;
	bool by_chunk;		/* the tables hold only the chunk in use */
	size_t offset;		/* in the sink's area, counting on through the tables' laps */

	/* Of the current run, counted from @offset. */
	size_t to_stop;		/* 0 if there is no STOP */
	size_t to_interrupt;
	unsigned int stop_region;
	unsigned int interrupt_region;
};

/* How a run went. */
struct pt_run {
	bool foreign;		/* the pointers were not ours */
	bool full;		/* it came to the STOP entry */
	bool interrupted;	/* it came to an INT entry */
};

int pt_output_init(struct pt_output *output, struct dstrace_sink *sink, bool single_entry);
void pt_output_destroy(struct pt_output *output);

int pt_output_begin(struct pt_output *output, struct topa_pointers *pointers);
struct pt_run pt_output_end(struct pt_output *output, struct topa_pointers pointers, bool stopped);

#endif /* DSTRACE_PT_OUTPUT_H */
