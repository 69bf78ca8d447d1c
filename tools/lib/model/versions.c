// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "model/versions.h"

/* How far back to look for the mapping that has brought new code. */
#define RECENT_MAPPINGS 64

struct version {
	uint64_t position;
	const struct code_copy *copy; /* or NULL for what is mapped there */
	uint16_t doubt_start;	      /* offsets in the page; equal if nothing is in doubt */
	uint16_t doubt_end;
};

typedef ARRAY(struct version) version_list;

struct mapped_range {
	uint64_t position;
	uint64_t start;
	uint64_t end;
};

/* From a fork or an exec to the next. */
struct process_versions {
	uint64_t since;
	struct process_versions *older;
	struct table pages;		   /* a version_list for each number */
	ARRAY(struct mapped_range) mapped; /* the latest, as a ring */
	size_t mappings;
};

static struct process_versions *begin_process(struct versions *versions, uint64_t since, pid_t pid)
{
	struct process_versions *process = arena_alloc(&versions->arena, sizeof(*process));

	if (!process)
		return NULL;
	process->since = since;
	process->older = table_get(&versions->processes, pid);
	return table_put(&versions->processes, pid, process) ? process : NULL;
}

static struct process_versions *get_process(struct versions *versions, pid_t pid)
{
	return table_get(&versions->processes, pid) ?: begin_process(versions, 0, pid);
}

bool versions_note_change(struct versions *versions, uint64_t position)
{
	moment_list *changes = &versions->changes;
	const struct code_moment *before = array_floor(changes, position);
	size_t index = before ? before - changes->at + 1 : 0;

	if (before && before->position == position)
		return true;
	if (!array_add(changes, (struct code_moment){ 0 }))
		return false;
	memmove(&changes->at[index + 1], &changes->at[index],
		(changes->count - 1 - index) * sizeof(*changes->at));
	changes->at[index].position = position;
	return true;
}

bool versions_restart(struct versions *versions, uint64_t position, pid_t pid)
{
	struct process_versions *process = table_get(&versions->processes, pid);

	if (process && process->pages.count)
		return begin_process(versions, position, pid) &&
		       versions_note_change(versions, position);
	if (process) {
		process->since = position;
		process->mappings = process->mapped.count = 0;
	}
	return true;
}

static version_list *get_page(struct versions *versions, struct process_versions *process,
			      uint64_t number)
{
	version_list *page = process ? table_get(&process->pages, number) : NULL;

	if (page || !process)
		return page;
	page = arena_alloc(&versions->arena, sizeof(*page));
	if (!page || !table_put(&versions->pages, number, page) ||
	    !table_put(&process->pages, number, page))
		return NULL;
	return page;
}

static struct version newest(const version_list *page)
{
	return page->count ? page->at[page->count - 1] : (struct version){ 0 };
}

static bool add_doubt(struct versions *versions, version_list *page, uint64_t position,
		      unsigned int start, unsigned int end)
{
	struct version last = newest(page);
	struct version doubt = { MAX(position, last.position), last.copy, start, end };

	if (last.doubt_start <= start && end <= last.doubt_end)
		return true;
	if (last.doubt_end) {
		doubt.doubt_start = MIN(start, last.doubt_start);
		doubt.doubt_end = MAX(end, last.doubt_end);
	}
	return array_add(page, doubt) && versions_note_change(versions, doubt.position);
}

static bool doubt_page(struct versions *versions, version_list *page, uint64_t position)
{
	return add_doubt(versions, page, position, 0, CODE_PAGE_SIZE);
}

static bool end_page(struct versions *versions, version_list *page, uint64_t position)
{
	return (!newest(page).copy && !newest(page).doubt_end) ||
	       (array_add(page, ((struct version){ .position = position })) &&
		versions_note_change(versions, position));
}

static bool change_known_pages(struct versions *versions, const struct table *pages,
			       uint64_t position, uint64_t first, uint64_t last,
			       bool (*change)(struct versions *, version_list *, uint64_t position))
{
	bool is_short = last - first < pages->room;

	for (size_t i = 0; i < (is_short ? last - first + 1 : pages->room); i++) {
		uint64_t number = is_short ? first + i : pages->slots[i].key;
		version_list *page = is_short ? table_get(pages, number) : pages->slots[i].value;

		if (page && number >= first && number <= last && !change(versions, page, position))
			return false;
	}
	return true;
}

bool versions_map(struct versions *versions, uint64_t position, pid_t pid, uint64_t start,
		  uint64_t end)
{
	struct process_versions *process = get_process(versions, pid);
	struct mapped_range range = { position, start, end };

	if (!process ||
	    (process->mapped.count < RECENT_MAPPINGS && !array_add(&process->mapped, range)))
		return false;
	process->mapped.at[process->mappings++ % RECENT_MAPPINGS] = range;
	return !versions->end_at_mappings ||
	       change_known_pages(versions, &process->pages, position, start / CODE_PAGE_SIZE,
				  (end - 1) / CODE_PAGE_SIZE, end_page);
}

