// SPDX-License-Identifier: GPL-2.0
/*
 * The second half of an exec, in the new image; see emu/exec.h for the first. All that can fail is
 * done while the arguments and the environment are still whole, so that the kernel can be asked to
 * run the program instead.
 */
#include <asm/hwcap2.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/libc.h"
#include "base/thread.h"
#include "cache/footprint.h"
#include "emu/image_facts.h"
#include "load/layout.h"
#include "run/run.h"

#define FIRST_FLAGS    0x202
#define CANNOT_EXECUTE 126

/* In the file, where the recorder can write to it. */
__attribute__((visibility("default"), section(".data"))) struct image_facts emu_facts;

/* For entry.S. */
NORETURN void load_program(const uint64_t *pointer);

static NORETURN void give_up(const char *message)
{
	sys(write, 2, message, strlen(message));
	for (;;)
		sys(exit_group, CANNOT_EXECUTE);
}

static bool leads_to(const char *path, int fd)
{
	struct stat named, open;

	return !sys(newfstatat, AT_FDCWD, path, &named) && !sys(fstat, fd, &open) &&
	       named.st_dev == open.st_dev && named.st_ino == open.st_ino;
}

static NORETURN void run_natively(const struct handover *handover, const struct stack *old,
				  uint64_t mask, enum pool_miss why)
{
	char **arguments = (char **)old->pointer + 1;
	char **environment = arguments + old->argument_count + 1;
	int fd = handover->program.fd;

	if (space.pool) {
		struct emu_tracer *tracer = pool_tracer(space.pool, handover->tracer);

		tracer->miss = why;
		shared_store(&tracer->outcome, OUTCOME_NATIVE);
	}
	footprint_apply(&handover->limits, HARD_TOO);
	sys(fcntl, fd, F_SETFD, FD_CLOEXEC);
	sys(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
	if (handover->program.words.count || leads_to(handover->path, fd))
		sys(execve, handover->path, arguments, environment);
	else
		sys(execveat, fd, "", arguments, environment, AT_EMPTY_PATH);
	give_up("dstrace: the program can be run neither under emulation nor natively\n");
}

static struct pool *open_pool(void)
{
	struct pool *pool;
	long fd;

	if (!is_recorder_file(emu_facts.pool_path, emu_facts.pool_inode))
		return NULL;
	fd = sys(openat, AT_FDCWD, emu_facts.pool_path, O_RDWR | O_CLOEXEC);
	if (failed(fd))
		return NULL;
	pool = pool_map(fd, (void *)(space.image + POOL_DISTANCE));
	sys(close, fd);
	return pool;
}

void load_program(const uint64_t *pointer)
{
	uint64_t all = ~0ULL, mask;
	struct handover handover;
	struct thread *thread;
	struct layout layout;
	struct stack old;

	sys(rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof(mask));
	stack_read(&old, pointer);
	if (!exec_take_over(&handover, (const char *)old.path))
		give_up("dstrace: this is the translator of a traced process, not its program\n");
	sys(prctl, PR_SET_NAME, handover.name);

	space.image = emu_facts.base;
	space.image_size = emu_facts.size;
	space.has_fsgsbase = auxv_get(&old, AT_HWCAP2) & HWCAP2_FSGSBASE;
	space.first_limits = handover.limits;
	space.limited = handover.limits.kept;
	space.filtered = handover.filtered;
	space.writes_to_proc = handover.writes_to_proc;
	space.pool = open_pool();
	if (!space.pool || !layout_map(&layout, &old, &handover))
		run_natively(&handover, &old, mask, MISS_NO_MEMORY);
	if (layout.vdso && emu_facts.clock_offset)
		vdso_clock = layout.vdso + emu_facts.clock_offset;
	if (!layout_announce(&layout, handover.program.fd))
		run_natively(&handover, &old, mask, MISS_SYSTEM_CALL);
	thread = run_prepare() ? thread_create() : NULL;
	if (!thread)
		run_natively(&handover, &old, mask, MISS_NO_MEMORY);
	thread->tracer = pool_tracer(space.pool, handover.tracer);
	if (!tracer_resume(space.pool, thread->tracer, handover.name))
		run_natively(&handover, &old, mask, MISS_NO_ROOM);

	sys(close, handover.program.fd);
	layout_finish(&layout, &old, &handover);
	thread->regs = (struct regs){
		.rip = layout.entry,
		.rsp = layout.stack.pointer,
		.rflags = FIRST_FLAGS,
	};
	run_thread(thread, mask);
}
