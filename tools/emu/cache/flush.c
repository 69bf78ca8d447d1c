// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "base/libc.h"
#include "base/thread.h"
#include "cache/exits.h"
#include "cache/flush.h"
#include "cache/fragments.h"
#include "cache/zones.h"

#define PATIENCE_NS 10000000000ULL

static uint32_t generation;

uint32_t cache_generation(void)
{
	return shared_load(&generation);
}

/* Each comes out when its step is full, and every loop adds to that. */
static bool wait_for_others(const struct thread *self)
{
	uint64_t since = now_ns();

	for_each_thread(thread) {
		while (thread != self && shared_load(&thread->inside) && thread_is_traced(thread)) {
			if (now_ns() - since > PATIENCE_NS)
				return false;
			sys(sched_yield);
		}
	}
	return true;
}

/* After a failure the generation stays odd, which keeps all threads out. */
bool cache_flush(struct thread *thread)
{
	/* A thread stores @inside and then loads this. So we see it, or it sees the flush. */
	shared_store(&generation, generation | 1);
	if (!wait_for_others(thread))
		return false;
	for (enum zone_name name = 0; name < ZONE_REGIONS; name++)
		zone_empty(&zones[name]);
	if (!zone_has_room(&zones[ZONE_TABLE], TABLE_SIZE) || !fragments_begin() ||
	    !zones_have_room())
		return false;
	/* Its entries are scattered, and each page would take one fault to read and one to write.
	 */
	sys(madvise, zones[ZONE_TABLE].base, TABLE_SIZE, MADV_POPULATE_WRITE);
	exits_begin();
	shared_store(&generation, generation + 1);
	return true;
}
