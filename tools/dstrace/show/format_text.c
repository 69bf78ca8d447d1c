// SPDX-License-Identifier: GPL-2.0
/* The text format of dstrace show: aligned columns with names, for a person. */
#include <inttypes.h>
#include <stdio.h>

#include "backtrace_cause.h"
#include "backtrace_text.h"
#include "common/clock.h"
#include "common/input.h"
#include "data_source.h"
#include "print/numbers.h"
#include "sample.h"

/* A branch's line has two halves, its source and its target. Each has a function, then a line. */
#define FUNCTION_COLUMNS 32
#define HALF_COLUMNS	 54

#define SAMPLE_CODE_COLUMNS 56
#define REGISTERS_PER_LINE  4

/* Deeper levels of the call tree start again at the left, after their number. */
#define TREE_LEVELS 40

#define COST_COLUMNS 11

#define UNTRACED "[untraced]"

/* The printer's, kept here because write_label() gets no printer. */
static const struct palette *palette;

/* Whether the note that explains "before" in a sample has been printed. */
static bool explained_skid;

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
	return stpcpy(put_decimal(put_literal(to, ":"), line, 1), palette->plain);
}

static char *write_label(char *start, const struct dstrace_location *location)
{
	char *to = stpcpy(start, location->object ? palette->function : palette->alarm);

	to = stpcpy(put_offset_base(to, location), palette->plain);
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

static void print_line_number(struct output *out, const char *file, unsigned int line)
{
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

static void begin(struct printer *printer)
{
	palette = printer->palette;
	if (dstrace_trace_info(printer->trace)->flags & DSTRACE_TRACE_EMULATED)
		output_printf(&printer->out, "(emulated)\n");
}

/* The gap itself says so too. */
static void print_doubt(struct output *out, const struct dstrace_item *item)
{
	if (item->mappings_lost &&
	    !(item->type == DSTRACE_ITEM_GAP && item->loss == DSTRACE_LOSS_LOG_FULL))
		output_printf(out,
			      "  %s... mappings were lost earlier, so names below may be wrong%s\n",
			      palette->alarm, palette->plain);
}

/* Names the thread of @item, unless the previous item had the same. Returns whether it did. */
static bool print_heading(struct printer *printer, const struct dstrace_item *item)
{
	bool per_cpu = dstrace_trace_info(printer->trace)->flags & DSTRACE_TRACE_PER_CPU;
	const struct dstrace_item *previous = &printer->previous;
	const struct dstrace_thread *thread = item->thread;
	struct output *out = &printer->out;

	if (printer->fiber && printer->fiber == printer->previous_fiber)
		return false;
	if (previous->thread) {
		if (thread == previous->thread && !printer->fiber &&
		    !strcmp(item->thread_name, previous->thread_name) &&
		    (!per_cpu || item->cpu == previous->cpu)) {
			if (!previous->mappings_lost)
				print_doubt(out, item);
			return false;
		}
		output_printf(out, "\n");
	}
	output_printf(out, "%s", palette->heading);
	if (printer->fiber)
		output_printf(out, "fiber %" PRIu64 ", first on ", printer->fiber);
	print_thread(out, item);
	if (per_cpu && item->cpu >= 0)
		output_printf(out, " on CPU %d", item->cpu);
	output_printf(out, ":%s\n", palette->plain);
	if (thread->overwritten && !printer->threads[thread->index].begun)
		output_printf(out, "  ... the first %" PRIu64 " %ss were not kept\n",
			      thread->overwritten, input_lost_unit(printer->trace));
	print_doubt(out, item);
	return true;
}

/* Writes one half of a branch's line, and adds its width to @columns. */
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

/* Ends the first line of @item with its time, if it has changed. The second half took @columns. */
static char *put_time(const struct printer *printer, const struct dstrace_item *item, char *to,
		      size_t columns)
{
	if (!dstrace_trace_info(printer->trace)->timed || !item->time ||
	    printer->options->hides_times ||
	    (item->time == printer->previous.time && item->thread == printer->previous.thread))
		return to;
	to = put_decimal(put_spaces(to, columns, HALF_COLUMNS), item->time / NS_PER_SECOND, 1);
	to = put_decimal(put_literal(to, "."), item->time % NS_PER_SECOND, 9);
	return put_literal(to, " s");
}

/* Ends the line of an entry in a branch stack. Most are predicted, so that goes unsaid. */
static char *put_marks(char *to, uint64_t flags, size_t columns)
{
	const char *marks[SAMPLE_BRANCH_MARKS];
	size_t count = sample_branch_marks(flags & ~(uint64_t)DSTRACE_BRANCH_PREDICTED, marks);
	unsigned int cycles = dstrace_branch_cycles(flags);

	if (cycles || count)
		to = put_spaces(to, columns, HALF_COLUMNS);
	if (cycles)
		to += sprintf(to, "%u%s cycle%s", cycles, cycles == UINT16_MAX ? " or more" : "",
			      plural(cycles, "s"));
	for (size_t i = 0; i < count; i++)
		to = stpcpy(stpcpy(to, cycles || i ? ", " : ""), marks[i]);
	return to;
}

/* What begins a line that adds to a branch. */
static const char *margin(const struct printer *printer)
{
	return printer->in_loop ? "|     " : "      ";
}

static void print_inlined(struct printer *printer, const char *end,
			  const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = printer_inlined(printer, location);
	struct output *out = &printer->out;

	for (; call; call = call->outer) {
		output_printf(out, "%s%s ", margin(printer), end);
		print_name(out, call->function, escape_for_terminal);
		output_printf(out, ", inlined%s", call->call_file ? " at " : "");
		if (call->call_file)
			print_line_number(out, call->call_file, call->call_line);
		output_printf(out, "\n");
	}
}

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	print_heading(printer, item);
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
		to = output_reserve(&printer->out, from->length + target->length + 512);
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
		if (item->branch_stack_kind)
			to = put_marks(to, branch->flags, columns);
		else if (!i)
			to = put_time(printer, item, to, columns);
		output_commit(&printer->out, put_literal(to, "\n"));
		if (printer->options->inlined) {
			print_inlined(printer, "from", from->location);
			print_inlined(printer, "to", target->location);
		}
	}
}

