// SPDX-License-Identifier: GPL-2.0
/* Parses --tid, --function and --object, and tests threads and locations against them. */
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "filter.h"

enum match {
	UNDECIDED,
	PASSES,
	FAILS,
};

static size_t take_slot(size_t *count, const char *option)
{
	if (*count == FILTER_MAX)
		cli_usage_error("%s can be given at most %d times", option, FILTER_MAX);
	return (*count)++;
}

static void add_pattern(struct patterns *patterns, const char *option, const char *pattern)
{
	if (!*pattern)
		cli_usage_error("%s takes a name, not an empty word", option);
	patterns->at[take_slot(&patterns->count, option)] = pattern;
}

static void add_tid(struct filter *filter, const char *text)
{
	char *end;
	long tid = strtol(text, &end, 10);

	if (end == text || *end || tid < -1 || tid > INT_MAX)
		cli_usage_error("--tid takes the number of one thread, not '%s'", text);
	filter->tids[take_slot(&filter->tid_count, "--tid")] = tid;
}

bool filter_option(struct filter *filter, int option, const char *argument)
{
	if (option == FILTER_TID)
		add_tid(filter, argument);
	else if (option == FILTER_FUNCTION)
		add_pattern(&filter->functions, "--function", argument);
	else if (option == FILTER_OBJECT)
		add_pattern(&filter->objects, "--object", argument);
	else
		return false;
	return true;
}

static bool has_thread(const struct dstrace_trace *trace, pid_t tid)
{
	for (size_t i = 0; i < dstrace_trace_info(trace)->threads; i++) {
		if (dstrace_trace_thread(trace, i)->tid == tid)
			return true;
	}
	return false;
}

bool filter_check(const struct filter *filter, const struct dstrace_trace *trace)
{
	for (size_t i = 0; i < filter->tid_count; i++) {
		if (!has_thread(trace, filter->tids[i])) {
			cli_message(
				"the trace has no thread %d; 'dstrace show --last 1' lists them",
				filter->tids[i]);
			return false;
		}
	}
	return true;
}

bool filter_thread(const struct filter *filter, const struct dstrace_thread *thread)
{
	for (size_t i = 0; i < filter->tid_count; i++) {
		if (filter->tids[i] == thread->tid)
			return true;
	}
	return !filter->tid_count;
}

/* Names such as "[vdso]" and "operator[]" look like wildcards, so compare them literally first. */
static bool matches(const struct patterns *patterns, const char *name)
{
	for (size_t i = 0; name && i < patterns->count; i++) {
		if (!strcmp(patterns->at[i], name) || !fnmatch(patterns->at[i], name, 0))
			return true;
	}
	return false;
}

static bool location_matches(const struct filter *filter, const struct dstrace_location *location)
{
	const struct patterns *functions = &filter->functions, *objects = &filter->objects;
	const char *object = location->object;

	if (objects->count &&
	    !(object && (matches(objects, object) || matches(objects, basename(object)))))
		return false;
	return !functions->count || matches(functions, location->function) ||
	       matches(functions, location->short_name) || matches(functions, location->symbol) ||
	       matches(functions, location->part) || matches(functions, location->whole_symbol);
}

bool filter_location(struct filter *filter, const struct dstrace_location *location)
{
	size_t index = location->index;

	if (!filter_has_patterns(filter))
		return true;
	if (index >= filter->room) {
		uint8_t *larger = array_grow(filter->cache, &filter->room, index, 1);

		if (!larger)
			return location_matches(filter, location);
		filter->cache = larger;
	}
	if (filter->cache[index] == UNDECIDED)
		filter->cache[index] = location_matches(filter, location) ? PASSES : FAILS;
	return filter->cache[index] == PASSES;
}

bool filter_branch(struct filter *filter, struct dstrace_symbols *symbols,
		   const struct dstrace_space *space, const struct dstrace_branch *branch)
{
	const struct dstrace_location *from, *to;

	if (!filter_has_patterns(filter))
		return true;
	from = dstrace_symbols_find(symbols, space, branch->from);
	to = dstrace_symbols_find(symbols, space, branch->to);
	/* Without memory it is better to show too much. */
	return !from || !to || filter_location(filter, from) || filter_location(filter, to);
}

void filter_free(struct filter *filter)
{
	free(filter->cache);
}
