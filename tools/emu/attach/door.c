// SPDX-License-Identifier: GPL-2.0
/*
 * What the threads of a running process do for a recorder that attaches, or has detached. The first
 * visitor stops at each system call, so the number of those does not grow with that of threads.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/libc.h"
#include "base/way_out.h"
#include "cache/maps.h"
#include "cache/zones.h"
#include "emu/exec.h"
#include "emu/image_facts.h"
#include "run/run.h"

extern struct image_facts emu_facts __attribute__((visibility("default")));
extern struct door emu_door __attribute__((visibility("default")));
extern const char door_entry[] __attribute__((visibility("hidden")));

static struct {
	char stack[OWN_STACK_SIZE];
	struct visitor visitor;
} first;

static char *row; /* the memory of all their threads */

static void report(enum report what, long value)
{
	sys(gettid, what, value);
}

/* A descriptor, or a negative number. */
static int receive_pool(void)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} rights = {};
	struct msghdr message = { .msg_control = &rights, .msg_controllen = sizeof(rights) };
	int ends[2], fd = -1;

	if (!emu_door.may_use_socket ||
	    sys(socketpair, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	report(REPORT_SOCKET, ends[0]);
	if (!sys(recvmsg, ends[1], &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) &&
	    rights.header.cmsg_type == SCM_RIGHTS)
		memcpy(&fd, CMSG_DATA(&rights.header), sizeof(fd));
	sys(close, ends[0]);
	sys(close, ends[1]);
	return fd;
}

static struct pool *map_pool(void)
{
	long fd = receive_pool();
	struct pool *pool;

	if (fd < 0 && is_recorder_file(emu_facts.pool_path, emu_facts.pool_inode))
		fd = sys(openat, AT_FDCWD, emu_facts.pool_path, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	pool = pool_map(fd, (void *)(space.image + POOL_DISTANCE));
	sys(close, fd);
	return pool;
}

static bool has_proc(void)
{
	long fd = sys(openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);

	if (!failed(fd))
		sys(close, fd);
	return !failed(fd);
}

static bool open_rings(void)
{
	return !sys(mprotect, (char *)space.pool + pool_data_offset(space.pool, 0),
		    shared_load(&space.pool->used) * pool_rings_size(space.pool),
		    PROT_READ | PROT_WRITE);
}

static enum failure make_all(void)
{
	space.image = emu_facts.base;
	space.image_size = emu_facts.size;
	space.wide = space.attached = true;
	space.has_fsgsbase = emu_door.has_fsgsbase;
	space.writes_to_proc = emu_door.writes_to_proc;
	space.awaited = emu_door.count;
	if (emu_facts.clock_offset)
		vdso_clock = emu_door.vdso + emu_facts.clock_offset;
	space.pool = map_pool();
	if (!space.pool)
		return FAILURE_NO_POOL;
	if (!has_proc())
		return FAILURE_NO_PROC;
	row = thread_map_row(emu_door.count);
	return row && run_prepare() && open_rings() ? FAILURE_NONE : FAILURE_NO_MEMORY;
}

static void free_shared(void)
{
	for (enum zone_name name = 0; name < ZONE_COUNT; name++)
		zone_empty(&zones[name]);
	if (space.pool)
		sys(munmap, space.pool, pool_size(space.pool));
	space.pool = NULL;
}

static void unmake_all(void)
{
	if (row)
		sys(munmap, row, emu_door.count * THREAD_STRIDE);
	row = NULL;
	free_shared();
}

static NORETURN void arrive(struct visitor *visitor)
{
	struct thread *thread;

	if (!shared_load(&emu_door.committed))
		take_way_out(&visitor->way);
	thread = thread_make_in(row + visitor->number * THREAD_STRIDE);
	sys(munmap, thread_memory(thread) + THREAD_SIZE, THREAD_STRIDE - THREAD_SIZE);
	thread->regs = way_out_regs(&visitor->way);
	thread->cut = visitor->way.cut;
	thread->rseq = visitor->rseq;
	/* The C library has it at the top of each stack but the first. */
	thread->stack_top = visitor->rseq;
	thread->rseq_signature = visitor->rseq_signature;
	thread->tracer = pool_tracer(space.pool, visitor->tracer);
	run_thread(thread, visitor->way.mask);
}

static NORETURN void prepare(struct visitor *visitor)
{
	enum failure failure = make_all();

	if (failure)
		unmake_all();
	report(REPORT_DONE, failure);
	if (!shared_load(&emu_door.committed))
		unmake_all();
	arrive(visitor);
}

/* Another process may share our memory, and a handler may have begun on a thread's way out. */
static bool is_in_use(void)
{
	pid_t pid = sys(getpid);

	for_each_thread(thread) {
		if ((thread->pid != pid || (thread->way_out && !thread->way_out->taken)) &&
		    sys(tgkill, thread->pid, thread->tid, 0) != -ESRCH)
			return true;
	}
	return false;
}

static void add_length(union map_record *record, void *sum)
{
	*(uint64_t *)sum += record->map.length;
}

/* At once, if they are all that is mapped where they belong. */
static void free_threads(void)
{
	const uint64_t start = space.image + THREADS_DISTANCE,
		       size = POOL_DISTANCE - THREADS_DISTANCE;
	uint64_t ours = page_up(sizeof(struct process)), mapped = 0;
	bool are_there = space.threads && (uintptr_t)space.threads->process - start < size;

	for_each_thread(thread) {
		are_there &= (uintptr_t)thread - start < size &&
			     thread->process == space.threads->process;
		ours += THREAD_SIZE;
	}
	if (are_there && maps_visit(start, start + size, add_length, &mapped) && mapped == ours &&
	    !sys(munmap, start, size))
		space.threads = NULL;
	while (space.threads)
		thread_free(space.threads);
}

/* All threads are native. The recorder then unmaps the image. */
static NORETURN void sweep(struct visitor *visitor)
{
	bool in_use = is_in_use();

	if (!in_use) {
		free_threads();
		free_shared();
	}
	report(REPORT_DONE, in_use ? FAILURE_IN_USE : FAILURE_NONE);
	take_way_out(&visitor->way);
}

struct door emu_door = {
	.magic = DOOR_MAGIC,
	.facts = (uintptr_t)&emu_facts,
	.awaited = (uintptr_t)&space.awaited,
	.first = (uintptr_t)&first.visitor,
	.entry = (uintptr_t)door_entry,
	.prepare = (uintptr_t)prepare,
	.arrive = (uintptr_t)arrive,
	.sweep = (uintptr_t)sweep,
	.way_out_return = (uintptr_t)way_out_return,
};
