// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <gelf.h>

#include "calls/start.h"
#include "perf_read/trace.h"
#include "symbols/symbols.h"

bool is_entry_point(const struct dstrace_location *location)
{
	const struct symbol_place *place = place_of(location);
	GElf_Ehdr header;

	return place->image && gelf_getehdr(place->image->file.elf, &header) &&
	       header.e_entry == place->address;
}

static bool is_in_clone(const struct dstrace_location *location)
{
	return location->symbol &&
	       (strstr(location->symbol, "clone") || strcasestr(location->symbol, "fork"));
}

/* An exec empties the space. */
static bool follows_exec(const history_t *spaces, const struct dstrace_space *space)
{
	for (size_t i = 0; spaces && i < spaces->count; i++) {
		if (!spaces->at[i].value)
			return true;
		if (spaces->at[i].value == space)
			break;
	}
	return false;
}

/*
 * perf makes up a fork for each task that was there before it, ahead of all trace data. But a chunk
 * of BTS counts from its end, so a real fork can come first too.
 */
static bool is_new_in_foreign(const struct dstrace_trace *trace, const struct recorded_task *task,
			      const struct dstrace_location *location)
{
	return task->creator &&
	       ((trace->listed_steps.count && trace->listed_steps.at[0].position < task->born) ||
		is_in_clone(location));
}

bool was_traced_from_start(struct dstrace_symbols *symbols, const struct dstrace_item *item,
			   uint64_t address)
{
	const struct dstrace_trace *trace = symbols_trace(symbols);
	const struct recorded_task *task = trace->machine.tasks.at[item->thread->index];
	const struct dstrace_location *location;

	if (trace->foreign) {
		location = dstrace_symbols_find(symbols, item->space, address);
		return location &&
		       (is_entry_point(location) || is_new_in_foreign(trace, task, location));
	}
	/* A thread may have begun on a CPU that was not traced. */
	if (trace->info.flags & DSTRACE_TRACE_PER_CPU)
		return false;
	return task->creator ||
	       follows_exec(table_get(&trace->machine.spaces_by_pid, task->thread.pid),
			    item->space);
}
