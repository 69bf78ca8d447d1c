// SPDX-License-Identifier: GPL-2.0
/* The raw format of dstrace show: a line of numbers for each item, for scripts. */
#include <inttypes.h>
#include <stdlib.h>

#include "sample.h"

/* A call that has not returned is no history, so its line does not look like a branch's. */
static void print_stack_entry(struct output *out, const struct dstrace_item *item)
{
	bool caller = item->branch_stack_kind == DSTRACE_BRANCH_STACK_CALLS;
	const struct dstrace_branch *branch = item->branches;
	const char *marks[SAMPLE_BRANCH_MARKS];
	size_t count = sample_branch_marks(branch->flags, marks);

	output_printf(out, "%d %s0x%" PRIx64 " 0x%" PRIx64 " sampled %u", item->thread->tid,
		      caller ? "caller " : "", branch->from, branch->to,
		      dstrace_branch_cycles(branch->flags));
	for (size_t i = 0; i < count; i++)
		output_printf(out, " %s", marks[i]);
	output_printf(out, "\n");
}

static char *put_tid(char *to, const struct dstrace_item *item)
{
	if (item->thread->tid < 0)
		*to++ = '-';
	return put_literal(put_decimal(to, llabs(item->thread->tid), 1), " ");
}

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_branch *branch = item->branches, *end = branch + item->count;
	char tid[16] = "";
	size_t length = put_tid(tid, item) - tid;

	if (item->branch_stack_kind) {
		print_stack_entry(&printer->out, item);
		return;
	}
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

static void print_samples(struct printer *printer, const struct dstrace_item *item)
{
	char tid[16];
	size_t length = put_tid(tid, item) - tid;

	for (size_t i = 0; i < item->count; i++) {
		char *to = output_reserve(&printer->out, sizeof(tid) + HEX_ROOM + 1);

		to = put_hex(mempcpy(to, tid, length), item->samples[i].ip);
		output_commit(&printer->out, put_literal(to, "\n"));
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

static void print_packets(struct output *out, const struct packet_count *packets, size_t count)
{
	for (size_t i = 0; i < count; i++)
		output_printf(out, "%s %" PRIu64 "\n", packets[i].name, packets[i].count);
}

const struct show_format raw_format = {
	.name = "raw",
	.untimed = true,
	.branches = print_branches,
	.samples = print_samples,
	.gap = print_gap,
	.sched = print_switch,
	.packets = print_packets,
};
