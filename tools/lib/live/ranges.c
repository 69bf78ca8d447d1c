// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * From FUNCTION, FUNCTION@FILE or START-END to a range for the module. A function
 * becomes an offset in its file, so the range is right wherever that is mapped.
 *
 * A function may lie in more pieces than the CPU has ranges. Then the nearest share one: it is
 * better to trace some other code too than to miss any of the function's.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/binary.h"
#include "base/error.h"
#include "base/kernel_address.h"
#include "base/search.h"
#include "debug/debug_info.h"
#include "keep/mapped_file.h"
#include "keep/moved_place.h"
#include "live/code_files.h"
#include "live/place_name.h"
#include "live/ranges.h"
#include "live/recorder_state.h"
#include "symbols/places.h"
#include "symbols/split.h"

/* A smaller gap between two functions is padding. */
#define FUNCTION_ALIGNMENT 16

/* A stretch of code that needs a range, unless it can share one. */
struct piece {
	uint64_t address; /* as its file has it */
	struct dstrace_ioc_range range;
	bool may_grow; /* unlike a stop or START-END */
	dev_t device;  /* of its file, or 0 */
	ino_t inode;
};

typedef ARRAY(struct piece) pieces_t;

struct function_search {
	char name[PATH_MAX];
	bool is_stop;
	pid_t pid; /* or 0, for a command */
	pieces_t *pieces;
	const struct dstrace_file_watcher *watcher;
	struct dstrace_error *error;
};

/* GCC calls NAME.part.N for the rest of a function, after the tests at its start. */
static bool is_named(const struct function_search *search, const char *symbol)
{
	size_t length = strlen(search->name);

	return !strncmp(symbol, search->name, length) &&
	       (!symbol[length] || (!search->is_stop && clone_stem_length(symbol) == length));
}

/* Before the table is sorted, while it has every alias. */
static bool find_entries(const struct function_search *search, const struct functions *functions,
			 address_list *entries, bool *is_indirect)
{
	for (size_t i = 0; i < functions->list.count; i++) {
		const struct function *function = &functions->list.at[i];

		if (!is_named(search, function->name))
			continue;
		*is_indirect |= function->is_ifunc;
		if (!places_add(entries, function->start))
			return false;
	}
	return true;
}

static bool is_wanted(const struct function_search *search, const struct function *function,
		      const address_list *entries)
{
	for (size_t i = 0; i < entries->count; i++) {
		if (entries->at[i] == function->start ||
		    (function->is_part && !search->is_stop && entries->at[i] == function->whole))
			return true;
	}
	return false;
}

/* Adds the functions at @entries with their parts, each as a copy of @model. 1 if there is any. */
static int add_pieces(struct function_search *search, struct functions *functions, Elf *elf,
		      const address_list *entries, struct piece model)
{
	int found = 0;

	if (!functions_join_parts(functions, elf))
		return dstrace_no_memory(search->error);
	functions_sort(functions);
	for (size_t i = 0; i < functions->list.count; i++) {
		const struct function *function = &functions->list.at[i];
		uint64_t start = function->start, end = function->end;
		struct piece piece = model;

		if (!is_wanted(search, function, entries) ||
		    (elf && !code_offset(elf, function->start, &start)))
			continue;
		if (!function->sized && i + 1 < functions->list.count)
			end = MIN(end, function[1].start);
		if (end == UINT64_MAX)
			continue;
		piece.address = function->start;
		piece.range.start = start;
		piece.range.size = end - function->start;
		piece.range.flags |= search->is_stop ? DSTRACE_RANGE_STOP : 0;
		piece.may_grow = !search->is_stop;
		if (!array_add(search->pieces, piece))
			return dstrace_no_memory(search->error);
		found = 1;
	}
	return found;
}

static bool is_same_file(const struct piece *a, const struct piece *b)
{
	return a->device == b->device && a->inode == b->inode;
}

/* The pieces of one search share a descriptor. */
static int take_file(struct function_search *search, const struct part *file, const char *path,
		     struct functions *functions, Elf *elf, const address_list *entries)
{
	int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0), found;
	size_t before = search->pieces->count;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		found = dstrace_fail(search->error, -errno, "cannot open %s: %s", path,
				     strerror(errno));
	else
		found = add_pieces(search, functions, elf, entries,
				   (struct piece){
					   .range = { .fd = fd, .flags = DSTRACE_RANGE_IN_FILE },
					   .device = status.st_dev,
					   .inode = status.st_ino,
				   });
	if (fd >= 0 && search->pieces->count == before)
		close(fd);
	for (size_t i = before; i < search->pieces->count; i++) {
		struct dstrace_ioc_range *range = &search->pieces->at[i].range;
		uint64_t moved = moved_address(search->pid, file, range->start);

		if (moved) {
			range->start = moved;
			range->flags &= ~DSTRACE_RANGE_IN_FILE;
		}
	}
	return found;
}

