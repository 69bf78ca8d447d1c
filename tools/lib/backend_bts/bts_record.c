// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* BTS has no settings, no setup and no abilities that differ between CPUs. */
#include "backend_bts/bts_record.h"

static int refuse_settings(const struct dstrace_recorder_options *options UNUSED,
			   struct dstrace_error *error UNUSED)
{
	return 0;
}

/* It is the first kind, and so the last resort. */
static bool is_default(const struct source *source UNUSED, const struct backend *backend UNUSED,
		       const struct dstrace_recorder_options *options UNUSED)
{
	return true;
}

static int configure(const struct dstrace_recorder_options *options UNUSED,
		     const struct dstrace_ioc_info *info UNUSED,
		     struct dstrace_ioc_attach *request UNUSED, struct dstrace_error *error UNUSED)
{
	return 0;
}

/* At worst each branch comes with a second record, for a return from the kernel. */
static struct ring_needs ring_needs(const struct dstrace_ioc_info *info,
				    const struct dstrace_ioc_attach *request UNUSED)
{
	return (struct ring_needs){ .per_item = 2 * info->record_size,
				    .lead_in = 2 * info->record_size };
}

static void describe_setup(const struct dstrace_recorder_options *options UNUSED,
			   const struct dstrace_ioc_info *info UNUSED,
			   const struct dstrace_ioc_attach *request UNUSED,
			   struct dstrace_writer_options *writing UNUSED)
{
}

static void list_abilities(const struct dstrace_ioc_info *info UNUSED,
			   struct dstrace_backend_info *list UNUSED)
{
}

const struct record_ops bts_record_ops = {
	refuse_settings, is_default, configure, ring_needs, describe_setup, list_abilities,
};
