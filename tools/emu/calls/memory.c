// SPDX-License-Identifier: GPL-2.0
/*
 * A call that concerns code runs with the lock held, so no thread translates meanwhile. Any other
 * runs without, since it may wait for a thread of the program's, as with userfaultfd.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "base/guest.h"
#include "base/libc.h"
#include "cache/changes.h"
#include "cache/footprint.h"
#include "cache/zones.h"
#include "calls/memory.h"
#include "signals/leave.h"

#define IPC_SHMAT 21
#define IPC_SHMDT 22

struct range {
	uint64_t start;
	uint64_t end;
};

static struct range range_of(uint64_t start, uint64_t length)
{
	uint64_t end = page_up(start + length);

	/* The call will fail. */
	return start % PAGE || end < start ? (struct range){} : (struct range){ start, end };
}

static bool has_code(struct range range)
{
	const struct region *region = region_after(range.start);

	return range.start < range.end && region && region->start < range.end;
}

/* Returns whether it has kept the lock. */
static bool begin(struct call *call, struct range first, struct range second, bool makes_code)
{
	lock(&space.lock);
	if (overlaps_ours(first.start, first.end) || overlaps_ours(second.start, second.end)) {
		unlock(&space.lock);
		leave(call->thread, MISS_OUR_MEMORY);
	}
	if (makes_code || has_code(first) || has_code(second))
		return true;
	unlock(&space.lock);
	return false;
}

static long finish(struct call *call, long result, bool has_room)
{
	unlock(&space.lock);
	call->must_leave = !has_room;
	return result;
}

/* Old 32-bit programs ask for no more than that. */
static int with_implied(int protection)
{
	bool implied = !space.wide && (protection & PROT_READ) &&
		       (sys(personality, 0xffffffff) & READ_IMPLIES_EXEC);

	return protection | (implied ? PROT_EXEC : 0);
}

/*
 * A private mapping shows what is written to its file, until it has a copy of the page. A file that
 * is not ELF is likely a JIT's, and readers take no code from it. One that has no name left
 * cannot be watched for writers.
 */
