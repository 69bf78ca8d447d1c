/* SPDX-License-Identifier: GPL-2.0 */
/* A ring buffer with one writer, whose reader may be in user space. */
#ifndef DSTRACE_BASE_RING_H
#define DSTRACE_BASE_RING_H

#include <linux/types.h>
#include <uapi/linux/dstrace.h>

/* As a record size: each record begins with a struct dstrace_log_header. */
#define DSTRACE_LOG_RECORDS	0

struct dstrace_ring {
	void *base;
	size_t size;
	size_t record_size;
	bool overwrite;
	struct dstrace_ring_state *shared;	/* the reader can write anything here */

	__aligned_u64 head;			/* other CPUs use dstrace_load_acquire() */
	size_t offset;				/* head % size */
	size_t kept;				/* if it overwrites: head - tail */
};

size_t dstrace_ring_room(const struct dstrace_ring *ring);
void dstrace_ring_write(struct dstrace_ring *ring, const void *records, size_t size);
void dstrace_ring_commit(struct dstrace_ring *ring, size_t size);

#endif /* DSTRACE_BASE_RING_H */
