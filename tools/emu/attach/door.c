// SPDX-License-Identifier: GPL-2.0
/* What the threads of a running process do for a recorder that attaches, or has detached. */
#include <fcntl.h>
#include <sys/socket.h>

#include "base/libc.h"
#include "base/way_out.h"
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

static struct visitor *visitor_numbered(uint32_t index)
{
	return (struct visitor *)door_visitor(&emu_door, index);
}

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
	if (!run_prepare())
		return FAILURE_NO_MEMORY;
	for (uint32_t i = 0; i < emu_door.count; i++) {
		struct visitor *visitor = visitor_numbered(i);

		visitor->thread = (uintptr_t)thread_create();
		if (!visitor->thread || !pool_open_rings(space.pool, visitor->tracer))
			return FAILURE_NO_MEMORY;
	}
	return FAILURE_NONE;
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
	for (uint32_t i = 0; i < emu_door.count; i++) {
		struct visitor *visitor = visitor_numbered(i);

		if (visitor->thread)
			thread_free((struct thread *)visitor->thread);
		visitor->thread = 0;
	}
	free_shared();
}

static NORETURN void arrive(struct visitor *visitor)
{
	struct thread *thread = (struct thread *)visitor->thread;

	if (!shared_load(&emu_door.committed))
		take_way_out(&visitor->way);
	thread->regs = way_out_regs(&visitor->way);
	thread->cut = visitor->way.cut;
	thread->rseq = visitor->rseq;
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

/* All threads are native. The recorder then unmaps the image. */
static NORETURN void sweep(struct visitor *visitor)
{
	bool in_use = is_in_use();

	while (!in_use && space.threads)
		thread_free(space.threads);
	if (!in_use)
		free_shared();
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
