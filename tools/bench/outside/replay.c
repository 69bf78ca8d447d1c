// SPDX-License-Identifier: GPL-2.0
/*
 * With a device_source here, the linker leaves out the library's. Its --wrap makes the traced code
 * the only object that the library finds loaded.
 */
#include <err.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/log.h"
#include "replay.h"
#include "source/device_source.h"

typeof(dl_iterate_phdr) visit_traced_object __asm__("__wrap_dl_iterate_phdr");

static Elf64_Phdr traced_code = { .p_type = PT_LOAD };
static struct dstrace_ioc_next tracer = { .id = 1, .cpu = -1 };
static struct dstrace_control_page *control;
static uint8_t *data_ring, *log_ring;

int visit_traced_object(int (*visit)(struct dl_phdr_info *, size_t, void *), void *context)
{
	struct dl_phdr_info object = { .dlpi_name = "",
				       .dlpi_phdr = &traced_code,
				       .dlpi_phnum = 1 };

	return visit(&object, sizeof(object), context);
}

static int open_source(struct source *source, struct dstrace_recorder_options *options UNUSED,
		       struct dstrace_error *error UNUSED)
{
	source->fd = -1;
	return 0;
}

static int describe(const struct source *source UNUSED, const struct backend *backend UNUSED,
		    struct dstrace_ioc_info *info, struct dstrace_error *error UNUSED)
{
	/* A Skylake. */
	*info = (struct dstrace_ioc_info){ .state = DSTRACE_STATE_READY,
					   .family = 6,
					   .model = 0x5e };
	return 0;
}

static int attach(const struct source *source UNUSED, const struct dstrace_ioc_attach *request,
		  char why[DSTRACE_TEXT_SIZE])
{
	tracer.data_size = request->data_size;
	tracer.log_size = request->log_size;
	*why = '\0';
	return 0;
}

static int next_tracer(const struct source *source UNUSED, struct dstrace_ioc_next *next,
		       struct dstrace_error *error UNUSED)
{
	*next = tracer;
	return 0;
}

/* A ring's second half shows the first again. */
static void *map_region(const struct source *source UNUSED, uint32_t id UNUSED,
			enum dstrace_region region, size_t size)
{
	uint8_t *base = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (base == MAP_FAILED)
		return NULL;
	if (region == DSTRACE_REGION_CONTROL)
		return control = (void *)base;
	if (mremap(base, 0, size / 2, MREMAP_MAYMOVE | MREMAP_FIXED, base + size / 2) == MAP_FAILED)
		return NULL;
	return *(region == DSTRACE_REGION_DATA ? &data_ring : &log_ring) = base;
}

static int start_or_stop(const struct source *source UNUSED, unsigned long command UNUSED,
			 uint32_t id UNUSED, struct dstrace_error *error UNUSED)
{
	return 0;
}

static void release(const struct source *source UNUSED, uint32_t id UNUSED)
{
}

static void close_source(const struct source *source UNUSED)
{
}

const struct source_ops device_source = {
	.open = open_source,
	.describe = describe,
	.attach = attach,
	.next = next_tracer,
	.map = map_region,
	.control = start_or_stop,
	.release = release,
	.close = close_source,
};

/* The library reads the log at a stop. With no trace, that reports a loss. */
static void log_mapping(struct dstrace_feedback *feedback, const char *path, uint64_t dump_offset,
			const struct span *span)
{
	struct dstrace_writer_mapping mapping = {
		.start = span->address,
		.length = span->size,
		.offset = dump_offset + span->offset,
		.prot = PROT_READ | PROT_EXEC,
		.flags = MAP_PRIVATE,
		.path = path,
	};
	union map_record record;

	make_map_record(&record, &mapping);
	dstrace_feedback_start(feedback, NULL);
	memcpy(log_ring + control->log.head % tracer.log_size, &record, record.map.header.size);
	control->log.head += record.map.header.size;
	dstrace_feedback_stop(feedback, NULL);
}

struct dstrace_feedback *replay_open(const struct pages *pages, const char *core, size_t longest,
				     uint8_t *bitmap, size_t bitmap_size)
{
	struct dstrace_feedback_options options = {
		.size = sizeof(options),
		.bitmap_size = bitmap_size,
		.buffer = MAX(longest, 4 << 20),
		.kind = DSTRACE_TRACE_PT,
	};
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	char *path = realpath(core, NULL);
	struct dstrace_feedback *feedback;
	struct stat status;

	if (!path || stat(path, &status))
		err(1, "%s", core);
	options.bitmap = bitmap;
	traced_code.p_vaddr = pages->start;
	traced_code.p_memsz = pages->end - pages->start;
	if (dstrace_feedback_open(&options, &feedback, &error))
		errx(1, "%s", error.message);
	for (size_t i = 0; i < pages->count; i++)
		log_mapping(feedback, path, status.st_size - pages->dump_size, &pages->spans[i]);
	free(path);
	return feedback;
}

void replay_write(struct bytes input)
{
	memcpy(data_ring + control->data.head % tracer.data_size, input.at, input.size);
	control->data.head += input.size;
}
