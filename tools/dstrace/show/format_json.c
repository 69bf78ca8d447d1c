// SPDX-License-Identifier: GPL-2.0
/* One JSON document, with a line for each thread and each item. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "output_samples.h"
#include "show_format.h"

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

/* The members that follow the address. */
static char *write_label(char *to, const struct dstrace_location *location)
{
	if (location->object)
		to = put_name(put_literal(to, ",\"object\":"), location->object, escape_for_json);
	if (location->has_offset)
		to += sprintf(to, ",\"offset\":\"0x%" PRIx64 "\"", location->offset);
	if (location->function) {
		to = put_name(put_literal(to, ",\"function\":"), location->function,
			      escape_for_json);
		to += sprintf(to, ",\"function_offset\":\"0x%" PRIx64 "\"",
			      location->function_offset);
	}
	if (location->symbol != location->function)
		to = put_name(put_literal(to, ",\"symbol\":"), location->symbol, escape_for_json);
	if (location->file) {
		to = put_name(put_literal(to, ",\"file\":"), location->file, escape_for_json);
		to += sprintf(to, ",\"line\":%u", location->line);
	}
	return to;
}

static void begin(struct printer *printer)
{
	const struct dstrace_trace_info *info = dstrace_trace_info(printer->trace);
	struct output *out = &printer->out;

	output_printf(
		out,
		"{\"version\":" JSON_VERSION
		",\"backend\":\"%s\",\"user\":%s,\"kernel\":%s,\"per_cpu\":%s,\"emulated\":%s,\"threads\":[",
		dstrace_trace_kind_name(info->kind), boolean(info->flags & DSTRACE_TRACE_USER),
		boolean(info->flags & DSTRACE_TRACE_KERNEL),
		boolean(info->flags & DSTRACE_TRACE_PER_CPU),
		boolean(info->flags & DSTRACE_TRACE_EMULATED));
	for (size_t i = 0; i < info->threads; i++) {
		const struct dstrace_thread *thread = dstrace_trace_thread(printer->trace, i);

		output_printf(out, "%s\n{\"pid\":%d,\"tid\":%d,\"name\":", i ? "," : "",
			      thread->pid, thread->tid);
		print_name(out, thread->name, escape_for_json);
		output_printf(out, ",\"overwritten\":%" PRIu64 "}", thread->overwritten);
	}
	output_printf(out, "\n],\"items\":[");
}

static void end(struct printer *printer, bool complete)
{
	output_printf(&printer->out, "\n],\"complete\":%s}\n", boolean(complete));
}

#define HEAD_SIZE 128

/* How each item begins. Returns the length. */
static size_t format_head(char *head, const char *type, const struct dstrace_item *item)
{
	size_t length = sprintf(head, "\n{\"type\":\"%s\",\"tid\":%d", type, item->thread->tid);

	return item->cpu < 0 ? length : length + sprintf(head + length, ",\"cpu\":%d", item->cpu);
}

static size_t format_timed_head(const struct printer *printer, char *head, const char *type,
				const struct dstrace_item *item)
{
	size_t length = format_head(head, type, item);

	if (item->time && dstrace_trace_info(printer->trace)->timed)
		length += sprintf(head + length, ",\"time_ns\":%" PRIu64, item->time);
	return length;
}

static char *put_end(char *to, uint64_t address, const struct label *label, bool hidden)
{
	to = put_literal(put_hex(put_literal(to, "{\"address\":\""), address), "\"");
	if (hidden)
		to = put_literal(to, ",\"object\":\"[kernel]\"");
	else
		to = mempcpy(to, label->text, label->length);
	return put_literal(to, "}");
}

static void print_inlined(struct printer *printer, const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = printer_inlined(printer, location);
	const char *lead = ",\"inlined\":[";

	for (; call; call = call->outer, lead = ",") {
		char *to = stpcpy(output_reserve(&printer->out, LABEL_MAX), lead);

		to = put_name(put_literal(to, "{\"function\":"), call->function, escape_for_json);
		if (call->call_file) {
			to = put_name(put_literal(to, ",\"call_file\":"), call->call_file,
				      escape_for_json);
			to += sprintf(to, ",\"call_line\":%u", call->call_line);
		}
		output_commit(&printer->out, stpcpy(to, call->outer ? "}" : "}]"));
	}
}

