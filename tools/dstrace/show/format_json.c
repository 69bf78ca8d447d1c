// SPDX-License-Identifier: GPL-2.0
/* The JSON format of dstrace show: one document, with a line for each thread and each item. */
#include <stdlib.h>

#include "backtrace_cause.h"
#include "data_source.h"
#include "print/json_location.h"
#include "sample.h"

/* Enough for an item's type, thread, CPU and time. */
#define HEAD_ROOM (256 + ESCAPED_SIZE(LABEL_NAME_MAX))

/* Enough for a branch, without its head and its two labels. */
#define BRANCH_ROOM 256

/* The document. From begin() to end(), its array "items" is open. */
static struct json document;

static char *write_label(char *to, const struct dstrace_location *location)
{
	struct json members = json_fragment(to);

	json_location_members(&members, location);
	return members.to;
}

static void write_thread(struct json *json, const struct dstrace_thread *thread)
{
	json_open(json, NULL, JSON_OBJECT);
	json_int(json, "pid", thread->pid);
	json_int(json, "tid", thread->tid);
	json_string(json, "name", thread->name);
	json_uint(json, "overwritten", thread->overwritten);
	json_close(json);
}

static int compare_ids(const void *left, const void *right)
{
	const struct dstrace_thread *const *a = left, *const *b = right;

	return ((*a)->tid > (*b)->tid) - ((*a)->tid < (*b)->tid);
}

static void find_shared_ids(struct printer *printer, size_t count)
{
	const struct dstrace_thread **threads = calloc(count + 1, sizeof(struct dstrace_thread *));

	if (!threads) {
		printer->out.failure = ENOMEM;
		return;
	}
	for (size_t i = 0; i < count; i++)
		threads[i] = dstrace_trace_thread(printer->trace, i);
	qsort(threads, count, sizeof(struct dstrace_thread *), compare_ids);
	for (size_t i = 1; i < count; i++) {
		if (threads[i - 1]->tid != threads[i]->tid)
			continue;
		printer->threads[threads[i - 1]->index].shares_id = true;
		printer->threads[threads[i]->index].shares_id = true;
	}
	free(threads);
}

static void begin(struct printer *printer)
{
	const struct dstrace_trace_info *info = dstrace_trace_info(printer->trace);
	struct json *json = &document;

	find_shared_ids(printer, info->threads);
	json_begin_document(json, &printer->out, JSON_COMPACT);
	json_string(json, "backend", printer->backend->name);
	json_bool(json, "user", info->flags & DSTRACE_TRACE_USER);
	json_bool(json, "kernel", info->flags & DSTRACE_TRACE_KERNEL);
	json_bool(json, "per_cpu", info->flags & DSTRACE_TRACE_PER_CPU);
	json_bool(json, "emulated", info->flags & DSTRACE_TRACE_EMULATED);
	json_open(json, "threads", JSON_ARRAY | JSON_LINES);
	for (size_t i = 0; i < info->threads; i++)
		write_thread(json, dstrace_trace_thread(printer->trace, i));
	json_close(json);
	json_open(json, "items", JSON_ARRAY | JSON_LINES);
}

static void end(struct printer *printer __attribute__((unused)), bool complete)
{
	json_close(&document);
	json_bool(&document, "complete", complete);
	json_end_document(&document);
}

/* The members with which every item begins. */
static void write_head(struct json *json, const struct printer *printer, const char *type,
		       const struct dstrace_item *item)
{
	json_string(json, "type", type);
	json_int(json, "tid", item->thread->tid);
	/* Otherwise the list of threads has the name. */
	if (printer->threads[item->thread->index].shares_id ||
	    strcmp(item->thread_name, item->thread->name) != 0)
		json_string(json, "thread_name", item->thread_name);
	if (item->mappings_lost)
		json_bool(json, "mappings_lost", true);
	if (item->cpu >= 0)
		json_int(json, "cpu", item->cpu);
}

static void write_time(struct json *json, const struct printer *printer,
		       const struct dstrace_item *item)
{
	if (item->time && dstrace_trace_info(printer->trace)->timed)
		json_uint(json, "time_ns", item->time);
}

/* Opens the object of an item, for the caller to close. Returns the writer. */
static struct json *open_item(const struct printer *printer, const char *type,
			      const struct dstrace_item *item)
{
	json_open(&document, NULL, JSON_OBJECT);
	write_head(&document, printer, type, item);
	return &document;
}

static void write_inlined(struct printer *printer, const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = printer_inlined(printer, location);
	struct json *json = &document;

	if (!call)
		return;
	json_open(json, "inlined", JSON_ARRAY);
	for (; call; call = call->outer) {
		json_open(json, NULL, JSON_OBJECT);
		json_string(json, "function", call->function);
		if (call->call_file) {
			json_string(json, "call_file", call->call_file);
			json_uint(json, "call_line", call->call_line);
		}
		json_close(json);
	}
	json_close(json);
}

