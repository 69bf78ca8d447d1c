// SPDX-License-Identifier: GPL-2.0
/*
 * The second half of an exec, in the new image; see emu/exec.h for the first. All that can fail is
 * done while the arguments and the environment are still whole, so that the kernel can be asked to
 * run the program instead.
 */
#include <asm/hwcap2.h>
#include <fcntl.h>
#include <sys/mman.h>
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
				  uint64_t mask, struct emu_tracer *tracer, enum pool_miss why)
{
	char **arguments = (char **)old->pointer + 1;
	char **environment = arguments + old->argument_count + 1;
	int fd = handover->program.fd;

	if (tracer) {
		tracer->miss = why;
		shared_store(&tracer->outcome, space.pool && !pool_is_read(space.pool)
						       ? OUTCOME_DETACHED
						       : OUTCOME_NATIVE);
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

/* With no room for the pool, the tracer's own page is enough to say so. */
static struct emu_tracer *map_pool(const struct handover *handover)
{
	long page;

	space.pool = pool_map(handover->pool, (void *)(space.image + POOL_DISTANCE));
	page = space.pool ? (long)pool_tracer(space.pool, handover->tracer)
			  : sys(mmap, 0, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, handover->pool,
				pool_control_offset(handover->tracer));
	sys(close, handover->pool);
	return failed(page) ? NULL : (struct emu_tracer *)page;
}

void load_program(const uint64_t *pointer)
{
	uint64_t all = ~0ULL, mask;
	struct emu_tracer *tracer;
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
	tracer = map_pool(&handover);
	if (!space.pool || !layout_map(&layout, &old, &handover))
		run_natively(&handover, &old, mask, tracer, MISS_NO_MEMORY);
	if (layout.vdso && emu_facts.clock_offset)
		vdso_clock = layout.vdso + emu_facts.clock_offset;
	if (!layout_announce(&layout, handover.program.fd))
		run_natively(&handover, &old, mask, tracer, MISS_SYSTEM_CALL);
	thread = run_prepare() ? thread_create() : NULL;
	if (!thread)
		run_natively(&handover, &old, mask, tracer, MISS_NO_MEMORY);
	thread->tracer = tracer;
	shared_store(&tracer->loading, true);
	if (!tracer_resume(space.pool, tracer, handover.name))
		run_natively(&handover, &old, mask, tracer, MISS_NO_ROOM);

	sys(close, handover.program.fd);
	layout_finish(&layout, &old, &handover);
	shared_store(&tracer->loading, false);
	thread->regs = (struct regs){
		.rip = layout.entry,
		.rsp = layout.stack.pointer,
		.rflags = FIRST_FLAGS,
	};
	thread->stack_top = thread->regs.rsp;
	run_thread(thread, mask);
}
