// SPDX-License-Identifier: GPL-2.0
/* Aligned text, for a person. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "output_samples.h"
#include "show_format.h"

/* The two halves of a line each have the function, then the source line. */
#define FUNCTION_COLUMNS 32
#define HALF_COLUMNS	 54

#define UNTRACED "[untraced]"

#define NS_PER_SECOND 1000000000

/* Labels are made once, with their colours. */
static const struct palette *palette;

static char *put_spaces(char *to, size_t columns, size_t wanted)
{
	size_t count = columns < wanted ? wanted - columns : 1;

	return (char *)memset(to, ' ', count) + count;
}

/* Such a label is the same for many addresses, and the address is printed after it. */
static bool needs_address(const struct dstrace_location *location)
{
	return !location->function && !location->has_offset;
}

static char *put_line_number(char *to, const char *file, unsigned int line)
{
	to = put_name(stpcpy(to, palette->place), basename(file), escape_for_terminal);
	return to + sprintf(to, ":%u%s", line, palette->plain);
}

static char *write_label(char *start, const struct dstrace_location *location)
{
	char *to = stpcpy(start, location->object ? palette->function : palette->alarm);

	to = stpcpy(put_function(to, location), palette->plain);
	if (needs_address(location))
		return put_literal(to, " ");
	if (location->function && location->function_offset)
		to = put_hex(put_literal(to, "+"), location->function_offset);
	if (!location->object || (!location->file && !location->function))
		return to;
	to = put_spaces(to, count_columns(start, to), FUNCTION_COLUMNS);
	if (!location->file)
		return put_name(to, basename(location->object), escape_for_terminal);
	return put_line_number(to, location->file, location->line);
}

void text_line_number(struct printer *printer, const char *file, unsigned int line)
{
	struct output *out = &printer->out;

	output_commit(out, put_line_number(output_reserve(out, LABEL_MAX), file, line));
}

static void print_thread(struct output *out, const struct dstrace_item *item)
{
	const struct dstrace_thread *thread = item->thread;

	if (thread->tid <= 0) {
		output_printf(out, thread->tid ? "unknown thread" : "idle");
		return;
	}
	output_printf(out, "thread %d", thread->tid);
	if (*item->thread_name) {
		char *to = put_literal(output_reserve(out, LABEL_MAX), " (");

		to = put_name(to, item->thread_name, escape_for_terminal);
		output_commit(out, put_literal(to, ")"));
	}
	if (thread->pid > 0 && thread->pid != thread->tid)
		output_printf(out, " of process %d", thread->pid);
}

/* What a trace counts its losses in. */
static const char *unit_of(const struct printer *printer)
{
	return dstrace_trace_info(printer->trace)->kind == DSTRACE_TRACE_PT ? "byte" : "record";
}

static void begin(struct printer *printer)
{
	palette = printer->palette;
	if (dstrace_trace_info(printer->trace)->flags & DSTRACE_TRACE_EMULATED)
		output_printf(&printer->out, "(emulated)\n");
}

bool text_heading(struct printer *printer, const struct dstrace_item *item)
{
	bool per_cpu = dstrace_trace_info(printer->trace)->flags & DSTRACE_TRACE_PER_CPU;
	const struct dstrace_item *previous = &printer->previous;
	const struct dstrace_thread *thread = item->thread;
	struct output *out = &printer->out;

	if (previous->thread) {
		if (thread == previous->thread &&
		    !strcmp(item->thread_name, previous->thread_name) &&
		    (!per_cpu || item->cpu == previous->cpu))
			return false;
		output_printf(out, "\n");
	}
	output_printf(out, "%s", palette->heading);
	print_thread(out, item);
	if (per_cpu && item->cpu >= 0)
		output_printf(out, " on CPU %d", item->cpu);
	output_printf(out, ":%s\n", palette->plain);
	if (thread->overwritten && !printer->threads[thread->index].begun)
		output_printf(out, "  ... the first %" PRIu64 " %ss were not kept\n",
			      thread->overwritten, unit_of(printer));
	return true;
}

/* Adds the columns that it takes to @columns. */
static char *put_half(char *to, uint64_t address, const struct label *label, bool hidden,
		      size_t *columns)
{
	char *start = to;

	if (!hidden) {
		start = to = mempcpy(to, label->text, label->length);
		*columns += label->columns;
	}
	if (hidden)
		to = put_literal(to, "[kernel]");
	else if (needs_address(label->location))
		to = put_hex(to, address);
	*columns += to - start;
	return to;
}

/* Ends the first line of @item with its time, if that is news. Its second half took @columns. */
static char *put_time(const struct printer *printer, const struct dstrace_item *item, char *to,
		      size_t columns)
{
	if (!dstrace_trace_info(printer->trace)->timed || !item->time ||
	    (item->time == printer->previous.time && item->thread == printer->previous.thread))
		return to;
	to = put_spaces(to, columns, HALF_COLUMNS);
	return to + sprintf(to, "%" PRIu64 ".%09" PRIu64 " s", item->time / NS_PER_SECOND,
			    item->time % NS_PER_SECOND);
}

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	text_heading(printer, item);
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		const struct label *from = labels_find(&printer->labels, item->space, branch->from);
		const struct label *target = labels_find(&printer->labels, item->space, branch->to);
		size_t columns = 0;
		char *to;

		if (!from || !target) {
			printer->out.failure = ENOMEM;
			return;
		}
		to = output_reserve(&printer->out, from->length + target->length + 256);
		*to++ = printer->in_loop ? '|' : ' ';
		*to++ = ' ';
		if (branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE) {
			to = put_literal(to, UNTRACED);
			columns = strlen(UNTRACED);
		} else {
			to = put_half(to, branch->from, from,
				      branch->flags & DSTRACE_BRANCH_FROM_HIDDEN, &columns);
		}
		to = put_literal(put_spaces(to, columns, HALF_COLUMNS), "-> ");
		columns = 0;
		to = put_half(to, branch->to, target, branch->flags & DSTRACE_BRANCH_TO_HIDDEN,
			      &columns);
		if (!i)
			to = put_time(printer, item, to, columns);
		output_commit(&printer->out, put_literal(to, "\n"));
	}
}

