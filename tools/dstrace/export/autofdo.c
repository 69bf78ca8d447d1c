// SPDX-License-Identifier: GPL-2.0
/*
 * AutoFDO's text profile has three lists, each after its length: straight runs,
 * sampled addresses and taken branches. Places are offsets in the file.
 */
#include <inttypes.h>

#include "export.h"

static void write_list(struct output *out, const struct dstrace_profile_count *list, size_t count,
		       const char *joint)
{
	output_printf(out, "%zu\n", count);
	for (size_t i = 0; i < count; i++)
		output_printf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", list[i].from, joint,
			      list[i].to, list[i].count);
}

int export_autofdo(struct export_job *job)
{
	const struct dstrace_profile_info *info;
	struct dstrace_profile *profile;
	int err = export_open_profile(job, &profile);

	if (err)
		return err;
	info = dstrace_profile_info(profile);
	write_list(&job->out, info->ranges, info->range_count, "-");
	/* Samples serve only a profile that has no ranges. */
	output_printf(&job->out, "0\n");
	write_list(&job->out, info->branches, info->branch_count, "->");
	dstrace_profile_close(profile);
	return 0;
}
