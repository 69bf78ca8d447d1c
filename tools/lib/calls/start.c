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

bool was_traced_from_start(struct dstrace_symbols *symbols, const struct dstrace_item *first)
{
	const struct dstrace_trace *trace = symbols_trace(symbols);
	const struct recorded_task *task = trace->machine.tasks.at[first->thread->index];
	const struct dstrace_location *location;

	if (trace->info.flags & DSTRACE_TRACE_PER_CPU)
		return false;
	if (!trace->foreign)
		return task->creator ||
		       follows_exec(table_get(&trace->machine.spaces_by_pid, task->thread.pid),
				    first->space);
	/* perf makes up a fork for each task that was there before it, so only the code can tell.
	 */
	location = dstrace_symbols_find(symbols, first->space, first->branches->to);
	return location && (is_entry_point(location) || (task->creator && is_in_clone(location)));
}
