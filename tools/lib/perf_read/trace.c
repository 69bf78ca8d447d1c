// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <unistd.h>

#include "base/error.h"
#include "perf_read/trace.h"
#include "pt/pt_decoder.h"

void trace_set_backend(struct dstrace_trace *trace, const struct backend *backend)
{
	trace->backend = backend;
	trace->info.kind = backend->kind;
	trace->machine.needs_code = backend->info.needs_code;
}

void trace_set_cpu(struct dstrace_trace *trace, unsigned int family, unsigned int model,
		   unsigned int stepping)
{
	trace->hardware.cpu = (struct pt_cpu){ pcv_intel, family, model, stepping };
}

int trace_note_damage(struct dstrace_trace *trace, int result, const struct dstrace_error *problem,
		      struct dstrace_error *error)
{
	if (result != -EBADMSG)
		return result ? dstrace_fail(error, result, "%s", problem->message) : 0;
	if (!trace->packing.code)
		trace->packing = *problem;
	return 0;
}

int trace_map_flat(struct dstrace_trace *trace, const struct part *part, struct bytes *flat)
{
	struct mapped_part mapped;
	int err = part_map(part, &mapped);

	if (err)
		return err;
	if (!array_add(&trace->flat_files, mapped)) {
		part_unmap(&mapped);
		return -ENOMEM;
	}
	*flat = (struct bytes){ mapped.bytes, mapped.size };
	return 0;
}

bool trace_open_code(struct dstrace_trace *trace)
{
	if (!trace->code)
		trace->code = code_open(&trace->machine, trace->records.fd);
	return trace->code;
}

void trace_close_decoders(struct dstrace_trace *trace)
{
	while (trace->spare.count)
		pt_decoder_close(trace->spare.at[--trace->spare.count]);
}

void dstrace_trace_close(struct dstrace_trace *trace)
{
	if (!trace)
		return;
	trace_close_decoders(trace);
	code_close(trace->code);
	moments_clear(&trace->moments);
	machine_clear(&trace->machine);
	finder_close(&trace->finder);
	for (size_t i = 0; i < trace->flat_files.count; i++)
		part_unmap(&trace->flat_files.at[i]);
	free(trace->flat_files.at);
	free(trace->event_fields.slots);
	free(trace->sampled_events.at);
	free(trace->sampled.slots);
	arena_free(&trace->events);
	free(trace->listed_steps.at);
	records_unmap(&trace->records);
	if (trace->records.fd >= 0)
		close(trace->records.fd);
	if (trace->folder >= 0)
		close(trace->folder);
	free(trace);
}

int dstrace_trace_check(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	const struct dstrace_error *problem = &trace->problem;

	return problem->code ? dstrace_fail(error, problem->code, "%s", problem->message) : 0;
}

int dstrace_trace_set_decoding(struct dstrace_trace *trace, const struct dstrace_decoding *theirs,
			       struct dstrace_error *error)
{
	struct dstrace_decoding decoding;
	int err = dstrace_copy_struct(&decoding, sizeof(decoding), theirs, error);

	if (err)
		return err;
	if (decoding.decoder > DSTRACE_DECODER_LIBIPT)
		return dstrace_fail(error, -EINVAL, "there is no decoder %u", decoding.decoder);
	if (decoding.jobs > DSTRACE_JOBS_MAX)
		return dstrace_fail(error, -EINVAL, "%u jobs are too many: the most is %d",
				    decoding.jobs, DSTRACE_JOBS_MAX);
	if (decoding.flags & ~(uint64_t)DSTRACE_DECODE_AHEAD)
		return dstrace_fail(error, -EINVAL, "the decoding has an unknown flag");
	trace->decoding = decoding;
	return 0;
}

int trace_set_sysroot(struct dstrace_trace *trace, const char *path, struct dstrace_error *error)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return dstrace_fail(
			error, -errno,
			"cannot open the sysroot %s: %s. Name the folder that stands for the recorded machine's /.",
			path, strerror(errno));
	if (trace->finder.sysroot != OUR_ROOT)
		close(trace->finder.sysroot);
	trace->finder.sysroot = fd;
	return 0;
}

int dstrace_trace_watch_files(struct dstrace_trace *trace,
			      const struct dstrace_file_watcher *watcher,
			      struct dstrace_error *error)
{
	return dstrace_copy_struct(&trace->finder.watcher, sizeof(trace->finder.watcher), watcher,
				   error);
}

const struct dstrace_trace_info *dstrace_trace_info(const struct dstrace_trace *trace)
{
	return &trace->info;
}

const struct dstrace_thread *dstrace_trace_thread(const struct dstrace_trace *trace, size_t index)
{
	return index < trace->machine.tasks.count ? &trace->machine.tasks.at[index]->thread : NULL;
}
