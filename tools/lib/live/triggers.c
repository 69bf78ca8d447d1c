// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "go/prologue.h"
#include "keep/moved_place.h"
#include "live/code_files.h"
#include "live/place_name.h"
#include "live/ranges.h"
#include "live/triggers.h"
#include "symbols/places_line.h"

struct search {
	const struct dstrace_file_watcher *watcher;
	struct triggers *triggers;
	unsigned int trigger;
	struct place_name place;
	struct line_query query;
	pid_t pid;	   /* or 0, for a command */
	bool inlined_only; /* nothing has been found in any other way */
	bool has_symbol;   /* some file so far has the function's symbol */
	size_t found;
	address_list moved; /* places that are no longer in their files */

	struct dstrace_error *error;
};

static const char *name_of(const struct dstrace_recorder_options *options, size_t trigger)
{
	if (trigger == DSTRACE_TRIGGER_START)
		return options->start;
	return trigger <= options->stop_count && !stop_is_range(options, trigger - 1)
		       ? options->stops[trigger - 1]
		       : NULL;
}

int triggers_check(const struct dstrace_recorder *recorder, struct dstrace_error *error)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	struct place_name place;

	for (size_t i = 0; i <= options->stop_count; i++) {
		const char *name = name_of(options, i);
		int result = name ? place_name_parse(&place, name, error) : 0;

		if (result)
			return result;
		if (name && (options->flags & DSTRACE_TRACE_PER_CPU))
			return dstrace_fail(error, -EINVAL,
					    "the trace of a CPU cannot wait for %s; a start, a "
					    "line or a count needs a command or a process",
					    name);
		if (name && recorder->backend->info.has_samples)
			return dstrace_fail(error, -EINVAL,
					    "sampling cannot start or stop at %s; trace branches",
					    name);
		if (name && !recorder->source.ops->set_triggers)
			return dstrace_fail(error, -ENOSYS,
					    "the kernel's own drivers cannot count the hits of %s "
					    "over all threads; load the module, or use -b emu",
					    name);
	}
	return 0;
}

/*
 * The system's libraries keep their DWARF apart, and it takes long to read. So that is searched for
 * inlined copies only in the first file with the symbol, or if there is none.
 */
static bool wants_inlined(const struct search *search, Elf *elf, const address_list *symbols)
{
	return debug_section(elf, ".debug_info") || (symbols->count && !search->has_symbol);
}

/* Returns 0 or a negative errno. */
static int find_addresses(struct search *search, const char *path, Elf *elf,
			  struct debug_info *debug, address_list *found)
{
	const char *name = search->place.name;
	bool is_indirect = false, has_memory = true, is_done;
	struct lines lines = {};

	if (!search->place.line && !search->inlined_only) {
		for (Elf *const *table = debug_info_symbols(debug); *table && has_memory; table++)
			has_memory = places_of_symbols(*table, name, found, &is_indirect);
		if (is_indirect)
			return dstrace_fail(
				search->error, -EINVAL,
				"%s is chosen at run time among several functions of %s; "
				"name the one that 'dstrace show' prints, or another file's as FUNCTION@FILE",
				name, path);
		is_done = has_memory && !wants_inlined(search, elf, found);
		search->has_symbol |= found->count != 0;
		if (is_done)
			return 0;
	}
	has_memory = has_memory && lines_open(&lines, debug) &&
		     (search->place.line ? places_of_line(&lines, &search->query, found)
					 : places_of_inlined(&lines, name, found));
	lines_close(&lines);
	return has_memory ? 0 : dstrace_no_memory(search->error);
}

static int add_places(struct search *search, const struct part *file, Elf *elf,
		      const address_list *found)
{
	struct dstrace_ioc_place place = { .trigger = search->trigger, .fd = -1 };
	bool is_kept = false;
	uint64_t offset, moved;
	int result = 0;
	size_t size;
	const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf, &size);

	for (size_t i = 0; i < found->count && !result; i++) {
		if (!code_offset(elf, found->at[i], &offset))
			continue;
		if (search->place.count > 1 && bytes && offset < size)
			offset += go_stack_check_size(bytes + offset, size - offset);
		moved = moved_address(search->pid, file, offset);
		if (moved) {
			if (!array_add(&search->moved, moved))
				result = dstrace_no_memory(search->error);
			search->found++;
			continue;
		}
		place.start = offset;
		if (place.fd < 0)
			place.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
		if (place.fd < 0)
			result = dstrace_fail(search->error, -errno, "cannot keep a file open: %s",
					      strerror(errno));
		else if (!array_add(&search->triggers->places, place))
			result = dstrace_no_memory(search->error);
		else
			is_kept = true;
		search->found++;
	}
	if (place.fd >= 0 && !is_kept)
		close(place.fd);
	return result;
}

