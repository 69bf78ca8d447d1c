// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "base/thread.h"
#include "cache/footprint.h"
#include "cache/zones.h"

uint64_t footprint_size(enum own_limit_kind kind)
{
	uint64_t size = space.image_size + page_up(sizeof(struct process));
	uint64_t low = space.wide ? 0 : kind == LIMIT_DATA ? PAGE : LOW_SIZE;

	for (enum zone_name name = 0; name < ZONE_COUNT; name++)
		size += zones[name].mapped;
	for_each_thread(thread)
		size += THREAD_SIZE + low;
	return kind == LIMIT_SPACE ? size + pool_size(space.pool)
				   : size - (space.keeps_exe ? PAGE : 0);
}

static uint64_t add(uint64_t limit, uint64_t more)
{
	return limit > NO_LIMIT - more ? NO_LIMIT : limit + more;
}

void footprint_apply(const struct own_limits *limits, unsigned int flags)
{
	for (enum own_limit_kind kind = 0; limits->kept && kind < LIMIT_KINDS; kind++) {
		uint64_t ours = flags & WITH_OURS ? footprint_size(kind) : 0;
		struct own_limit real;

		if (sys(prlimit64, 0, limit_resource(kind), NULL, &real))
			continue;
		if (flags & HARD_TOO)
			real.hard = MIN(real.hard, add(limits->of[kind].hard, ours));
		real.soft = MIN(real.hard, add(limits->of[kind].soft, ours));
		sys(prlimit64, 0, limit_resource(kind), &real, NULL);
	}
}

void footprint_refresh(struct thread *thread)
{
	if (!thread->process->limits.kept)
		return;
	lock(&space.lock);
	footprint_apply(&thread->process->limits, WITH_OURS);
	unlock(&space.lock);
}
