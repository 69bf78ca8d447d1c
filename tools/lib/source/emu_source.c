// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * docs/emulation.md describes the whole.
 *
 * A translator can only wake a futex, but the recorder's caller polls a descriptor. So a thread,
 * the notifier, waits on the futex and writes to an eventfd. It also answers their questions, and
 * ends the tracers of threads that have died.
 */
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "emu/attach.h"
#include "emu/handover.h"
#include "emu/ids.h"
#include "emu/image.h"
#include "emu/launch.h"
#include "emu/peek.h"
#include "emu/reap.h"
#include "source/emu_source.h"
#include "source/emu_triggers.h"

/* Of address space; only what is written to takes memory. */
#define LARGEST_POOL   (256ULL << 30)
#define ENOUGH_TRACERS 1024
#define SMALL_RING     (320U << 10)
#define CROWD_RING     (1U << 20)

struct emulation {
	struct pool *pool;
	int memory;
	struct image_files image;
	int event;
	uint32_t period_us;
	pthread_t notifier;
	bool has_notifier;
	sem_t notifier_ready;
	struct handover handover;
	struct attachments attached;
	struct emu_tracer *command; /* in the child alone */
};

static const char *const misses[] = {
	[MISS_NO_ROOM] = "there was no room for more rings; a smaller --buffer makes some",
	[MISS_FOREIGN] = "its program is unreadable, or is neither x86 ELF nor a #! script",
	[MISS_NO_ACCESS] = "its exec could not reach the translator, as after a change of user or "
			   "root; start dstrace after that change",
	[MISS_NO_DESCRIPTORS] =
		"its exec needed four free descriptors for the translator; raise 'ulimit -n'",
	[MISS_NO_ID] = "its parent was killed while it forked",
	[MISS_NO_MEMORY] = "there was no memory for the translator; raise 'ulimit -v'",
	[MISS_INSTRUCTION] = "it reached a far branch, a transaction or a 16-bit branch, which "
			     "only the hardware can trace",
	[MISS_SEGMENT] = "it uses the segment register that the translator needs (GS, or FS in "
			 "32-bit code); only the hardware can trace that",
	[MISS_UNREADABLE] = "it ran code that may not be read; map that with PROT_READ too",
	[MISS_PTRACE] = "another traced program debugs it; trace it without the debugger",
	[MISS_SINGLE_STEP] = "it set the trap flag; only the hardware can trace that",
	[MISS_SYSTEM_CALL] = "it made a system call that cannot work under the translator; only "
			     "the hardware can trace that",
	[MISS_OUR_MEMORY] = "it mapped over the translator's memory, or changed that; the next run "
			    "puts the translator elsewhere",
	[MISS_RSEQ] = "it has a restartable sequence that cannot be translated; try "
		      "GLIBC_TUNABLES=glibc.pthread.rseq=0",
	[MISS_STUCK_THREAD] = "one of its threads did not answer the translator in time; try again",
};

static uint64_t now_us(void)
{
	return clock_in_ns(CLOCK_MONOTONIC) / 1000;
}

static void answer_questions(struct emulation *emulation)
{
	struct pool *pool = emulation->pool;

	if (!__atomic_exchange_n(&pool->has_questions, false, __ATOMIC_SEQ_CST))
		return;
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		ids_answer(pool, pool_tracer(pool, i));
		handover_answer(&emulation->handover, pool, pool_tracer(pool, i));
	}
}

static void *run_notifier(void *argument)
{
	struct emulation *emulation = argument;
	uint32_t period = emulation->period_us;
	uint64_t reaped = now_us(), pumped = reaped;
	struct pool *pool = emulation->pool;

	pthread_mutex_lock(&pool->recorder);
	sem_post(&emulation->notifier_ready);
	while (!shared_load(&pool->closed) || shared_load(&pool->detaching)) {
		uint64_t now = now_us();

		if (now - reaped >= LIVENESS_PERIOD_US) {
			reap_dead(pool);
			reaped = now;
		}
		if (__atomic_exchange_n(&pool->doorbell, 0, __ATOMIC_SEQ_CST) ||
		    (period && now - pumped >= period)) {
			eventfd_write(emulation->event, 1);
			pumped = now;
		}
		answer_questions(emulation);
		shared_wait(&pool->doorbell, 0,
			    MIN(period ?: LIVENESS_PERIOD_US, LIVENESS_PERIOD_US));
	}
	reap_all(pool);
	pthread_mutex_unlock(&pool->recorder);
	return NULL;
}

