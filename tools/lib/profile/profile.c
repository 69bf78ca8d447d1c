// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The profile of one program or library: the calls of <dstrace/profile.h>, other than coverage. */
#include <gelf.h>

#include "base/error.h"
#include "base/search.h"
#include "profile/runs.h"
#include "profile/sampled.h"

static int compare_counts(const void *left, const void *right)
{
	const struct dstrace_profile_count *a = left, *b = right;

	return a->from != b->from ? compare_keys(a, b) : compare_keys(&a->to, &b->to);
}

static bool sort_tally(struct count_table *tally)
{
	for (size_t i = 0; i < tally->by_ends.room; i++) {
		const struct dstrace_profile_count *entry = tally->by_ends.slots[i].value;

		if (entry && !array_add(&tally->sorted, *entry))
			return false;
	}
	array_sort(&tally->sorted, compare_counts);
	return true;
}

static int open_code(struct dstrace_profile *profile, struct dstrace_error *error)
{
	const struct machine *machine = &profile->trace->machine;
	const char *path = profile->object->path;
	struct object_file file = { 0 };
	int err = object_file_open(&file, profile->object, machine, NULL);
	GElf_Ehdr header;
	size_t size = 0;

	if (err)
		return dstrace_fail(
			error, err,
			"cannot read the code that ran from %s: %s. Put the recorded build there, or record again.",
			path, err == -ESTALE ? "it has changed" : strerror(-err));
	profile->bits = gelf_getehdr(file.elf, &header) && header.e_machine == EM_386 ? 32 : 64;
	elf_rawfile(file.elf, &size);
	object_file_close(&file);
	if (!size || size > UINT32_MAX)
		return dstrace_fail(
			error, -EFBIG,
			"%s is over 4 GiB. Move its debug information to a separate file.", path);
	profile->file_size = size;
	profile->view.space =
		space_map(&profile->arena, NULL, FILE_BASE, FILE_BASE + size, profile->object, 0);
	profile->code = code_open(machine, -1);
	profile->blocks = blocks_open(profile->code);
	return profile->view.space && profile->code && profile->blocks ? 0
								       : dstrace_no_memory(error);
}

static int fill(struct dstrace_profile *profile, struct dstrace_error *error)
{
	struct dstrace_profile_info *info = &profile->info;
	const struct dstrace_trace *trace = profile->trace;
	bool sampled = trace->backend->info.has_samples;
	int err = sampled ? profile_check_samples(trace, error) : 0;

	if (!err)
		err = subject_find(trace, profile->options.object, &profile->object, error);
	if (!err && sampled)
		err = profile_read_samples(profile, error);
	else if (!err)
		err = open_code(profile, error) ?: profile_read_runs(profile, error);
	if (err)
		return err;
	if (profile->no_memory || !sort_tally(&profile->ranges) ||
	    !sort_tally(&profile->branches) || !sort_tally(&profile->loose_ends) ||
	    !sort_tally(&profile->addresses))
		return dstrace_no_memory(error);
	info->size = sizeof(*info);
	info->object = profile->object->path;
	info->ranges = profile->ranges.sorted.at;
	info->range_count = profile->ranges.sorted.count;
	info->branches = profile->branches.sorted.at;
	info->branch_count = profile->branches.sorted.count;
	info->loose_ends = profile->loose_ends.sorted.at;
	info->loose_end_count = profile->loose_ends.sorted.count;
	info->addresses = profile->addresses.sorted.at;
	info->address_count = profile->addresses.sorted.count;
	info->filtered = trace->hardware.filtered ||
			 (trace->info.flags & (DSTRACE_TRACE_USER | DSTRACE_TRACE_KERNEL)) ==
				 DSTRACE_TRACE_KERNEL;
	info->damaged = dstrace_trace_check(trace, NULL);
	info->incomplete = info->gaps || info->overwritten || info->mappings_lost ||
			   info->filtered || info->damaged || info->sampled;
	return 0;
}

int dstrace_profile_open(struct dstrace_trace *trace, const struct dstrace_profile_options *options,
			 struct dstrace_profile **result, struct dstrace_error *error)
{
	struct dstrace_profile *profile = calloc(1, sizeof(*profile));
	int err;

	*result = NULL;
	if (!profile)
		return dstrace_no_memory(error);
	profile->trace = trace;
	err = dstrace_copy_struct(&profile->options, sizeof(profile->options), options, error);
	if (!err)
		err = fill(profile, error);
	if (err)
		dstrace_profile_close(profile);
	else
		*result = profile;
	return err;
}

const struct dstrace_profile_info *dstrace_profile_info(const struct dstrace_profile *profile)
{
	return &profile->info;
}

void dstrace_profile_close(struct dstrace_profile *profile)
{
	if (!profile)
		return;
	free(profile->ranges.by_ends.slots);
	free(profile->ranges.sorted.at);
	free(profile->branches.by_ends.slots);
	free(profile->branches.sorted.at);
	free(profile->loose_ends.by_ends.slots);
	free(profile->loose_ends.sorted.at);
	free(profile->addresses.by_ends.slots);
	free(profile->addresses.sorted.at);
	free(profile->blocks);
	code_close(profile->code);
	arena_free(&profile->arena);
	free(profile);
}
