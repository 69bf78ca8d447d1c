// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "base/error.h"
#include "source/device.h"
#include "source/device_source.h"

struct seizure {
	const struct source *source;
	const struct dstrace_ioc_attach *request;
	char *why;
	int result;
};

static int open_device(struct source *source, struct dstrace_recorder_options *options UNUSED,
		       struct dstrace_error *error)
{
	source->fd = device_open(error);
	return source->fd < 0 ? source->fd : 0;
}

static int describe(const struct source *source, const struct backend *backend,
		    struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	return device_info(source->fd, backend->unit, info, error);
}

static int next_tracer(const struct source *source, struct dstrace_ioc_next *next,
		       struct dstrace_error *error)
{
	*next = (struct dstrace_ioc_next){ .size = sizeof(*next) };
	if (ioctl(source->fd, DSTRACE_IOC_NEXT, next))
		return dstrace_fail(error, -errno, "cannot ask " DEVICE " for new tracers: %s",
				    strerror(errno));
	return 0;
}

static void *map_region(const struct source *source, uint32_t id, enum dstrace_region region,
			size_t size)
{
	int protection = region == DSTRACE_REGION_CONTROL ? PROT_READ | PROT_WRITE : PROT_READ;
	void *memory = mmap(NULL, size, protection, MAP_SHARED, source->fd,
			    DSTRACE_MMAP_OFFSET((off_t)id, region));

	return memory == MAP_FAILED ? NULL : memory;
}

static void wake_task(const struct source *source, uint32_t id)
{
	ioctl(source->fd, DSTRACE_IOC_WAKE, (unsigned long)id);
}

static void release_tracer(const struct source *source, uint32_t id)
{
	ioctl(source->fd, DSTRACE_IOC_RELEASE, (unsigned long)id);
}

static void end_tracers(const struct source *source)
{
	ioctl(source->fd, DSTRACE_IOC_END, (unsigned long)DSTRACE_ALL);
}

static void close_device(const struct source *source)
{
	close(source->fd);
}

static int attach(const struct source *source, const struct dstrace_ioc_attach *request,
		  char why[DSTRACE_TEXT_SIZE])
{
	struct dstrace_ioc_attach whole = *request;

	strcpy(why, "the module refused the request"); /* NOLINT(*.strcpy): it fits */
	whole.size = sizeof(whole);
	whole.refusal = (uintptr_t)why;
	if (whole.flags & DSTRACE_F_KERNEL)
		whole.flags |= DSTRACE_F_KERNEL_CODE;
	return ioctl(source->fd, DSTRACE_IOC_ATTACH, &whole) ? -errno : 0;
}

/*
 * The module needs the ptrace attachment only as proof of permission. PTRACE_DETACH needs a stopped
 * tracee, and a stop makes some system calls fail with EINTR. But the exit of this thread detaches
 * a running tracee, and passes on any signal that came meanwhile.
 */
static void *seize_and_attach(void *argument)
{
	struct seizure *seizure = argument;

	seizure->result = ptrace(PTRACE_SEIZE, seizure->request->tid, NULL, NULL)
				  ? SOURCE_NO_PTRACE
				  : attach(seizure->source, seizure->request, seizure->why);
	return NULL;
}

static int join(const struct source *source, const struct dstrace_ioc_attach *request,
		char why[DSTRACE_TEXT_SIZE])
{
	struct seizure seizure = { source, request, why, 0 };
	pthread_t thread;
	int code = pthread_create(&thread, NULL, seize_and_attach, &seizure);

	if (code) {
		snprintf(why, DSTRACE_TEXT_SIZE, "cannot make a thread: %s", strerror(code));
		return -code;
	}
	pthread_join(thread, NULL);
	return seizure.result;
}

static int check_place_count(const struct triggers *triggers, bool of_start,
			     struct dstrace_error *error)
{
	size_t count = 0, names = 0;
	uint32_t last = UINT32_MAX;