/* @tables have the symbols of @elf, and end with NULL. */
static int search_tables(struct function_search *search, const struct part *file, const char *path,
			 Elf *elf, Elf *const *tables)
{
	struct functions functions = { 0 };
	bool is_indirect = false, fits = true;
	address_list entries = { 0 };
	int found = 0;

	for (; *tables && fits; tables++)
		fits = functions_add_symbols(&functions, *tables) &&
		       (search->is_stop ||
			places_of_symbols(*tables, search->name, &entries, &is_indirect));
	if (!fits || !find_entries(search, &functions, &entries, &is_indirect))
		found = dstrace_no_memory(search->error);
	else if (is_indirect)
		found = dstrace_fail(
			search->error, -EINVAL,
			"%s is chosen at run time among several functions of %s; "
			"name the one that 'dstrace show' prints, or another file's as FUNCTION@FILE",
			search->name, path);
	else if (entries.count)
		found = take_file(search, file, path, &functions, elf, &entries);
	functions_free(&functions);
	free(entries.at);
	return found;
}

/* Any file may have a function of that name, and its debug file alone may tell so. */
static int search_file(const struct part *file, int root, const char *path, void *argument)
{
	struct function_search *search = argument;
	struct debug_search where = debug_search_at(file, root, path, search->watcher);
	struct mapped_part mapped;
	struct debug_info *debug;
	int found;

	if (part_map_elf(file, &mapped))
		return 0;
	debug = debug_info_open(mapped.elf, &where);
	found = debug ? search_tables(search, file, path, mapped.elf, debug_info_symbols(debug))
		      : dstrace_no_memory(search->error);
	debug_info_close(debug);
	part_unmap(&mapped);
	return MIN(found, 0);
}

/* A function reaches to the next symbol. */
static int search_kernel(struct function_search *search)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[1024], name[sizeof(line)], type, *rest;
	bool is_indirect = false, fits = true;
	struct functions functions = { 0 };
	address_list entries = { 0 };
	int found;

	while (file && fits && fgets(line, sizeof(line), file)) {
		struct function function = { .start = parse_kernel_address(line, &rest),
					     .end = UINT64_MAX,
					     .name = name };

		if (!function.start || sscanf(rest, " %c %1023s", &type, name) != 2)
			continue;
		/* Other symbols only end the function before them. */
		fits = functions_add(&functions, function, strchr("tT", type) ? sizeof(name) : 0);
	}
	if (file)
		fclose(file);
	found = fits && find_entries(search, &functions, &entries, &is_indirect)
			? add_pieces(search, &functions, NULL, &entries, (struct piece){ 0 })
			: dstrace_no_memory(search->error);
	functions_free(&functions);
	free(entries.at);
	return found;
}

static int resolve(const char *text, const char *command, pid_t pid, bool kernel,
		   struct function_search *search)
{
	struct piece piece = { .range.flags = search->is_stop ? DSTRACE_RANGE_STOP : 0 };
	size_t length = strcspn(text, "@");
	const char *file = text[length] ? text + length + 1 : NULL;
	struct dstrace_error *error = search->error;
	size_t before = search->pieces->count;
	int found = 0;

	if (parse_addresses(text, &piece.range)) {
		if (!piece.range.size)
			return dstrace_fail(
				error, -EINVAL,
				"the range %s is empty; END is the first address after it", text);
		return array_add(search->pieces, piece) ? 0 : dstrace_no_memory(error);
	}
	(void)snprintf(search->name, sizeof(search->name), "%.*s", (int)length, text);
	if (!length)
		return dstrace_fail(error, -EINVAL,
				    "'%s' lacks a name; write FUNCTION, FUNCTION@FILE or START-END",
				    text);
	if (file)
		found = visit_named_file(file, pid, search_file, search, error);
	else if (command)
		found = visit_command_files(command, search_file, search);
	else if (pid)
		found = visit_process_files(pid, search_file, search);
	found = found ?: search->pieces->count > before;
	if (!found && !file && kernel)
		found = search_kernel(search);
	if (found)
		return found < 0 ? found : 0;

	return dstrace_fail(
		error, -EINVAL,
		"there is no function %.*s in %s; it may be inlined, stripped or "
		"mangled. Name one as 'nm' does, as FUNCTION@FILE if another file has "
		"it, or give START-END%s",
		(int)length, text,
		file		 ? file
		: command || pid ? "the program or its libraries"
				 : "the kernel",
		search->is_stop && (command || pid)
			? ". A count, as in NAME#1, also finds inlined and C++ functions"
			: "");
}

static uint64_t end_of(const struct piece *piece)
{
	return piece->address + piece->range.size;
}

/* What one range for both would hold beside them; UINT64_MAX if they cannot share one. */
static uint64_t gap_between(const struct piece *lower, const struct piece *upper)
{
	if (!lower->may_grow || !upper->may_grow || !is_same_file(lower, upper))
		return UINT64_MAX;
	return upper->address > end_of(lower) ? upper->address - end_of(lower) : 0;
}