/* Adds to the end that was just written up to @to, and leaves @room after it. */
static char *put_inlined(struct printer *printer, char *to, const struct label *label, size_t room)
{
	output_commit(&printer->out, to - 1);
	print_inlined(printer, label->location);
	return put_literal(output_reserve(&printer->out, room + 256), "}");
}

void json_place(struct printer *printer, const char *key, uint64_t address,
		const struct dstrace_location *location)
{
	const struct label *label = labels_of(&printer->labels, location);
	char *to;

	if (!label) {
		printer->out.failure = ENOMEM;
		return;
	}
	output_printf(&printer->out, ",\"%s\":", key);
	to = put_end(output_reserve(&printer->out, label->length + 256), address, label, false);
	output_commit(&printer->out, printer->inlined ? put_inlined(printer, to, label, 0) : to);
}

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	char head[HEAD_SIZE];
	size_t length = format_timed_head(printer, head, "branch", item);

	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		const struct label *from = labels_find(&printer->labels, item->space, branch->from);
		const struct label *target = labels_find(&printer->labels, item->space, branch->to);
		char *to;

		if (!from || !target) {
			printer->out.failure = ENOMEM;
			return;
		}
		to = output_reserve(&printer->out, length + from->length + target->length + 256);
		if (i || printer->previous.thread)
			*to++ = ',';
		to = put_literal(mempcpy(to, head, length), ",\"from\":");
		if (branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE)
			to = put_literal(to, "{\"address\":\"0x0\",\"object\":\"[untraced]\"}");
		else
			to = put_end(to, branch->from, from,
				     branch->flags & DSTRACE_BRANCH_FROM_HIDDEN);
		if (printer->inlined)
			to = put_inlined(printer, to, from, target->length);
		to = put_literal(to, ",\"to\":");
		to = put_end(to, branch->to, target, branch->flags & DSTRACE_BRANCH_TO_HIDDEN);
		if (printer->inlined)
			to = put_inlined(printer, to, target, 0);
		output_commit(&printer->out, put_literal(to, "}"));
	}
}

void json_head(struct printer *printer, const char *type, const struct dstrace_item *item)
{
	char head[HEAD_SIZE];

	format_head(head, type, item);
	output_printf(&printer->out, "%s%s", printer->previous.thread ? "," : "", head);
}

static void print_gap(struct printer *printer, const struct dstrace_item *item)
{
	json_head(printer, "gap", item);
	output_printf(&printer->out, ",\"reason\":\"%s\",\"lost\":%" PRIu64 "}",
		      dstrace_loss_name(item->loss), item->lost);
}

static void print_switch(struct printer *printer, const struct dstrace_item *item)
{
	json_head(printer, "switch", item);
	output_printf(&printer->out,
		      ",\"direction\":\"%s\",\"reason\":\"%s\",\"time_ns\":%" PRIu64
		      ",\"wait_ns\":%" PRIu64 "}",
		      dstrace_sched_is_in(item->sched) ? "in" : "out",
		      dstrace_sched_name(item->sched), item->time, item->wait_ns);
}

static void print_ptwrite(struct printer *printer, const struct dstrace_item *item)
{
	const struct label *label = labels_find(&printer->labels, item->space, item->address);
	char head[HEAD_SIZE], *to;

	if (!label) {
		printer->out.failure = ENOMEM;
		return;
	}
	format_timed_head(printer, head, "ptwrite", item);
	output_printf(&printer->out, "%s%s,\"payload\":\"0x%" PRIx64 "\",\"at\":",
		      printer->previous.thread ? "," : "", head, item->payload);
	to = put_end(output_reserve(&printer->out, label->length + 256), item->address, label,
		     false);
	output_commit(&printer->out, put_literal(to, "}"));
}

const struct output_format json_format = {
	.label = write_label,
	.begin = begin,
	.end = end,
	.branches = print_branches,
	.samples = samples_as_json,
	.gap = print_gap,
	.sched = print_switch,
	.ptwrite = print_ptwrite,
};
