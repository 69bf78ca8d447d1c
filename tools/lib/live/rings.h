/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Reading a tracer's two rings: the data ring with the trace, and the log with the events around
 * it.
 */
#ifndef DSTRACE_LIVE_RINGS_H
#define DSTRACE_LIVE_RINGS_H

#include "source/source.h"

/* The module takes no lock of ours, so even on i386 a 64-bit position must be one atomic access. */
_Static_assert(__GCC_ATOMIC_LLONG_LOCK_FREE == 2, "ring positions need -march=i586 or later");

/* Mapped twice in a row, so that any stretch of it is contiguous. */
struct ring {
	const char *base;
	size_t size;
	struct dstrace_ring_state *state;
};

/* One tracer of a source, mapped. */
struct rings {
	struct source source;
	uint32_t id;
	struct dstrace_control_page *control;
	struct ring data;
	struct ring log;
};

int rings_map(struct rings *rings, const struct source *source,
	      const struct dstrace_ioc_next *tracer, struct dstrace_error *error);

/* Also releases the tracer. Does nothing the second time. */
void rings_unmap(struct rings *rings);

/* Gives back the room before each position that is not 0, and lets a paused task go on. */
void rings_consume(struct rings *rings, uint64_t data_tail, uint64_t log_tail);

static inline bool rings_ended(const struct rings *rings)
{
	return __atomic_load_n(&rings->control->ended, __ATOMIC_ACQUIRE);
}

static inline uint64_t ring_head(const struct ring *ring)
{
	return __atomic_load_n(&ring->state->head, __ATOMIC_ACQUIRE);
}

static inline uint64_t ring_tail(const struct ring *ring)
{
	return __atomic_load_n(&ring->state->tail, __ATOMIC_ACQUIRE);
}

static inline const void *ring_at(const struct ring *ring, uint64_t position)
{
	return ring->base + position % ring->size;
}

#endif