/* Those that may share a range become neighbours. */
static int compare_pieces(const void *left, const void *right)
{
	const struct piece *a = left, *b = right;

	if (a->may_grow != b->may_grow)
		return b->may_grow - a->may_grow;
	if (!is_same_file(a, b))
		return a->device != b->device ? (a->device > b->device ? 1 : -1)
					      : (a->inode > b->inode ? 1 : -1);
	return compare_keys(a, b);
}

/* Joins the nearest pieces until at most @most are left. Returns the bytes that lay between. */
static uint64_t join_pieces(pieces_t *pieces, size_t most)
{
	uint64_t extra = 0;

	array_sort(pieces, compare_pieces);
	for (;;) {
		struct piece *lower = NULL, *end = pieces->at + pieces->count;
		uint64_t least = UINT64_MAX;

		for (size_t i = 1; i < pieces->count && least >= FUNCTION_ALIGNMENT; i++) {
			uint64_t gap = gap_between(&pieces->at[i - 1], &pieces->at[i]);

			if (gap < least) {
				least = gap;
				lower = &pieces->at[i - 1];
			}
		}
		if (!lower || (least >= FUNCTION_ALIGNMENT && pieces->count <= most))
			return extra;
		extra += least < FUNCTION_ALIGNMENT ? 0 : least;
		lower->range.size = MAX(end_of(lower), end_of(lower + 1)) - lower->address;
		memmove(lower + 1, lower + 2, (end - (lower + 2)) * sizeof(*lower));
		pieces->count--;
	}
}

static int fill_request(const pieces_t *pieces, struct dstrace_ioc_attach *request,
			struct dstrace_error *error)
{
	if (pieces->count > DSTRACE_MAX_RANGES)
		return dstrace_fail(
			error, -EINVAL,
			"the functions of those names need %zu ranges and stops, and there can be at most %d; "
			"name one as FUNCTION@FILE or START-END",
			pieces->count, DSTRACE_MAX_RANGES);
	for (size_t i = 0; i < pieces->count; i++) {
		struct dstrace_ioc_range range = pieces->at[i].range;

		range.fd = range.flags & DSTRACE_RANGE_IN_FILE ? range.fd : 0;
		if (range.flags & DSTRACE_RANGE_IN_FILE) {
			range.fd = fcntl(range.fd, F_DUPFD_CLOEXEC, 0);
			if (range.fd < 0)
				return dstrace_fail(error, -errno,
						    "cannot open the file of a range: %s",
						    strerror(errno));
		}
		request->ranges[request->range_count++] = range;
	}
	return 0;
}

/* The pieces of one file follow each other, and share its descriptor. */
static void close_files(const pieces_t *pieces)
{
	for (size_t i = 0; i < pieces->count; i++) {
		const struct piece *piece = &pieces->at[i];

		if (piece->inode &&
		    (!i || !piece[-1].inode || piece[-1].range.fd != piece->range.fd))
			close(piece->range.fd);
	}
}

static int request_pieces(struct dstrace_recorder *recorder, const pieces_t *pieces,
			  struct dstrace_error *error)
{
	size_t most = dstrace_pt_cap(&recorder->info.pt_caps, DSTRACE_PT_CAP_NUM_ADDRESS_RANGES);
	pieces_t joined = { 0 };
	int result = 0;

	for (size_t i = 0; i < pieces->count && !result; i++)
		result = array_add(&joined, pieces->at[i]) ? 0 : dstrace_no_memory(error);
	if (!result) {
		recorder->status.range_extra = join_pieces(&joined, MIN(most, DSTRACE_MAX_RANGES));
		result = fill_request(&joined, &recorder->settings, error);
	}
	free(joined.at);
	return result;
}

int ranges_resolve(struct dstrace_recorder *recorder, const char *command, pid_t pid,
		   struct dstrace_error *error)
{
	const struct dstrace_recorder_options *options = &recorder->options;
	size_t count = options->range_count + options->stop_count;
	pieces_t pieces = { 0 };
	int result = 0;

	if (count > DSTRACE_MAX_RANGES)
		return dstrace_fail(error, -EINVAL, "there can be at most %d ranges and stops",
				    DSTRACE_MAX_RANGES);
	ranges_close(&recorder->settings);
	for (size_t i = 0; i < count && !result; i++) {
		struct function_search search = { .is_stop = i >= options->range_count,
						  .pid = command ? 0 : pid,
						  .pieces = &pieces,
						  .watcher = options->watcher,
						  .error = error };

		if (search.is_stop && !stop_is_range(options, i - options->range_count))
			continue;
		result = resolve(search.is_stop ? options->stops[i - options->range_count]
						: options->ranges[i],
				 command, pid, options->flags & DSTRACE_TRACE_KERNEL, &search);
	}
	result = result ?: request_pieces(recorder, &pieces, error);
	close_files(&pieces);
	free(pieces.at);
	return result;
}

void ranges_close(struct dstrace_ioc_attach *request)
{
	for (size_t i = 0; i < request->range_count; i++) {
		if (request->ranges[i].flags & DSTRACE_RANGE_IN_FILE)
			close(request->ranges[i].fd);
	}
	memset(request->ranges, 0, sizeof(request->ranges));
	request->range_count = 0;
}
