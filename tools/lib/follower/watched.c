// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/mman.h>
#include <unistd.h>

#include "base/procfs.h"
#include "follower/watched.h"

bool watched_inherit(struct watched *watched, const struct watched *parent)
{
	for (size_t i = 0; i < parent->spans.count; i++) {
		if (!array_add(&watched->spans, parent->spans.at[i]))
			return false;
	}
	return true;
}

static bool cut_out(struct watched *watched, uint64_t start, uint64_t end)
{
	for (size_t i = watched->spans.count; i--;) {
		struct watched_span *old = &watched->spans.at[i], rest = *old;

		if (old->end <= start || end <= old->start)
			continue;
		if (old->start < start)
			old->end = start;
		else
			*old = watched->spans.at[--watched->spans.count];
		rest.start = end;
		if (rest.start < rest.end && !array_add(&watched->spans, rest))
			return false;
	}
	return true;
}

bool watched_map(struct watched *watched, const struct dstrace_writer_mapping *mapping)
{
	bool shared = mapping->flags & MAP_SHARED, runs = mapping->prot & PROT_EXEC;
	struct watched_span span = {
		.start = mapping->start,
		.end = mapping->start + mapping->length,
		.base = mapping->start - mapping->offset,
		.inode = mapping->inode,
		.kind = !runs	 ? SPAN_ALIAS
			: shared ? SPAN_SHARED
				 : SPAN_PRIVATE,
	};
	/* Code that no file holds, and that cannot be written, is copied when it is mapped. */
	bool wanted = runs ? !mapping_is_fileless(mapping) || mapping_is_writable(mapping)
			   : shared && (mapping->prot & PROT_WRITE);

	return cut_out(watched, span.start, span.end) &&
	       (!wanted || array_add(&watched->spans, span));
}

void watched_clear(struct watched *watched)
{
	for (size_t i = 0; i < watched->pages.room; i++) {
		struct watched_page *page = watched->pages.slots[i].value;

		if (page)
			free(page->bytes);
		free(page);
	}
	if (watched->is_open) {
		close(watched->memory);
		close(watched->pagemap);
	}
	free(watched->pages.slots);
	free(watched->spans.at);
	*watched = (struct watched){ 0 };
}
