// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* /dev/dstrace as a source of tracers. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "live/device.h"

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

static int attach_self(const struct source *source, const struct dstrace_ioc_attach *request,
		       char why[DSTRACE_TEXT_SIZE])
{
	return device_attach(source->fd, *request, why);
}

static int execute(const struct source *source, char *const *argv)
{
	/* Or a child that waits for its reader would keep a dead one's tracers alive. */
	close(source->fd);
	execvp(argv[0], argv);
	return -errno;
}

static const struct source_ops device_ops = {
	.next = next_tracer,
	.map = map_region,
	.wake = wake_task,
	.release = release_tracer,
	.end = end_tracers,
	.close = close_device,
	.attach_self = attach_self,
	.execute = execute,
};

int device_source_open(struct source *source, struct dstrace_error *error)
{
	int device = device_open(error);

	if (device < 0)
		return device;
	*source = (struct source){ .ops = &device_ops, .fd = device };
	return 0;
}