static int search_file(const struct part *file, int root, const char *path, void *argument)
{
	struct search *search = argument;
	struct debug_search where = debug_search_at(file, root, path, search->watcher);
	struct mapped_part mapped;
	struct debug_info *debug;
	address_list found = {};
	int result;

	if (part_map_elf(file, &mapped))
		return 0;
	debug = debug_info_open(mapped.elf, &where);
	result = debug ? find_addresses(search, path, mapped.elf, debug, &found)
		       : dstrace_no_memory(search->error);
	result = result ?: add_places(search, file, mapped.elf, &found);
	free(found.at);
	debug_info_close(debug);
	part_unmap(&mapped);
	return result;
}

static int search_files(struct search *search, const char *command, pid_t pid)
{
	if (search->place.object)
		return visit_named_file(search->place.object, pid, search_file, search,
					search->error);
	return command ? visit_command_files(command, search_file, search)
		       : visit_process_files(pid, search_file, search);
}

static int explain_absence(const struct search *search)
{
	const char *where = search->place.object ?: "the program or its libraries";
	const struct line_query *query = &search->query;

	if (!query->line)
		return dstrace_fail(search->error, -EINVAL,
				    "there is no function %s in %s; it may be stripped. Name one "
				    "as 'nm -C' does, or as FUNCTION@FILE if another file has it",
				    search->place.name, where);
	if (query->before && query->after)
		return dstrace_fail(
			search->error, -EINVAL,
			"line %u of %s has no code; the nearest that do are %s:%u and %s:%u",
			query->line, query->file, query->file, query->before, query->file,
			query->after);
	if (query->before || query->after)
		return dstrace_fail(search->error, -EINVAL,
				    "line %u of %s has no code; the nearest that does is %s:%u",
				    query->line, query->file, query->file,
				    query->before ?: query->after);
	return dstrace_fail(search->error, -EINVAL,
			    "there is no code from %s in %s; build it with -g, or write "
			    "FILE:LINE@PROGRAM if another file has it",
			    query->file, where);
}

static int find_trigger(struct search *search, const char *command, pid_t pid)
{
	struct triggers *triggers = search->triggers;
	struct dstrace_ioc_range range;
	int result =
		place_name_parse(&search->place, triggers->names[search->trigger], search->error);

	if (result)
		return result;
	triggers->counts[search->trigger] = search->place.count ?: 1;
	if (!search->place.line && parse_addresses(search->place.name, &range)) {
		struct dstrace_ioc_place place = { range.start, search->trigger, -1 };

		return array_add(&triggers->places, place) ? 0 : dstrace_no_memory(search->error);
	}
	search->query = (struct line_query){ search->place.name, search->place.line, 0, 0 };
	result = search_files(search, command, pid);
	if (!result && !search->found && !search->place.line) {
		search->inlined_only = true;
		result = search_files(search, command, pid);
	}
	for (size_t i = 0; i < search->moved.count && !result; i++) {
		struct dstrace_ioc_place place = { search->moved.at[i], search->trigger, -1 };

		result = array_add(&triggers->places, place) ? 0 : dstrace_no_memory(search->error);
	}
	free(search->moved.at);
	if (result < 0)
		return result;
	return search->found ? 0 : explain_absence(search);
}

static void close_places(struct triggers *triggers)
{
	for (size_t i = 0; i < triggers->places.count; i++) {
		int fd = triggers->places.at[i].fd;

		if (fd >= 0 && (!i || fd != triggers->places.at[i - 1].fd))
			close(fd);
	}
	free(triggers->places.at);
}

int triggers_resolve(struct dstrace_recorder *recorder, const char *command, pid_t pid,
		     struct dstrace_error *error)
{
	int result = ranges_resolve(recorder, command, pid, error);
	struct triggers triggers = {};

	for (unsigned int i = 0; i < DSTRACE_MAX_TRIGGERS && !result; i++) {
		struct search search = { .watcher = &recorder->watcher,
					 .triggers = &triggers,
					 .trigger = i,
					 .pid = command ? 0 : pid,
					 .error = error };

		triggers.names[i] = name_of(&recorder->options, i);
		if (triggers.names[i])
			result = find_trigger(&search, command, pid);
	}
	if (!result && triggers.places.count)
		result = recorder->source.ops->set_triggers(&recorder->source, &triggers, error);
	recorder->status.awaits_start = !result && recorder->options.start;
	close_places(&triggers);
	return result;
}