/* Opens the object of an address in the code, for the caller to close. */
JSON_INLINE void open_address(struct json *json, const char *key, uint64_t address,
			      const struct label *label)
{
	json_open(json, key, JSON_OBJECT);
	json_hex(json, "address", address);
	json_splice(json, label->text, label->length);
}

/* The same for an address that the trace hides. @object says where it lies. */
JSON_INLINE void open_hidden(struct json *json, const char *key, uint64_t address,
			     const char *object)
{
	json_open(json, key, JSON_OBJECT);
	json_hex(json, "address", address);
	json_string(json, "object", object);
}

JSON_INLINE void open_source(struct json *json, const struct dstrace_branch *branch,
			     const struct label *label)
{
	if (branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE)
		open_hidden(json, "from", 0, "[untraced]");
	else if (branch->flags & DSTRACE_BRANCH_FROM_HIDDEN)
		open_hidden(json, "from", branch->from, "[kernel]");
	else
		open_address(json, "from", branch->from, label);
}

JSON_INLINE void open_target(struct json *json, const struct dstrace_branch *branch,
			     const struct label *label)
{
	if (branch->flags & DSTRACE_BRANCH_TO_HIDDEN)
		open_hidden(json, "to", branch->to, "[kernel]");
	else
		open_address(json, "to", branch->to, label);
}

/* What is copied into the object of a branch: its item's head, and the labels of its ends. */
struct branch_parts {
	const char *head;
	size_t head_length;
	const struct label *from;
	const struct label *to;
};

/* With @inlined, @json must be the document itself. */
JSON_INLINE void write_branch(struct printer *printer, struct json *json,
			      const struct dstrace_branch *branch, const struct branch_parts *parts,
			      bool inlined)
{
	json_open(json, NULL, JSON_OBJECT);
	json_splice(json, parts->head, parts->head_length);
	open_source(json, branch, parts->from);
	if (inlined)
		write_inlined(printer, parts->from->location);
	json_close(json);
	open_target(json, branch, parts->to);
	if (inlined)
		write_inlined(printer, parts->to->location);
	json_close(json);
	json_close(json);
}

/* An address in the code, with its inlined calls if they are wanted. */
static void write_address(struct printer *printer, const char *key, uint64_t address,
			  const struct dstrace_location *location)
{
	const struct label *label = labels_of(&printer->labels, location);

	if (!label) {
		printer->out.failure = ENOMEM;
		return;
	}
	open_address(&document, key, address, label);
	if (printer->options->inlined)
		write_inlined(printer, location);
	json_close(&document);
}

/* A mark is left out where it does not hold. */
static void write_mark(struct json *json, const char *key, bool holds)
{
	if (holds)
		json_bool(json, key, true);
}

static void print_branches(struct printer *printer, const struct dstrace_item *item)
{
	char head[HEAD_ROOM];
	struct json members = json_fragment(head);
	struct branch_parts parts = { .head = head };
	bool inlined = printer->options->inlined;

	write_head(&members, printer, "branch", item);
	write_time(&members, printer, item);
	parts.head_length = members.to - head;
	for (size_t i = 0; i < item->count; i++) {
		const struct dstrace_branch *branch = &item->branches[i];
		struct json reserved;

		parts.from = labels_find(&printer->labels, item->space, branch->from);
		parts.to = labels_find(&printer->labels, item->space, branch->to);
		if (!parts.from || !parts.to) {
			printer->out.failure = ENOMEM;
			return;
		}
		/*
		 * Inlined calls have no bound on their size, so no room can be reserved for them.
		 */
		if (inlined) {
			write_branch(printer, &document, branch, &parts, true);
			continue;
		}
		reserved = json_reserve(&document, parts.head_length + parts.from->length +
							   parts.to->length + BRANCH_ROOM);
		write_branch(printer, &reserved, branch, &parts, false);
		json_commit(&document, &reserved);
	}
}

static void write_sample_data(struct json *json, uint64_t address,
			      const struct dstrace_location *data)
{
	json_open(json, "data", JSON_OBJECT);
	json_hex(json, "address", address);
	json_string(json, "object", data->object);
	if (data->function) {
		json_string(json, "variable", data->function);
		json_hex(json, "variable_offset", data->function_offset);
	}
	json_close(json);
}