static void begin_branch_stack(struct printer *printer, const struct dstrace_item *item)
{
	size_t empty = 0, count;
	struct output *out = &printer->out;

	for (size_t i = 0; i < item->branch_stack_count; i++)
		empty += !!(item->branch_stack[i].flags & DSTRACE_BRANCH_EMPTY);
	count = item->branch_stack_count - empty;
	print_heading(printer, item);
	output_printf(out, "  %s... ", palette->note);
	if (item->branch_stack_kind == DSTRACE_BRANCH_STACK_CALLS)
		output_printf(out, "a sampled call stack of %zu call%s, outermost first", count,
			      plural(count, "s"));
	else
		output_printf(out, "%zu sampled branch%s", count, plural(count, "es"));
	if (item->branch_stack_kind == DSTRACE_BRANCH_STACK_SOME)
		output_printf(out, ", of some types only");
	if (empty)
		output_printf(out, ", and %zu empty %s", empty, empty == 1 ? "entry" : "entries");
	output_printf(out, "%s\n", palette->plain);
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
	print_heading(printer, item);
	to = put_literal(output_reserve(&printer->out, label->length + 256), "  ");
	to = put_half(to, item->address, label, false, &columns);
	start = put_spaces(to, columns, HALF_COLUMNS + strlen("-> "));
	to = put_hex(put_literal(start, "ptwrite "), item->payload);
	output_commit(&printer->out, put_literal(put_time(printer, item, to, to - start), "\n"));
}

static void print_label(struct output *out, const struct label *label)
{
	output_commit(out, mempcpy(output_reserve(out, label->length), label->text, label->length));
}

static void print_sample_code(struct output *out, const struct dstrace_sample *sample,
			      const struct label *label)
{
	const char *lead = sample->flags & DSTRACE_SAMPLE_EXACT ? "  " : "  before ";
	size_t columns = strlen(lead) + label->columns;
	char address[HEX_ROOM + 1] = "";

	if (needs_address(label->location))
		*put_hex(address, sample->ip) = '\0';
	columns += strlen(address);
	output_printf(out, "%s", lead);
	print_label(out, label);
	output_printf(out, "%s%*s ", address,
		      columns < SAMPLE_CODE_COLUMNS ? (int)(SAMPLE_CODE_COLUMNS - columns) : 0, "");
}

static void print_sample_data(struct output *out, uint64_t address,
			      const struct dstrace_location *data)
{
	const char *slash = data->object ? strrchr(data->object, '/') : NULL;

	output_printf(out, "  ");
	if (data->function) {
		print_name(out, data->function, escape_for_terminal);
		if (data->function_offset)
			output_printf(out, "+0x%" PRIx64, data->function_offset);
		return;
	}
	print_name(out, slash ? slash + 1 : data->object ?: "??", escape_for_terminal);
	output_printf(out, " 0x%" PRIx64, address);
}