bool versions_doubt(struct versions *versions, uint64_t position, pid_t pid, uint64_t address,
		    uint64_t size)
{
	uint64_t first = address / CODE_PAGE_SIZE, last = (address + size - 1) / CODE_PAGE_SIZE;
	struct process_versions *process = get_process(versions, pid);
	unsigned int start = address % CODE_PAGE_SIZE;
	version_list *page;

	if (process && first != last)
		return change_known_pages(versions, &process->pages, position, first, last,
					  doubt_page);
	page = get_page(versions, process, first);
	return page && add_doubt(versions, page, position, start, start + size);
}

bool versions_doubt_kernel_copy(struct versions *versions, uint64_t address, uint64_t size)
{
	version_list *page =
		get_page(versions, get_process(versions, -1), address / CODE_PAGE_SIZE);
	unsigned int start = address % CODE_PAGE_SIZE, end = MIN(start + size, CODE_PAGE_SIZE);

	if (!page || (!page->count && !add_doubt(versions, page, 0, start, end)))
		return false;
	for (struct version *at = page->at; at < page->at + page->count && !at->copy; at++) {
		at->doubt_start = MIN(start, at->doubt_start);
		at->doubt_end = MAX(end, at->doubt_end);
	}
	return true;
}

static uint64_t last_mapped(const struct process_versions *process, uint64_t address)
{
	uint64_t position = process->since;

	for (size_t i = 0; i < process->mapped.count; i++) {
		const struct mapped_range *range = &process->mapped.at[i];

		if (address >= range->start && address < range->end)
			position = MAX(position, range->position);
	}
	return position;
}

/*
 * A page is sent again only if it was in doubt or has changed. So one that comes with no warning
 * changed at some time since it was last known: when it was mapped, or since its last version.
 */
bool versions_add(struct versions *versions, uint64_t position, pid_t pid, uint64_t address,
		  const struct code_copy *copy)
{
	struct process_versions *process = get_process(versions, pid);
	version_list *page = get_page(versions, process, address / CODE_PAGE_SIZE);

	if (!page || (!newest(page).doubt_end && pid != -1 &&
		      !add_doubt(versions, page, last_mapped(process, address), 0, CODE_PAGE_SIZE)))
		return false;
	return array_add(page, ((struct version){ position, copy, 0, 0 })) &&
	       versions_note_change(versions, position);
}

bool versions_lose(struct versions *versions, uint64_t position)
{
	return array_add(&versions->losses, (struct code_moment){ position }) &&
	       versions_note_change(versions, position);
}

static const struct version *find_version(const struct versions *versions, uint64_t position,
					  pid_t pid, uint64_t number)
{
	const struct process_versions *process = table_get(&versions->processes, pid);
	const version_list *page;

	while (process && process->since > position)
		process = process->older;
	page = process ? table_get(&process->pages, number) : NULL;
	return page ? array_floor(page, position) : NULL;
}

struct code_state versions_find(const struct versions *versions, uint64_t position, pid_t pid,
				uint64_t address)
{
	const struct code_moment *loss = array_floor(&versions->losses, position);
	unsigned int offset = address % CODE_PAGE_SIZE;
	struct code_state state = {
		.certain = CODE_PAGE_SIZE - offset,
		.transient = table_get(&versions->pages, address / CODE_PAGE_SIZE) ||
			     (pid == -1 && versions->losses.count),
	};
	const struct version *version =
		state.transient ? find_version(versions, position, pid, address / CODE_PAGE_SIZE)
				: NULL;

	state.copy = version ? version->copy : NULL;
	if (loss && (state.copy ? state.copy->position < loss->position : pid == -1))
		state.certain = 0;
	else if (version && offset < version->doubt_end)
		state.certain = offset < version->doubt_start ? version->doubt_start - offset : 0;
	return state;
}

static void visit_process(const struct process_versions *process,
			  void (*visit)(void *context, const struct code_copy *copy), void *context)
{
	for (size_t i = 0; i < process->pages.room; i++) {
		const version_list *page = process->pages.slots[i].value;

		for (size_t j = 0; page && j < page->count; j++) {
			if (page->at[j].copy && !page->at[j].doubt_end)
				visit(context, page->at[j].copy);
		}
	}
}

void versions_visit(const struct versions *versions,
		    void (*visit)(void *context, const struct code_copy *copy), void *context)
{
	for (size_t i = 0; i < versions->processes.room; i++) {
		for (const struct process_versions *at = versions->processes.slots[i].value; at;
		     at = at->older)
			visit_process(at, visit, context);
	}
}

uint64_t versions_unchanged_since(const struct versions *versions, uint64_t position)
{
	const struct code_moment *change = array_floor(&versions->changes, position);

	return change ? MIN(position, change->position + 1) : 0;
}

static void free_process(struct process_versions *process)
{
	for (size_t i = 0; i < process->pages.room; i++) {
		const version_list *page = process->pages.slots[i].value;

		if (page)
			free(page->at);
	}
	free(process->pages.slots);
	free(process->mapped.at);
}

void versions_free(struct versions *versions)
{
	for (size_t i = 0; i < versions->processes.room; i++) {
		for (struct process_versions *at = versions->processes.slots[i].value; at;
		     at = at->older)
			free_process(at);
	}
	free(versions->processes.slots);
	free(versions->pages.slots);
	free(versions->changes.at);
	free(versions->losses.at);
	arena_free(&versions->arena);
}
