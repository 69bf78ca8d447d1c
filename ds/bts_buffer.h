/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_DS_BTS_BUFFER_H
#define DSTRACE_DS_BTS_BUFFER_H

#include <linux/dstrace.h>
#include <asm/ds.h>

struct bts_tracer {
	struct dstrace_sink sink;
	struct bts_trace trace;
	bts_ovfl_callback_t ovfl;
	bool overflowed;	/* the callback is due, or has been made */
	bool call_back;
	bool suspended;
	bool released;
};

int ds_bts_buffer_init(struct bts_tracer *tracer, void *base, size_t size, size_t th);
void ds_bts_buffer_rewind(struct dstrace_tracer *handle, void *argument);

#endif /* DSTRACE_DS_BTS_BUFFER_H */