static void write_data_source(struct json *json, uint64_t bits)
{
	struct data_source source = data_source_explain(bits);

	json_open(json, "source", JSON_OBJECT);
	json_hex(json, "bits", bits);
	json_string(json, "operation", source.operation);
	json_string(json, "level", source.level);
	json_string(json, "result", source.result);
	json_string(json, "snoop", source.snoop);
	if (source.remote)
		json_bool(json, "remote", true);
	if (source.tlb_miss)
		json_bool(json, "tlb_miss", true);
	if (source.locked)
		json_bool(json, "locked", true);
	json_close(json);
}

static void write_registers(struct json *json, const struct dstrace_sample *sample, uint32_t mask)
{
	if (!mask)
		return;
	json_open(json, "registers", JSON_OBJECT);
	for (; mask; mask &= mask - 1) {
		int i = __builtin_ctz(mask);

		json_hex(json, sample_register_names[i], sample->registers[i]);
	}
	json_close(json);
}

static void write_entry_end(struct printer *printer, const char *key,
			    const struct dstrace_space *space, uint64_t address, uint64_t flags)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(printer->labels.symbols, space, address);

	if (!location) {
		printer->out.failure = ENOMEM;
	} else if (flags & DSTRACE_BRANCH_EMPTY) {
		open_hidden(&document, key, address, "[empty]");
		json_close(&document);
	} else {
		write_address(printer, key, address, location);
	}
}

static void write_entry(struct printer *printer, const struct dstrace_space *space,
			const struct dstrace_branch *branch)
{
	struct json *json = &document;
	uint64_t flags = branch->flags;

	json_open(json, NULL, JSON_OBJECT);
	json_bool(json, "sampled", true);
	write_entry_end(printer, "from", space, branch->from, flags);
	write_entry_end(printer, "to", space, branch->to, flags);
	if (flags & (DSTRACE_BRANCH_PREDICTED | DSTRACE_BRANCH_MISPREDICTED))
		json_bool(json, "mispredicted", flags & DSTRACE_BRANCH_MISPREDICTED);
	if (dstrace_branch_cycles(flags))
		json_uint(json, "cycles", dstrace_branch_cycles(flags));
	json_string(json, "kind", sample_branch_type(flags));
	write_mark(json, "empty", flags & DSTRACE_BRANCH_EMPTY);
	write_mark(json, "wrong_path", flags & DSTRACE_BRANCH_WRONG_PATH);
	write_mark(json, "in_transaction", flags & DSTRACE_BRANCH_IN_TRANSACTION);
	write_mark(json, "abort", flags & DSTRACE_BRANCH_ABORT);
	json_close(json);
}

static void write_branch_stack(struct printer *printer, const struct dstrace_item *item)
{
	uint64_t kind = item->branch_stack_kind;
	struct json *json = &document;

	if (!kind)
		return;
	write_mark(json, "some_types", kind == DSTRACE_BRANCH_STACK_SOME);
	json_open(json, kind == DSTRACE_BRANCH_STACK_CALLS ? "callers" : "branches", JSON_ARRAY);
	for (size_t i = 0; i < item->branch_stack_count; i++)
		write_entry(printer, item->space, &item->branch_stack[i]);
	json_close(json);
}

static void print_stack_alone(struct printer *printer, const struct dstrace_item *item)
{
	struct json *json = open_item(printer, "branch_stack", item);

	write_time(json, printer, item);
	if (*item->event)
		json_string(json, "event", item->event);
	write_branch_stack(printer, item);
	json_close(json);
}

static void print_samples(struct printer *printer, const struct dstrace_item *item)
{
	const struct dstrace_sample *sample = item->samples, *last = sample + item->count;
	struct sample_places places;

	for (; sample < last && sample_find_places(printer, item, sample, &places); sample++) {
		struct json *json = open_item(printer, "sample", item);

		if (sample->flags & DSTRACE_SAMPLE_TIMED)
			json_uint(json, "time_ns", sample->time);
		if (*item->event)
			json_string(json, "event", item->event);
		json_bool(json, "exact", sample->flags & DSTRACE_SAMPLE_EXACT);
		open_address(json, "at", sample->ip, places.code);
		json_close(json);
		if (places.data)
			write_sample_data(json, sample->address, places.data);
		if (sample->flags & DSTRACE_SAMPLE_HAS_LATENCY)
			json_uint(json, "latency", sample->latency);
		if (sample->data_source)
			write_data_source(json, sample->data_source);
		write_registers(json, sample, sample_wanted_registers(printer, sample));
		write_branch_stack(printer, item);
		json_close(json);
	}
}

static void print_gap(struct printer *printer, const struct dstrace_item *item)
{
	struct json *json = open_item(printer, "gap", item);

	json_string(json, "reason", dstrace_loss_name(item->loss));
	json_uint(json, "lost", item->lost);
	json_close(json);
}

