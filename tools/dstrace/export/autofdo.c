// SPDX-License-Identifier: GPL-2.0
/*
 * AutoFDO's text profile has three lists, each after its length: straight runs,
 * sampled addresses and taken branches. Places are offsets in the file. Its readers stop
 * after the third list, so comments go at the end.
 */
#include <inttypes.h>

#include "conversion.h"

static void write_list(struct output *out, const struct dstrace_profile_count *list, size_t count,
		       const char *joint)
{
	output_printf(out, "%zu\n", count);
	for (size_t i = 0; i < count; i++)
		output_printf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", list[i].from, joint,
			      list[i].to, list[i].count);
}

static int write_autofdo(struct conversion *conversion)
{
	const struct dstrace_profile_info *info;
	struct dstrace_profile *profile;
	int err = conversion_open_profile(conversion, &profile);

	if (err)
		return err;
	info = dstrace_profile_info(profile);
	write_list(&conversion->out, info->ranges, info->range_count, "-");
	output_printf(&conversion->out, "%zu\n", info->address_count);
	for (size_t i = 0; i < info->address_count; i++)
		output_printf(&conversion->out, "%" PRIx64 ":%" PRIu64 "\n",
			      info->addresses[i].from, info->addresses[i].count);
	write_list(&conversion->out, info->branches, info->branch_count, "->");
	conversion_write_doubts(&conversion->out, info);
	for (size_t i = 0; i < info->loose_end_count; i++)
		output_printf(&conversion->out,
			      "# The code after %" PRIx64 ", up to %" PRIx64
			      ", may have run %" PRIu64 " more time%s.\n",
			      info->loose_ends[i].from, info->loose_ends[i].to,
			      info->loose_ends[i].count, plural(info->loose_ends[i].count, "s"));
	dstrace_profile_close(profile);
	return 0;
}

const struct export_format autofdo_format = {
	.name = "autofdo",
	.write = write_autofdo,
	.one_object = true,
	.takes_samples = true,
};