	for (size_t i = 0; i < triggers->places.count; i++) {
		uint32_t trigger = triggers->places.at[i].trigger;

		if ((trigger == DSTRACE_TRIGGER_START) != of_start)
			continue;
		count++;
		names += trigger != last;
		last = trigger;
	}
	if (count <= DSTRACE_MAX_PLACES)
		return 0;
	return dstrace_fail(error, -EINVAL,
			    "%s %s %zu addresses, and the CPU can watch only %d; name a place with "
			    "fewer copies, or one file's as PLACE@FILE, or use -b emu",
			    names == 1 ? triggers->names[last] : "the stops",
			    names == 1 ? "has" : "have", count, DSTRACE_MAX_PLACES);
}

static int set_triggers(const struct source *source, const struct triggers *triggers,
			struct dstrace_error *error)
{
	char why[DSTRACE_TEXT_SIZE] = "the module that is loaded is older than this dstrace; "
				      "load the new one, or use -b emu";
	struct dstrace_ioc_triggers request = {
		.size = sizeof(request),
		.place_count = triggers->places.count,
		.refusal = (uintptr_t)why,
	};
	int result = check_place_count(triggers, true, error)
			     ?: check_place_count(triggers, false, error);

	if (result)
		return result;
	memcpy(request.counts, triggers->counts, sizeof(request.counts));
	memcpy(request.places, triggers->places.at, request.place_count * sizeof(*request.places));
	if (ioctl(source->fd, DSTRACE_IOC_TRIGGERS, &request))
		return dstrace_fail(error, -errno, "cannot set the start or a stop: %s", why);
	return 0;
}

static uint64_t start_hits(const struct source *source)
{
	struct dstrace_ioc_triggers request = { .size = sizeof(request) };

	ioctl(source->fd, DSTRACE_IOC_TRIGGERS, &request);
	return request.hits[DSTRACE_TRIGGER_START];
}

static int control(const struct source *source, unsigned long command, uint32_t id,
		   struct dstrace_error *error)
{
	if (ioctl(source->fd, command, (unsigned long)id))
		return dstrace_fail(error, -errno, "cannot %s tracing: %s",
				    command == DSTRACE_IOC_START ? "start" : "stop",
				    strerror(errno));
	return 0;
}

static bool next_code(const struct source *source, struct dstrace_ioc_code *request)
{
	return !ioctl(source->fd, DSTRACE_IOC_CODE, request) && request->kind;
}

static bool next_file(const struct source *source, struct dstrace_ioc_file *file)
{
	return !ioctl(source->fd, DSTRACE_IOC_FILE, file);
}

static bool peek(const struct source *source, uint32_t id, struct dstrace_log_moment *moment)
{
	struct dstrace_ioc_look peeked = { sizeof(peeked), id, .step = DSTRACE_LOOK_PEEK };
	bool is_at_rest = !ioctl(source->fd, DSTRACE_IOC_LOOK, &peeked);

	*moment = peeked.moment;
	return is_at_rest;
}

static bool look(const struct source *source, uint32_t id, enum look_request request)
{
	struct dstrace_ioc_look asked = { sizeof(asked), id,
					  .step = request == LOOK_ASK ? DSTRACE_LOOK_ASK
								      : DSTRACE_LOOK_WITHDRAW };

	return request != LOOK_WAKE && !ioctl(source->fd, DSTRACE_IOC_LOOK, &asked);
}

static int execute(const struct source *source, char *const *argv)
{
	/*
	 * Close it before the exec can pause. Otherwise, if the recorder died, this copy would keep
	 * the tracers alive, and the child would wait for a reader for ever.
	 */
	close(source->fd);
	execvp(argv[0], argv);
	return -errno;
}

const struct source_ops device_source = {
	.open = open_device,
	.describe = describe,
	.close = close_device,
	.attach_child = attach,
	.execute = execute,
	.join = join,
	.next = next_tracer,
	.map = map_region,
	.wake = wake_task,
	.release = release_tracer,
	.end = end_tracers,
	.attach = attach,
	.set_triggers = set_triggers,
	.start_hits = start_hits,
	.control = control,
	.next_code = next_code,
	.next_file = next_file,
	.peek = peek,
	.look = look,
};