static void print_switch(struct printer *printer, const struct dstrace_item *item)
{
	struct json *json = open_item(printer, "switch", item);

	json_string(json, "direction", dstrace_sched_is_in(item->sched) ? "in" : "out");
	json_string(json, "reason", dstrace_sched_name(item->sched));
	json_uint(json, "time_ns", item->time);
	json_uint(json, "wait_ns", item->wait_ns);
	json_close(json);
}

static void print_ptwrite(struct printer *printer, const struct dstrace_item *item)
{
	const struct label *label = labels_find(&printer->labels, item->space, item->address);
	struct json *json;

	if (!label) {
		printer->out.failure = ENOMEM;
		return;
	}
	json = open_item(printer, "ptwrite", item);
	write_time(json, printer, item);
	json_hex(json, "payload", item->payload);
	open_address(json, "at", item->address, label);
	json_close(json);
	json_close(json);
}

static void print_packets(struct output *out, const struct packet_count *packets, size_t count)
{
	struct json json;

	json_begin_document(&json, out, JSON_COMPACT);
	json_open(&json, "packets", JSON_OBJECT);
	for (size_t i = 0; i < count; i++)
		json_uint(&json, packets[i].name, packets[i].count);
	json_close(&json);
	json_end_document(&json);
}

static void print_call(struct printer *printer, const struct dstrace_item *item,
		       const struct call_line *line)
{
	struct json *json = open_item(printer, line->closes ? "leave" : "enter", item);
	const struct dstrace_frame *frame = &line->frame;

	if (line->fiber)
		json_uint(json, "fiber", line->fiber);
	json_uint(json, "depth", line->depth);
	write_mark(json, "fiber_guessed", frame->fiber_guessed);
	if (item->time)
		json_uint(json, "time_ns", item->time);
	write_address(printer, "at", frame->address, frame->location);
	if (line->closes) {
		if (frame->time)
			json_uint(json, "duration_ns", line->ns);
		json_uint(json, "branches", line->branches);
		json_string(json, "by", printer_exit_name(line->exit));
		write_mark(json, "depth_guessed", frame->depth_guessed);
		write_mark(json, "too_deep", frame->too_deep);
	} else {
		if (frame->site_location)
			write_address(printer, "from", frame->site, frame->site_location);
		json_string(json, "by", printer_entry_name(frame->entry));
		write_mark(json, "guessed", frame->guessed);
	}
	json_close(json);
}

static void write_signal(struct json *json, const struct dstrace_moment *moment)
{
	char name[SIGNAL_NAME_ROOM];

	json_open(json, "signal", JSON_OBJECT);
	json_string(json, "name", cause_signal_name(name, moment->signal));
	if (moment->has_address) {
		json_hex(json, "address", moment->address);
		json_string(json, "memory", cause_memory_name(moment->memory));
	}
	json_close(json);
}

static void print_backtrace(struct printer *printer, const struct dstrace_item *item,
			    const struct backtrace *backtrace)
{
	struct json *json = open_item(printer, "stack", item);

	json_uint(json, "too_deep", backtrace->too_deep);
	json_bool(json, "whole", backtrace->end == DSTRACE_UNWIND_WHOLE);
	if (backtrace->moment && backtrace->moment->kind == DSTRACE_MOMENT_FATAL)
		write_signal(json, backtrace->moment);
	json_open(json, "frames", JSON_ARRAY);
	for (size_t i = 0; i < backtrace->depth; i++) {
		const struct backtrace_frame *frame = &backtrace->frames[i];

		json_open(json, NULL, JSON_OBJECT);
		json_string(json, "by", printer_entry_name(frame->entry));
		write_mark(json, "guessed", frame->guessed);
		write_mark(json, "depth_guessed", frame->depth_guessed);
		write_mark(json, "fiber_guessed", frame->fiber_guessed);
		write_mark(json, "from_stack", frame->from_memory);
		write_mark(json, "inexact", frame->inexact);
		write_mark(json, "disputed", frame->disputed);
		write_mark(json, "too_deep", backtrace->too_deep && i == backtrace->inner);
		if (frame->fault)
			write_signal(json, frame->fault);
		write_address(printer, "at", frame->address, frame->location);
		json_close(json);
	}
	json_close(json);
	json_close(json);
}

static const struct call_ops call_ops = {
	.call = print_call,
	.backtrace = print_backtrace,
};

const struct show_format json_format = {
	.name = "json",
	.branches = print_branches,
	.samples = print_samples,
	.gap = print_gap,
	.sched = print_switch,
	.packets = print_packets,
	.label = write_label,
	.begin = begin,
	.end = end,
	.ptwrite = print_ptwrite,
	.branch_stack_alone = print_stack_alone,
	.calls = &call_ops,
};
