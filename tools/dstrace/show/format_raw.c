// SPDX-License-Identifier: GPL-2.0
/* One line for each item, for scripts. */
#include <inttypes.h>
#include <stdio.h>

#include "output_samples.h"
#include "show_format.h"

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_branch *branch = item->branches, *end = branch + item->count;
	char tid[16] = "";
	size_t length = snprintf(tid, sizeof(tid), "%d ", item->thread->tid);

	for (; branch < end; branch++) {
		char *to = output_reserve(&printer->out, sizeof(tid) + 2 * (HEX_ROOM + 1));

		/* A copy of a fixed size is one instruction. */
		memcpy(to, tid, sizeof(tid));
		to = put_hex(to + length, branch->from);
		*to++ = ' ';
		to = put_hex(to, branch->to);
		*to++ = '\n';
		output_commit(&printer->out, to);
	}
}

static void print_gap(struct printer *printer, const struct dstrace_item *item)
{
	output_printf(&printer->out, "%d gap %s %" PRIu64 "\n", item->thread->tid,
		      dstrace_loss_name(item->loss), item->lost);
}

static void print_switch(struct printer *printer, const struct dstrace_item *item)
{
	output_printf(&printer->out, "%d switch %s %s %d %" PRIu64 " %" PRIu64 "\n",
		      item->thread->tid, dstrace_sched_is_in(item->sched) ? "in" : "out",
		      dstrace_sched_name(item->sched), item->cpu, item->time, item->wait_ns);
}

const struct output_format raw_format = {
	.branches = print_branches,
	.samples = samples_as_raw,
	.gap = print_gap,
	.sched = print_switch,
};
