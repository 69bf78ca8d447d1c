// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/resource.h>

#include "cache/maps.h"
#include "cache/zones.h"
#include "calls/limits_locked.h"

/* The page of vsyscalls, which is listed but is no mapping. */
#define END_OF_MAPPINGS (1ULL << 63)

static bool is_programs(const struct dstrace_log_map *map)
{
	return !overlaps_ours(map->start, map->start + 1);
}

static void count(union map_record *record, void *total)
{
	if (is_programs(&record->map))
		*(uint64_t *)total += record->map.length;
}

/* Like mlockall(), it ignores pages that cannot be read in. */
static void lock_one(union map_record *record, void *flags)
{
	if (is_programs(&record->map))
		sys(mlock2, record->map.start, record->map.length, *(int *)flags);
}

/* Whether the caller has CAP_IPC_LOCK where it counts. */
static bool may_exceed(uint64_t limit)
{
	long room = sys(mmap, 0, page_down(limit) + PAGE, PROT_NONE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1);

	return !failed(room) && !sys(munmap, room, page_down(limit) + PAGE);
}

long call_mlockall(struct call *call)
{
	int flags = call->args[0], each = flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0;
	struct own_limit limit;
	uint64_t total = 0;
	bool is_listed;
	long result;

	if (flags & MCL_FUTURE)
		space.locks_future = true;
	if (!(flags & MCL_CURRENT) || (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)))
		return call_kernel(call);
	lock(&space.lock);
	is_listed = maps_visit(0, END_OF_MAPPINGS, count, &total);
	unlock(&space.lock);
	if (!is_listed || sys(prlimit64, 0, RLIMIT_MEMLOCK, NULL, &limit))
		return call_kernel(call);
	if (total > limit.soft && !may_exceed(limit.soft))
		return call_kernel(call);

	/* With no flag left the kernel refuses it, but only once the seccomp filters have agreed.
	 */
	call->args[0] &= ~MCL_CURRENT;
	result = call_kernel(call);
	if (result && (result != -EINVAL || (flags & MCL_FUTURE)))
		return result;
	if (!(flags & MCL_FUTURE))
		sys(munlockall);
	lock(&space.lock);
	maps_visit(0, END_OF_MAPPINGS, lock_one, &each);
	unlock(&space.lock);
	return 0;
}