static unsigned int traits_of_file(int flags, int fd)
{
	char magic[SELFMAG] = "";
	struct stat file;

	if (flags & MAP_ANONYMOUS)
		return 0;
	if ((sys(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY ||
	    (!sys(fstat, fd, &file) && !file.st_nlink))
		return REGION_ALIASED | REGION_SAVED;
	sys(pread64, fd, magic, sizeof(magic), 0);
	return memcmp(magic, ELFMAG, SELFMAG) != 0 ? REGION_ALIASED | REGION_SAVED : 0;
}

static long map(struct call *call, const uint64_t args[5])
{
	struct range replaced = args[3] & MAP_FIXED ? range_of(args[0], args[1]) : (struct range){};
	int protection = with_implied(args[2]);
	struct range made;
	long result;

	footprint_refresh(call->thread);
	if (!(args[3] & MAP_FIXED) && !(protection & PROT_EXEC))
		return call_kernel(call);
	if (!begin(call, replaced, (struct range){}, protection & PROT_EXEC))
		return call_kernel(call);
	result = call_kernel(call);
	/* Even a call that fails may have unmapped something. */
	if (failed(result))
		return finish(call, result,
			      result == CALL_ABORTED || !has_code(replaced) ||
				      change_mapped(call->thread, replaced.start, replaced.end,
						    REGION_SAVED, -1));
	made = range_of(guest_word(result), args[1]);
	return finish(call, result,
		      protection & PROT_EXEC
			      ? change_mapped(call->thread, made.start, made.end,
					      traits_of_file(args[3], args[4]), protection)
			      : change_unmapped(call->thread, made.start, made.end));
}

long call_mmap(struct call *call)
{
	return map(call, call->args);
}

/* The first mmap() of i386 has its arguments in memory. */
long call_old_mmap(struct call *call)
{
	uint32_t words[5] = {};

	guest_read(words, call->args[0], sizeof(words));
	return map(call, (uint64_t[]){ words[0], words[1], words[2], words[3], words[4] });
}

long call_munmap(struct call *call)
{
	struct range range = range_of(call->args[0], call->args[1]);
	long result;

	if (!begin(call, range, (struct range){}, false))
		return call_kernel(call);
	result = call_kernel(call);
	return finish(call, result,
		      result || change_unmapped(call->thread, range.start, range.end));
}

long call_mprotect(struct call *call)
{
	struct range range = range_of(call->args[0], call->args[1]);
	int protection = with_implied(call->args[2]);
	long result;

	footprint_refresh(call->thread);
	if (!begin(call, range, (struct range){}, protection & PROT_EXEC))
		return call_kernel(call);
	result = call_kernel(call);
	if (result == CALL_ABORTED || result == -EINVAL || range.start == range.end)
		return finish(call, result, true);
	/* One that fails may have got some of the way. */
	return finish(call, result,
		      result ? change_mapped(call->thread, range.start, range.end, REGION_SAVED, -1)
			     : change_protected(call->thread, range.start, range.end, protection));
}

long call_mremap(struct call *call)
{
	const uint64_t *args = call->args;
	/* With a length of 0, it maps shared memory a second time. */
	struct range old = range_of(args[0], args[1] ?: PAGE), made;
	unsigned int traits = 0;
	long result;

	footprint_refresh(call->thread);
	if (!begin(call, old,
		   args[3] & MREMAP_FIXED ? range_of(args[4], args[2]) : (struct range){}, false))
		return call_kernel(call);
	result = call_kernel(call);
	if (failed(result))
		return finish(call, result, true);
	for_each_region(region, old.start, old.end)
		traits |= region->traits & (REGION_SAVED | REGION_ALIASED);
	made = range_of(guest_word(result), args[2]);
	return finish(call, result,
		      change_mapped(call->thread, old.start, old.end, traits, -1) &&
			      change_mapped(call->thread, made.start, made.end, traits, -1));
}

long call_madvise(struct call *call)
{
	struct range range = range_of(call->args[0], call->args[1]);
	int advice = call->args[2];
	long result;

	if ((advice != MADV_DONTNEED && advice != MADV_FREE && advice != MADV_REMOVE &&
	     advice != MADV_DONTFORK && advice != MADV_WIPEONFORK &&
	     advice != MADV_DONTNEED_LOCKED) ||
	    !begin(call, range, (struct range){}, false))
		return call_kernel(call);
	result = call_kernel(call);
	return finish(call, result, change_rewritten(call->thread, range.start, range.end));
}

long call_remap_file_pages(struct call *call)
{
	struct range range = range_of(page_down(call->args[0]), call->args[1]);
	long result;

	if (!begin(call, range, (struct range){}, false))
		return call_kernel(call);
	result = call_kernel(call);
	return finish(call, result, change_mapped(call->thread, range.start, range.end, 0, -1));
}

/* These calls do not say how long a segment is. Its pages are found again as they run. */
static long forget_shared(struct call *call, uint64_t address, bool may_replace)
{
	const struct region *region;
	bool has_room = true;
	long result;

	lock(&space.lock);
	result = call_kernel(call);
	while (!failed(result) && has_room && (region = region_after(address)) &&
	       (may_replace || (region->traits & REGION_ALIASED))) {
		address = region->end;
		has_room = change_mapped(call->thread, region->start, address,
					 region->traits & (REGION_SAVED | REGION_ALIASED), -1);
	}
	return finish(call, result, has_room);
}

long call_shmat(struct call *call)
{
	return call->args[2] & SHM_REMAP ? forget_shared(call, call->args[1], true)
					 : call_kernel(call);
}

long call_shmdt(struct call *call)
{
	return forget_shared(call, call->args[0], false);
}

long call_ipc(struct call *call)
{
	unsigned int which = call->args[0] & 0xffff;

	if (which == IPC_SHMDT || (which == IPC_SHMAT && (call->args[2] & SHM_REMAP)))
		return forget_shared(call, call->args[4], which == IPC_SHMAT);
	return call_kernel(call);
}

void regions_distrust_all(struct thread *thread)
{
	lock(&space.lock);
	/* After a failure the cache stays shut, so the thread leaves when it next looks there. */
	change_anything(thread);
	unlock(&space.lock);
}
