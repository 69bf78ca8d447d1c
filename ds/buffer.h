/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that fills the buffer of a caller of the ds_* calls. */
#ifndef DSTRACE_DS_BUFFER_H
#define DSTRACE_DS_BUFFER_H

#include <linux/dstrace.h>
#include <asm/ds.h>

/* The first member of a bts_tracer or a pebs_tracer, which is freed through it. */
struct ds_tracer {
	struct dstrace_sink sink;
	struct ds_trace *view;
	void (*ovfl)(struct ds_tracer *tracer);		/* NULL if it is circular */
	void (*log)(struct ds_tracer *tracer, const struct dstrace_log_header *record);

	unsigned long wraps;
	unsigned long lost;
	unsigned long gaps;
	bool overflowed;	/* the callback is due, or has been made */
	bool call_back;
	bool suspended;
	bool released;
};

int ds_buffer_init(struct ds_tracer *tracer, size_t record_size, void *base, size_t size,
		   size_t th);
void ds_buffer_write(struct dstrace_sink *sink, const void *records, size_t size);
void ds_buffer_rewind(struct dstrace_tracer *handle, void *argument);

#endif /* DSTRACE_DS_BUFFER_H */