static int start_notifier(struct emulation *emulation, struct dstrace_error *error)
{
	pthread_attr_t attributes;
	sigset_t all;
	int code;

	sigfillset(&all);
	sem_init(&emulation->notifier_ready, 0, 0);
	pthread_attr_init(&attributes);
	code = pthread_attr_setsigmask_np(&attributes, &all)
		       ?: pthread_create(&emulation->notifier, &attributes, run_notifier,
					 emulation);
	pthread_attr_destroy(&attributes);
	if (code)
		return dstrace_fail(error, -code, "cannot make a thread: %s", strerror(code));
	emulation->has_notifier = true;
	TEMP_FAILURE_RETRY(sem_wait(&emulation->notifier_ready));
	return 0;
}

static int next_tracer(const struct source *source, struct dstrace_ioc_next *next,
		       struct dstrace_error *error UNUSED)
{
	struct pool *pool = ((struct emulation *)source->state)->pool;
	eventfd_t calls;

	eventfd_read(source->fd, &calls);
	*next = (struct dstrace_ioc_next){
		.size = sizeof(*next),
		.unit = DSTRACE_UNIT_PT,
		.cpu = -1,
		.log_size = POOL_LOG_SIZE,
		.missed = shared_load(&pool->missed),
	};
	if (next->missed)
		snprintf(next->missed_reason, sizeof(next->missed_reason), "%s",
			 misses[pool->miss]);

	for (uint32_t i = 0; i < shared_load(&pool->used) && !next->id; i++) {
		struct emu_tracer *tracer = pool_tracer(pool, i);

		if (shared_load(&tracer->state) != TRACER_NEW)
			continue;
		shared_store(&tracer->state, TRACER_ANNOUNCED);
		if (shared_load(&pool->closed))
			shared_store(&tracer->control.ended, 1);
		next->id = i + 1;
		next->tid = tracer->tid;
		next->data_size = pool_data_size(pool, i);
	}
	return 0;
}

static bool next_file(const struct source *source, struct dstrace_ioc_file *file)
{
	struct emulation *emulation = source->state;

	handover_next(&emulation->handover, emulation->pool, file);
	return true;
}

static bool peek(const struct source *source, uint32_t id, struct dstrace_log_moment *moment)
{
	struct pool *pool = ((struct emulation *)source->state)->pool;

	return peek_at_call(pool, pool_tracer(pool, id - 1), moment);
}

static bool look(const struct source *source, uint32_t id, enum look_request request)
{
	struct emu_tracer *tracer = pool_tracer(((struct emulation *)source->state)->pool, id - 1);

	if (request == LOOK_WAKE)
		return peek_by_poke(tracer);
	return __atomic_exchange_n(&tracer->look_due, request == LOOK_ASK, __ATOMIC_SEQ_CST) ||
	       request == LOOK_ASK;
}

static void *map_region(const struct source *source, uint32_t id, enum dstrace_region region,
			size_t size)
{
	const struct emulation *emulation = source->state;
	int fd = emulation->memory;
	size_t offset;
	char *ring;

	if (region == DSTRACE_REGION_CONTROL) {
		struct emu_tracer *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
					       pool_control_offset(id - 1));

		return page == MAP_FAILED ? NULL : &page->control;
	}
	offset = region == DSTRACE_REGION_DATA ? pool_data_offset(emulation->pool, id - 1)
					       : pool_log_offset(emulation->pool, id - 1);
	ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, offset);
	if (ring == MAP_FAILED)
		return NULL;
	if (mmap(ring + size / 2, size / 2, PROT_READ, MAP_SHARED | MAP_FIXED, fd, offset) !=
	    MAP_FAILED)
		return ring;
	munmap(ring, size);
	return NULL;
}

static void wake_task(const struct source *source, uint32_t id)
{
	struct emu_tracer *tracer = pool_tracer(((struct emulation *)source->state)->pool, id - 1);

	shared_store(&tracer->control.waiting, 0);
	shared_wake(&tracer->control.waiting);
}

static void release_tracer(const struct source *source, uint32_t id)
{
	const struct emulation *emulation = source->state;
	struct pool *pool = emulation->pool;
	struct emu_tracer *tracer = pool_tracer(pool, id - 1);

	fallocate(emulation->memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		  pool_data_offset(pool, id - 1), pool_rings_size(pool));
	/* Reuse it only once it has ended, since its thread may still be writing to it. */
	if (!shared_load(&pool->closed) && shared_load(&tracer->control.ended))
		tracer_unclaim(tracer);
}

static void end_tracers(const struct source *source)
{
	struct emulation *emulation = source->state;
	struct pool *pool = emulation->pool;

	if (!emulation->has_notifier)
		return;
	detach_all(&emulation->attached);
	shared_store(&pool->closed, true);
	pool_call_recorder(pool);
	pthread_join(emulation->notifier, NULL);
	emulation->has_notifier = false;
}