static void print_ptwrite(struct printer *printer, const struct dstrace_item *item)
{
	const struct label *label = labels_find(&printer->labels, item->space, item->address);
	size_t columns = 0;
	char *to, *start;

	if (!label) {
		printer->out.failure = ENOMEM;
		return;
	}
	text_heading(printer, item);
	to = put_literal(output_reserve(&printer->out, label->length + 256), "  ");
	to = put_half(to, item->address, label, false, &columns);
	start = put_spaces(to, columns, HALF_COLUMNS + strlen("-> "));
	to = put_hex(put_literal(start, "ptwrite "), item->payload);
	output_commit(&printer->out, put_literal(put_time(printer, item, to, to - start), "\n"));
}

static void print_samples(struct printer *printer, const struct dstrace_item *item)
{
	text_heading(printer, item);
	samples_as_text(printer, item);
}

static const char *explain_loss(enum dstrace_loss reason)
{
	switch (reason) {
	case DSTRACE_LOSS_OVERFLOW:
		return "the hardware's buffer was full";
	case DSTRACE_LOSS_RING_FULL:
		return "the recorder fell behind";
	case DSTRACE_LOSS_BUSY:
		return "another tracer had the hardware";
	case DSTRACE_LOSS_OFFLINE:
		return "the CPU was offline";
	case DSTRACE_LOSS_LOG_FULL:
		return "mappings may be missing, so names below may be wrong";
	case DSTRACE_LOSS_PRIVILEGED:
		return "an exec that gained privileges ended the trace";
	case DSTRACE_LOSS_UNTRACED:
		return "a new task could not be traced";
	case DSTRACE_LOSS_SWITCHES:
		return "switches are missing, but no branches";
	case DSTRACE_LOSS_STOPPED:
		return "a stop range or a full buffer ended the trace";
	case DSTRACE_LOSS_ERROR:
		return "the hardware reported an error";
	case DSTRACE_LOSS_THROTTLED:
		return "perf stopped the counter, which interrupted too often";
	case DSTRACE_LOSS_MULTIPLEXED:
		return "perf lent the counter to another event";
	case DSTRACE_LOSS_GUEST:
		return "a virtual machine ran";
	case DSTRACE_LOSS_REMAPPED:
		return "code was replaced about here, and only the module can tell where";
	case DSTRACE_LOSS_WRONG_SOURCE:
		return "by an erratum of this CPU, a branch has a source that it cannot have had";
	case DSTRACE_LOSS_NO_CODE:
		return "the code that ran is not at hand";
	case DSTRACE_LOSS_BAD_PACKET:
		return "the trace is damaged";
	case DSTRACE_LOSS_MISMATCH:
		return "the trace does not fit the code";
	}
	return "a later dstrace knows why";
}

static void print_gap(struct printer *printer, const struct dstrace_item *item)
{
	struct output *out = &printer->out;

	text_heading(printer, item);
	output_printf(out, "  %s*** gap (%s): %s", palette->alarm, dstrace_loss_name(item->loss),
		      explain_loss(item->loss));
	if (item->lost)
		output_printf(out, "; %" PRIu64 " %s%s lost", item->lost, unit_of(printer),
			      plural(item->lost, "s"));
	output_printf(out, " ***%s\n", palette->plain);
}

void format_duration(char text[DURATION_ROOM], uint64_t ns)
{
	if (ns < 1000)
		(void)snprintf(text, DURATION_ROOM, "%" PRIu64 " ns", ns);
	else if (ns < 1000000)
		(void)snprintf(text, DURATION_ROOM, "%.1f us", ns / 1e3);
	else if (ns < NS_PER_SECOND)
		(void)snprintf(text, DURATION_ROOM, "%.2f ms", ns / 1e6);
	else
		(void)snprintf(text, DURATION_ROOM, "%.3f s", ns / 1e9);
}

static void print_duration(struct output *out, const char *what, uint64_t ns)
{
	char text[DURATION_ROOM];

	format_duration(text, ns);
	output_printf(out, ", %s %s", what, text);
}

static void print_switch(struct printer *printer, const struct dstrace_item *item)
{
	uint64_t before = printer->threads[item->thread->index].switched;
	bool in = dstrace_sched_is_in(item->sched);
	struct output *out = &printer->out;

	text_heading(printer, item);
	output_printf(out, "  --- %" PRIu64 ".%06" PRIu64 " s: %s CPU %d (%s)",
		      item->time / NS_PER_SECOND, item->time % NS_PER_SECOND / 1000,
		      in ? "on" : "off", item->cpu, dstrace_sched_name(item->sched));
	/* Each CPU has an idle task of its own. */
	if (before && before <= item->time && item->thread->tid > 0)
		print_duration(out, in ? "away for" : "ran for", item->time - before);
	if (item->wait_ns)
		print_duration(out, "waited", item->wait_ns);
	output_printf(out, "\n");
}

const struct output_format text_format = {
	.label = write_label,
	.begin = begin,
	.branches = print_branches,
	.samples = print_samples,
	.gap = print_gap,
	.sched = print_switch,
	.ptwrite = print_ptwrite,
};
