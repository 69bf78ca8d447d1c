// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <sys/param.h>

#include "memory.h"

#define RED_ZONE 128
/* GDB keeps a length in an int. */
#define LONGEST_RANGE	(1 << 30)
#define VIEWS_WITH_CODE 64

static bool is_of_frames(const struct session *session, uint64_t start, uint64_t size)
{
	return session->modules.is_32_bit && start < FRAME_BASE_32 + (uint64_t)FRAME_REACH &&
	       start + size > FRAME_BASE_32 - FRAME_REACH;
}

static size_t read_data(struct session *session, uint64_t address, void *bytes, size_t size)
{
	size_t count = core_read(&session->core, address, bytes, size);

	for_each_in(thread, &session->threads) {
		if (!count && (*thread)->moment)
			count = dstrace_moment_read(session->program->trace, (*thread)->moment,
						    address, bytes, size);
	}
	return is_of_frames(session, address, size) ? 0 : count;
}

size_t memory_serve(struct session *session, const struct thread *thread, uint64_t address,
		    void *bytes, size_t size)
{
	const struct run *run = thread_run(thread, thread->index);
	const struct dstrace_view *view = &session->runs.views.at[run->view];
	size_t count = session_shows_data(session) ? read_data(session, address, bytes, size) : 0;
	struct dstrace_mapping mapping;

	/* The view knows code that was generated or patched. */
	if (!count && dstrace_space_mapping(view->space, address, &mapping) &&
	    mapping.start <= address &&
	    modules_agree(&session->modules, modules_find(&session->modules, view->space, address),
			  address))
		count = dstrace_view_read(session->program->trace, view, address, bytes,
					  MIN(size, mapping.end - address));
	return count ?: modules_read(&session->modules, address, bytes, size);
}

static void put_range(const struct session *session, FILE *out, uint64_t start, uint64_t size)
{
	while (size && !is_of_frames(session, start, size)) {
		uint64_t part = MIN(size, LONGEST_RANGE);

		(void)fprintf(out, "<memory start=\"0x%" PRIx64 "\" length=\"0x%" PRIx64 "\"/>",
			      start, part);
		start += part;
		size -= part;
	}
}

static void put_stack(struct session *session, FILE *out, const struct dstrace_moment *moment)
{
	struct dstrace_trace *trace = session->program->trace;
	uint64_t start = moment->registers[DSTRACE_REG_SP] - RED_ZONE, end;
	uint8_t bytes[4096];
	size_t count;

	/* After an overflow, the stack pointer is below the stack. */
	for (int i = 0; i < 1 << 13 && !dstrace_moment_read(trace, moment, start, bytes, 1); i++)
		start = (start + 8) & -8;
	for (end = start; (count = dstrace_moment_read(trace, moment, end, bytes, sizeof(bytes)));)
		end += count;
	put_range(session, out, start, end - start);
}

/* GDB reads the read-only sections of files unasked, but knows nothing of generated code. */
static void put_generated_code(struct session *session, FILE *out)
{
	const struct program *program = session->program;

	if (!dstrace_kind_info(dstrace_trace_info(program->trace)->kind)->needs_code)
		return;
	for (size_t age = 0; age < MIN(program->views, VIEWS_WITH_CODE); age++) {
		struct dstrace_mapping mapping = { 0 };

		while (mapping.end != UINT64_MAX &&
		       dstrace_space_mapping(program_view(program, age).space, mapping.end,
					     &mapping)) {
			if (!mapping.path)
				put_range(session, out, mapping.start,
					  MIN(mapping.end - mapping.start, UINT32_MAX));
		}
	}
}

void memory_describe(struct session *session, FILE *out)
{
	(void)fputs("<traceframe-info>", out);
	put_generated_code(session, out);
	if (session_shows_data(session)) {
		for_each_in(range, &session->core.ranges)
			put_range(session, out, range->start, range->size);
		for_each_in(thread, &session->threads) {
			if ((*thread)->moment)
				put_stack(session, out, (*thread)->moment);
		}
	}
	(void)fputs("</traceframe-info>", out);
}