static void close_emulation(const struct source *source)
{
	struct emulation *emulation = source->state;

	end_tracers(source);
	handover_close(&emulation->handover);
	if (emulation->pool)
		munmap(emulation->pool, pool_size(emulation->pool));
	if (emulation->memory >= 0)
		close(emulation->memory);
	image_close_files(&emulation->image);
	if (emulation->event >= 0)
		close(emulation->event);
	free(emulation);
}

static bool set_stop(struct pool_stop *stop, const struct dstrace_ioc_range *range)
{
	struct stat file;
	char link[32];

	*stop = (struct pool_stop){ .start = range->start, .size = range->size };
	if (!(range->flags & DSTRACE_RANGE_IN_FILE))
		return true;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", range->fd);
	if (fstat(range->fd, &file) || readlink(link, stop->path, sizeof(stop->path) - 1) < 0)
		return false;
	stop->device = file.st_dev;
	stop->inode = file.st_ino;
	stop->code = pool_code_at(range->fd, range->start);
	return true;
}

static int set_stops(struct emulation *emulation, const struct dstrace_ioc_attach *request,
		     char why[DSTRACE_TEXT_SIZE])
{
	for (uint32_t i = 0; i < request->range_count; i++) {
		if (!set_stop(&emulation->pool->stops[i], &request->ranges[i])) {
			int cause = errno;

			snprintf(why, DSTRACE_TEXT_SIZE, "cannot find the file of a stop: %s",
				 strerror(cause));
			return -cause;
		}
	}
	emulation->pool->stop_count = request->range_count;
	return 0;
}

static int attach_child(const struct source *source, const struct dstrace_ioc_attach *request,
			char why[DSTRACE_TEXT_SIZE])
{
	struct birth birth = { .pid = getpid(), .tid = gettid() };
	struct emulation *emulation = source->state;
	int result = set_stops(emulation, request, why);

	if (result)
		return result;
	emulation->command = tracer_claim(emulation->pool, birth.pid);
	if (!emulation->command) {
		snprintf(why, DSTRACE_TEXT_SIZE, "cannot trace the command: %s",
			 misses[MISS_NO_ROOM]);
		return -ENOMEM;
	}
	prctl(PR_GET_NAME, birth.name);
	tracer_begin(emulation->pool, emulation->command, &birth);
	return 0;
}

static int execute(const struct source *source, char *const *argv)
{
	const struct emulation *emulation = source->state;

	return launch_command(emulation->pool, emulation->command, argv);
}

static int join(const struct source *source, const struct dstrace_ioc_attach *request,
		char why[DSTRACE_TEXT_SIZE])
{
	struct emulation *emulation = source->state;
	struct attachments *attached = &emulation->attached;

	attached->pool = emulation->pool;
	attached->pool_fd = emulation->memory;
	attached->base = emulation->image.base;
	return (attached->pids.count ? 0 : set_stops(emulation, request, why))
		       ?: attach_process(attached, request->tid, why);
}

static int set_triggers(const struct source *source, const struct triggers *triggers,
			struct dstrace_error *error)
{
	return pool_set_triggers(((struct emulation *)source->state)->pool, triggers, error);
}

static uint64_t start_hits(const struct source *source)
{
	struct pool *pool = ((struct emulation *)source->state)->pool;

	return shared_load(&pool->triggers.hits[DSTRACE_TRIGGER_START]);
}

static int check_options(const struct dstrace_recorder_options *options,
			 struct dstrace_error *error)
{
	if (options->flags & (DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU))
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation sees only the program that it runs; to trace %s "
				    "takes the hardware, or the virtual CPU of dstrace-vm",
				    options->flags & DSTRACE_TRACE_KERNEL ? "the kernel" : "a CPU");
	if (options->range_count)
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation records every branch; only the hardware "
				    "of Processor Trace can keep to a --range");
	if (options->pt_terms)
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation has no PT settings; leave them out, or use the "
				    "hardware");
	return 0;
}

/* The journal becomes PT, whose TSC counts nanoseconds. */
static int describe(const struct source *source UNUSED, const struct backend *backend,
		    struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	uint64_t now = clock_in_ns(CLOCK_MONOTONIC);

	if (backend->unit != DSTRACE_UNIT_PT)
		return dstrace_fail(error, -EOPNOTSUPP,
				    "emulation records branches, and cannot do %s; "
				    "that needs the hardware",
				    backend->info.name);
	*info = (struct dstrace_ioc_info){
		.unit = backend->unit,
		.state = DSTRACE_STATE_READY,
		.record_size = sizeof(uint64_t),
		.tsc_khz = 1000000,
		.tsc = now,
		.time = now,
	};
	return 0;
}