static void print_data_source(struct output *out, uint64_t bits)
{
	struct data_source source = data_source_explain(bits);

	if (source.level)
		output_printf(out, "  %s%s%s%s", source.remote ? "remote " : "", source.level,
			      source.result ? " " : "", source.result ?: "");
	if (source.snoop)
		output_printf(out, ", snoop %s", source.snoop);
	output_printf(out, "%s%s", source.tlb_miss ? ", TLB miss" : "",
		      source.locked ? ", locked" : "");
}

static void print_registers(struct output *out, const struct dstrace_sample *sample, uint32_t mask)
{
	for (size_t printed = 0; mask; mask &= mask - 1) {
		int i = __builtin_ctz(mask);

		output_printf(out, "%s%8s %016" PRIx64, printed++ % REGISTERS_PER_LINE ? "" : "\n",
			      sample_register_names[i], sample->registers[i]);
	}
}

static void print_samples(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_sample *sample = item->samples, *end = sample + item->count;
	struct output *out = &printer->out;
	struct sample_places places;

	print_heading(printer, item);
	for (; sample < end && sample_find_places(printer, item, sample, &places); sample++) {
		if (!(sample->flags & DSTRACE_SAMPLE_EXACT) && !explained_skid) {
			output_printf(
				out,
				"  (the exact instruction was not recorded: \"before\" names the one that ran next)\n");
			explained_skid = true;
		}
		print_sample_code(out, sample, places.code);
		if (sample->flags & DSTRACE_SAMPLE_TIMED)
			output_printf(out, "%" PRIu64 ".%09" PRIu64 " s  ",
				      sample->time / NS_PER_SECOND, sample->time % NS_PER_SECOND);
		print_name(out, *item->event ? item->event : "sample", escape_for_terminal);
		if (places.data)
			print_sample_data(out, sample->address, places.data);
		if (sample->flags & DSTRACE_SAMPLE_HAS_LATENCY)
			output_printf(out, "  %" PRIu64 " cycles", sample->latency);
		print_data_source(out, sample->data_source);
		print_registers(out, sample, sample_wanted_registers(printer, sample));
		output_printf(out, "\n");
	}
}

static void print_gap(struct printer *printer, const struct dstrace_item *item)
{
	struct output *out = &printer->out;

	print_heading(printer, item);
	output_printf(out, "  %s*** gap (%s): %s", palette->alarm, dstrace_loss_name(item->loss),
		      dstrace_loss_info(item->loss)->explanation);
	if (item->lost)
		output_printf(out, "; %" PRIu64 " %s%s lost", item->lost, printer->backend->lost,
			      plural(item->lost, "s"));
	output_printf(out, " ***%s\n", palette->plain);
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

	print_heading(printer, item);
	output_printf(out, "  --- %" PRIu64 ".%06" PRIu64 " s: %s CPU %d (%s)",
		      item->time / NS_PER_SECOND, item->time % NS_PER_SECOND / 1000,
		      in ? "on" : "off", item->cpu, dstrace_sched_name(item->sched));
	/* Each CPU's idle task has tid 0, so its previous switch may be another CPU's. */
	if (before && before <= item->time && item->thread->tid > 0)
		print_duration(out, in ? "away for" : "ran for", item->time - before);
	if (item->wait_ns)
		print_duration(out, "waited", item->wait_ns);
	output_printf(out, "\n");
}

static void print_packets(struct output *out, const struct packet_count *packets, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (packets[i].count)
			output_printf(out, "%-10s %12" PRIu64 "\n", packets[i].name,
				      packets[i].count);
	}
}

static char *put_cost(char *to, const char *text)
{
	size_t length = strlen(text);

	return stpcpy(length < COST_COLUMNS ? put_spaces(to, length, COST_COLUMNS) : to, text);
}

static char *put_call_costs(char *to, const struct call_line *line, bool timed)
{
	char count[COUNT_ROOM] = "", duration[DURATION_ROOM] = "";

	if (line->calls)
		format_count(count, line->branches);
	if (line->calls && line->frame.time && line->ns)
		format_duration(duration, line->ns);
	to = put_cost(to, count);
	return timed ? put_cost(to, duration) : to;
}

static char *put_note(char *to, const char *color, const char *note)
{
	to = put_literal(stpcpy(put_literal(to, "  "), color), "(");
	return stpcpy(put_literal(stpcpy(to, note), ")"), palette->plain);
}

