// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/sysmacros.h>

#include "base/procfs.h"
#include "follower/process.h"

static bool inherit(struct process *process, const struct process *parent)
{
	bool copied = watched_inherit(&process->watched, &parent->watched);

	for (size_t i = 0; copied && i < parent->regions.count; i++)
		copied = array_add(&process->regions, parent->regions.at[i]);
	for (size_t i = 0; copied && i < parent->checksums.room; i++) {
		const struct table_slot *slot = &parent->checksums.slots[i];

		copied = !slot->value || table_put(&process->checksums, slot->key, slot->value);
	}
	return copied;
}

struct process *process_new(pid_t pid, const struct process *parent)
{
	struct process *process = calloc(1, sizeof(*process));

	if (!process)
		return NULL;
	process->pid = pid;
	process->users = 1;
	if (!parent || inherit(process, parent))
		return process;
	process_put(process);
	return NULL;
}

void process_empty(struct process *process)
{
	free(process->regions.at);
	free(process->checksums.slots);
	watched_clear(&process->watched);
	*process = (struct process){ .pid = process->pid, .users = process->users };
}

void process_put(struct process *process)
{
	if (!process || --process->users)
		return;
	process_empty(process);
	free(process);
}

static struct region region_of(const struct dstrace_writer_mapping *mapping)
{
	return (struct region){
		.start = mapping->start,
		.end = mapping->start + mapping->length,
		.base = mapping->start - mapping->offset,
		.device = makedev(mapping->major, mapping->minor),
		.inode = mapping->inode,
		.fileless = mapping_is_fileless(mapping),
		.writable = mapping_is_writable(mapping),
	};
}

static bool overlap(const struct region *a, const struct region *b)
{
	return a->start < b->end && b->start < a->end;
}

bool process_add(struct process *process, const struct dstrace_writer_mapping *mapping)
{
	struct region added = region_of(mapping);

	for (size_t i = process->regions.count; i--;) {
		struct region *old = &process->regions.at[i], rest = *old;

		if (!overlap(old, &added))
			continue;
		if (old->start < added.start)
			old->end = added.start;
		else
			*old = process->regions.at[--process->regions.count];
		rest.start = added.end;
		if (rest.start < rest.end && !array_add(&process->regions, rest))
			return false;
	}
	return array_add(&process->regions, added);
}

bool process_had_code_at(const struct process *process, uint64_t address)
{
	for (size_t i = 0; i < process->regions.count; i++) {
		if (address >= process->regions.at[i].start && address < process->regions.at[i].end)
			return true;
	}
	return false;
}

static bool differ(const struct region *a, const struct region *b, bool code_matters)
{
	if (a->fileless && b->fileless)
		return code_matters && (a->writable || b->writable);
	return a->device != b->device || a->inode != b->inode || a->base != b->base;
}

bool process_is_remapped(const struct process *process,
			 const struct dstrace_writer_mapping *mapping, bool code_matters)
{
	struct region added = region_of(mapping);

	for (size_t i = 0; i < process->regions.count; i++) {
		const struct region *old = &process->regions.at[i];

		if (overlap(old, &added) && differ(old, &added, code_matters))
			return true;
	}
	return false;
}
