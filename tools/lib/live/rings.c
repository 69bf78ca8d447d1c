// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "live/rings.h"

static void *map_region(const struct rings *rings, enum dstrace_region region, size_t size)
{
	return rings->source.ops->map(&rings->source, rings->id, region, size);
}

static bool map_ring(const struct rings *rings, struct ring *ring, enum dstrace_region region,
		     size_t size, struct dstrace_ring_state *state)
{
	*ring = (struct ring){ map_region(rings, region, 2 * size), size, state };
	return ring->base;
}

int rings_map(struct rings *rings, const struct source *source,
	      const struct dstrace_ioc_next *tracer, struct dstrace_error *error)
{
	int result;

	*rings = (struct rings){ .source = *source, .id = tracer->id };
	rings->control = map_region(rings, DSTRACE_REGION_CONTROL, CONTROL_SIZE);
	if (rings->control &&
	    map_ring(rings, &rings->data, DSTRACE_REGION_DATA, tracer->data_size,
		     &rings->control->data) &&
	    map_ring(rings, &rings->log, DSTRACE_REGION_LOG, tracer->log_size,
		     &rings->control->log))
		return 0;

	result = dstrace_fail(error, -errno,
			      "cannot map a trace buffer of %u KiB: %s; ask for a smaller one, "
			      "or raise 'ulimit -v'",
			      tracer->data_size / 1024, strerror(errno));
	rings_unmap(rings);
	return result;
}

void rings_unmap(struct rings *rings)
{
	if (rings->log.base)
		munmap((void *)rings->log.base, 2 * rings->log.size);
	if (rings->data.base)
		munmap((void *)rings->data.base, 2 * rings->data.size);
	if (rings->control)
		munmap((char *)rings->control - (uintptr_t)rings->control % CONTROL_SIZE,
		       CONTROL_SIZE);
	if (rings->id)
		rings->source.ops->release(&rings->source, rings->id);
	*rings = (struct rings){};
}

void rings_consume(struct rings *rings, uint64_t data_tail, uint64_t log_tail)
{
	if (data_tail)
		__atomic_store_n(&rings->data.state->tail, data_tail, __ATOMIC_RELEASE);
	if (log_tail)
		__atomic_store_n(&rings->log.state->tail, log_tail, __ATOMIC_RELEASE);

	/*
	 * Pairs with the barrier of the task that waits for room:
	 *
	 *    reader                       traced task
	 *    store the tails              store waiting = 1
	 *    full barrier                 full barrier
	 *    load waiting; wake if set    load the tails; sleep if still full
	 *
	 * At least one side sees the other's store, so the task never sleeps unwoken.
	 */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (__atomic_load_n(&rings->control->waiting, __ATOMIC_RELAXED))
		rings->source.ops->wake(&rings->source, rings->id);
}