static char *put_call_notes(char *to, const struct call_line *line)
{
	const struct dstrace_frame *frame = &line->frame;

	if (!line->closes && frame->entry > DSTRACE_ENTRY_CALL)
		to = put_note(to, palette->note, printer_entry_name(frame->entry));
	if (!line->closes && frame->guessed)
		to = put_note(to, palette->note, "guessed");
	if (frame->depth_guessed)
		to = put_note(to, palette->note, "depth guessed");
	if (frame->fiber_guessed)
		to = put_note(to, palette->note, "fiber guessed");
	if (frame->too_deep)
		to = put_note(to, palette->note, "deeper calls not followed");
	if (line->calls && line->exit != DSTRACE_EXIT_RETURN)
		to = put_note(to, palette->alarm, printer_exit_name(line->exit));
	return to;
}

static void print_call(struct printer *printer, const struct dstrace_item *item,
		       const struct call_line *line)
{
	const struct dstrace_location *site = line->frame.site_location;
	bool timed = dstrace_trace_info(printer->trace)->timed;
	struct output *out = &printer->out;
	char count[COUNT_ROOM], *to;

	if (print_heading(printer, item))
		output_printf(out, "%*s%s\n", COST_COLUMNS, "branches", timed ? "       time" : "");
	to = put_call_costs(output_reserve(out, LABEL_MAX), line, timed);
	if (line->depth >= TREE_LEVELS)
		to = put_literal(put_decimal(put_literal(to, "  ["), line->depth, 1), "]");
	to = put_spaces(to, 0, 2 + 2 * (line->depth % TREE_LEVELS));
	to = put_function(stpcpy(to, line->closes ? "} " : palette->function),
			  line->frame.location);
	if (!line->closes)
		to = stpcpy(to, palette->plain);
	if (!line->calls)
		to = put_literal(to, " {");
	if (line->calls > 1) {
		to = put_literal(stpcpy(put_literal(to, " "), palette->note), "×");
		to = stpcpy(stpcpy(to, format_count(count, line->calls)), palette->plain);
	}
	to = put_call_notes(to, line);
	if (!line->closes && site && site->file)
		to = put_line_number(put_literal(to, "  from "), site->file, site->line);
	output_commit(out, put_literal(to, "\n"));
}

static void print_rounds(struct output *out, size_t rounds, bool or_more)
{
	char count[COUNT_ROOM];

	output_printf(out, "%s×%s%s%s\n", palette->note, format_count(count, rounds),
		      or_more ? " or more" : "", palette->plain);
}

static void print_backtrace(struct printer *printer, const struct dstrace_item *item,
			    const struct backtrace *backtrace)
{
	const struct dstrace_moment *moment = backtrace->moment;
	struct output *out = &printer->out;

	print_heading(printer, item);
	/* A report ends with this. */
	if (printer->options->stacks &&
	    (backtrace->fault || (moment && moment->kind == DSTRACE_MOMENT_FATAL))) {
		output_printf(out, "  it ");
		cause_print(printer, backtrace->fault, moment);
	}
	output_printf(out, "  call stack, innermost first:\n");
	backtrace_text_print(printer, backtrace);
	if (printer->options->last && !backtrace->brief)
		output_printf(out, "  last branches, oldest first:\n");
}

static void print_loop(struct printer *printer, const struct dstrace_item *item, size_t rounds,
		       bool or_more)
{
	print_heading(printer, item);
	print_rounds(&printer->out, rounds, or_more);
}

static void begin_code(struct printer *printer, const struct dstrace_item *item)
{
	struct dstrace_item heading = *item;

	print_heading(printer, item);
	/* The time is still to be printed, on the branch's line. */
	heading.time = printer->previous.time;
	printer_note_printed(printer, &heading);
}

static void print_source_line(struct printer *printer, const struct dstrace_location *location,
			      const char *text)
{
	struct output *out = &printer->out;

	output_printf(out, "%s", margin(printer));
	print_line_number(out, location->file, location->line);
	if (text && *text) {
		output_printf(out, "  ");
		print_name(out, text, escape_for_terminal);
	}
	output_printf(out, "\n");
}

static void print_instruction(struct printer *printer, uint64_t address, const char *text)
{
	output_printf(&printer->out, "%s  0x%" PRIx64 "  %s\n", margin(printer), address, text);
}

static const struct call_ops call_ops = {
	.merges_leaves = true,
	.call = print_call,
	.backtrace = print_backtrace,
};

static const struct listing_ops listing_ops = {
	.loop = print_loop,
	.begin_code = begin_code,
	.source_line = print_source_line,
	.instruction = print_instruction,
};

const struct show_format text_format = {
	.name = "text",
	.for_people = true,
	.branches = print_branches,
	.samples = print_samples,
	.gap = print_gap,
	.sched = print_switch,
	.packets = print_packets,
	.label = write_label,
	.begin = begin,
	.ptwrite = print_ptwrite,
	.begin_branch_stack = begin_branch_stack,
	.calls = &call_ops,
	.listing = &listing_ops,
};