/* As many tracers as leave the program most of its address space. */
static uint32_t choose_capacity(const struct pool *header)
{
	struct rlimit space, file;
	uint64_t room;

	getrlimit(RLIMIT_AS, &space);
	getrlimit(RLIMIT_FSIZE, &file);
	room = MIN(LARGEST_POOL, MIN(space.rlim_cur / 8, file.rlim_cur));
	room -= MIN(room, pool_control_offset(0));
	return MIN(DSTRACE_MAX_TRACERS, room / (pool_rings_size(header) + POOL_STEP + POOL_PAGE));
}

/* Under a limit, a flight recorder has smaller rings, and not fewer of them. */
static void choose_sizes(struct pool *header, const struct dstrace_ioc_attach *request)
{
	uint32_t least = header->overwrite ? MAX(request->min_data_size, SMALL_RING) : UINT32_MAX;

	while (header->data_size > least && choose_capacity(header) < ENOUGH_TRACERS)
		header->data_size = MAX(least, header->data_size / 2 / POOL_PAGE * POOL_PAGE);
	header->crowd_size = MIN(header->data_size, MAX(least, CROWD_RING));
	header->capacity = choose_capacity(header);
}

static void init_robust(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

static int make_pool(struct emulation *emulation, const struct dstrace_ioc_attach *request,
		     struct dstrace_error *error)
{
	struct pool header = {
		.data_size = request->data_size,
		.step_size = MIN(POOL_STEP, request->data_size / 4),
		.overwrite = request->flags & DSTRACE_F_OVERWRITE_DATA,
	};
	int result, fd = emulation->memory;
	struct stat file;

	choose_sizes(&header, request);
	if (!header.capacity)
		return dstrace_fail(error, -ENOMEM,
				    "a trace buffer of %u KiB does not fit under 'ulimit -v' and "
				    "'ulimit -f'; raise those, or ask for a smaller one",
				    request->data_size / 1024);
	snprintf(header.path, sizeof(header.path), "/proc/%d/fd/%d", getpid(), fd);
	if (stat(header.path, &file))
		return dstrace_fail(error, -errno, "emulation needs /proc: cannot reach %s: %s",
				    header.path, strerror(errno));
	header.inode = file.st_ino;
	result = image_make(&header, &emulation->image, error);
	if (result)
		return result;

	if (!ftruncate(fd, pool_size(&header)) &&
	    pwrite(fd, &header, sizeof(header), 0) == sizeof(header))
		emulation->pool = pool_map(fd, NULL);
	if (!emulation->pool)
		return dstrace_fail(error, -errno, "cannot make the trace buffers: %s",
				    strerror(errno));
	init_robust(&emulation->pool->recorder);
	return 0;
}

/* Every tracer will be as @request asks. */
static int begin(const struct source *source, const struct backend *backend UNUSED,
		 const struct dstrace_ioc_attach *request, struct dstrace_error *error)
{
	struct emulation *emulation = source->state;

	emulation->period_us = request->period_us;
	return make_pool(emulation, request, error) ?: start_notifier(emulation, error);
}

static int open_emulation(struct source *source, struct dstrace_recorder_options *options,
			  struct dstrace_error *error)
{
	int result = check_options(options, error);
	struct emulation *emulation = result ? NULL : calloc(1, sizeof(*emulation));

	if (!emulation)
		return result ?: dstrace_no_memory(error);
	/* To ask for BTS is to ask for branches. */
	if (!options->kind || options->kind == DSTRACE_TRACE_BTS)
		options->kind = DSTRACE_TRACE_PT;
	emulation->image = NO_IMAGE_FILES;
	emulation->memory = memfd_create("dstrace-emu", MFD_CLOEXEC);
	emulation->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	*source = (struct source){ .fd = emulation->event, .state = emulation };
	if (emulation->memory >= 0 && emulation->event >= 0)
		return 0;
	result = dstrace_fail(error, -errno, "cannot make a descriptor: %s", strerror(errno));
	close_emulation(source);
	return result;
}

const struct source_ops emu_source = {
	.open = open_emulation,
	.describe = describe,
	.close = close_emulation,
	.attach_child = attach_child,
	.execute = execute,
	.join = join,
	.next = next_tracer,
	.map = map_region,
	.wake = wake_task,
	.release = release_tracer,
	.end = end_tracers,
	.writes_journal = true,
	.begin = begin,
	.set_triggers = set_triggers,
	.start_hits = start_hits,
	.next_file = next_file,
	.peek = peek,
	.look = look,
};
