// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "callers.h"
#include "census.h"
#include "common/input.h"
#include "print/json.h"
#include "print/numbers.h"
#include "print/terminal.h"

#define NAME_COLUMNS 40

static const char *const entry_names[] = {
	[DSTRACE_ENTRY_CALL] = "call",
	[DSTRACE_ENTRY_JUMP] = "tail-call",
	[DSTRACE_ENTRY_SIGNAL] = "signal",
	[DSTRACE_ENTRY_INTERRUPT] = "interrupt",
};

/* Why calls may be missing from the counts, or NULL. */
static const char *find_doubt(const struct census *census)
{
	const struct dstrace_thread *thread;

	if (census->tracker.gaps)
		return "the trace has gaps";
	for (size_t i = 0; (thread = dstrace_trace_thread(census->tracker.trace, i)); i++) {
		if (thread->overwritten && filter_thread(census->tracker.filter, thread))
			return "the start of the trace was overwritten";
	}
	if (census->unseen)
		return "one was under way where the trace begins";
	return census->tracker.too_deep ? "some were too deep to follow" : NULL;
}

static void print_frame(struct output *out, const struct stack_node *node, size_t number)
{
	const struct palette *colors = terminal_palette(out->fd);
	const struct dstrace_location *location = node->location;
	char *name, *end;
	size_t columns;

	output_printf(out, "  #%-3zu %s", number, colors->function);
	name = output_reserve(out, LABEL_MAX);
	end = node->inlined    ? put_name(name, node->inlined, escape_for_terminal)
	      : location->file ? put_function(name, location)
			       : put_offset_base(name, location);
	if (!node->inlined && !location->file && location->function && location->function_offset)
		end = put_hex(put_literal(end, "+"), location->function_offset);
	columns = count_columns(name, end);
	output_commit(out, stpcpy(end, colors->plain));
	if (node->file) {
		output_printf(out, "%*s %s",
			      columns < NAME_COLUMNS ? (int)(NAME_COLUMNS - columns) : 0, "",
			      colors->place);
		print_name(out, basename(node->file), escape_for_terminal);
		output_printf(out, ":%u%s", node->line, colors->plain);
	}
	if (node->inlined || node->entry != DSTRACE_ENTRY_CALL)
		output_printf(out, "  %s(%s)%s", colors->note,
			      node->inlined ? "inlined" : entry_names[node->entry], colors->plain);
	if (node->guessed)
		output_printf(out, "  %s(guessed)%s", colors->note, colors->plain);
}

static void print_stack(struct output *out, const struct stack_node *node)
{
	char count[COUNT_ROOM];

	output_printf(out, "\n%s call%s\n", format_count(count, node->count),
		      plural(node->count, "s"));
	for (size_t number = 0, rounds; node->caller; node = node->caller, number += rounds) {
		print_frame(out, node, number);
		for (rounds = 1; node->caller->caller && stack_node_is_like(node, node->caller);
		     rounds++)
			node = node->caller;
		if (rounds > 1)
			output_printf(out, "  ×%s", format_count(count, rounds));
		output_printf(out, "\n");
	}
	if (!node->whole)
		output_printf(out, "  ... earlier callers are not in the trace\n");
}

static void print_text(struct output *out, const struct census *census)
{
	const struct stack_tree *tree = &census->tree;
	char calls[COUNT_ROOM], stacks[COUNT_ROOM];
	const char *doubt = find_doubt(census);

	output_printf(out, "%s call%s of ", format_count(calls, tree->calls),
		      plural(tree->calls, "s"));
	print_name(out, census->function, escape_for_terminal);
	output_printf(out, ", from %s%s stack%s.\n", tree->unsorted ? "more than " : "",
		      format_count(stacks, tree->count), plural(tree->count, "s"));
	if (doubt)
		output_printf(out, "Calls may be missing: %s.\n", doubt);
	if (tree->unsorted)
		output_printf(
			out,
			"There was no room for the stacks of %s of them. Choose fewer with --tid, --function or --last.\n",
			format_count(calls, tree->unsorted));
	for (size_t i = 0; i < tree->count && !out->failure; i++)
		print_stack(out, tree->stacks[i]);
}

static void write_frame(struct json *json, const struct stack_node *node)
{
	json_open(json, NULL, JSON_OBJECT);
	json_string(json, "object", node->location->object);
	if (node->location->has_offset)
		json_hex(json, "offset", node->location->offset);
	json_string(json, "function", node->inlined ?: node->location->function);
	json_string(json, "file", node->file);
	if (node->file)
		json_uint(json, "line", node->line);
	json_string(json, "entry", node->inlined ? "inlined" : entry_names[node->entry]);
	if (node->guessed)
		json_bool(json, "guessed", true);
	json_close(json);
}

static void print_json(struct output *out, const struct census *census)
{
	const struct stack_tree *tree = &census->tree;
	struct json json;

	json_begin_document(&json, out, JSON_COMPACT);
	json_string(&json, "function", census->function);
	json_uint(&json, "calls", tree->calls);
	json_uint(&json, "without_stack", tree->unsorted);
	json_bool(&json, "complete", !find_doubt(census));
	json_open(&json, "stacks", JSON_ARRAY | JSON_LINES);
	for (size_t i = 0; i < tree->count && !out->failure; i++) {
		json_open(&json, NULL, JSON_OBJECT);
		json_uint(&json, "count", tree->stacks[i]->count);
		json_bool(&json, "whole", tree->stacks[i]->whole);
		json_open(&json, "frames", JSON_ARRAY);
		for (const struct stack_node *node = tree->stacks[i]; node->caller;
		     node = node->caller)
			write_frame(&json, node);
		json_close(&json);
		json_close(&json);
	}
	json_close(&json);
	json_end_document(&json);
}

static void explain_no_calls(const struct census *census, const struct callers_request *request)
{
	bool narrowed =
		request->last || request->filter->tid_count || filter_has_patterns(request->filter);
	const char *doubt = find_doubt(census);

	cli_message(
		"no function named '%s' is called in %s%s%s; 'dstrace hist' lists those that ran, and a part of a name needs wildcards, as in '*part*'",
		census->function, narrowed ? "the chosen part of the trace" : "the trace",
		doubt ? ", but calls may be missing: " : "", doubt ?: "");
}

int callers_print(struct dstrace_trace *trace, const struct callers_request *request)
{
	static struct output out;
	struct census census = { .function = request->function,
				 .tracker = { .trace = trace, .filter = request->filter } };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	bool printed = false;

	if (input_open_symbols(trace, &census.tracker.symbols, &error) ||
	    census_take(&census, request->last, &error)) {
		cli_message("%s", error.message);
	} else if (!census.tree.calls) {
		explain_no_calls(&census, request);
	} else {
		out.fd = STDOUT_FILENO;
		(request->json ? print_json : print_text)(&out, &census);
		printed = output_finish(&out);
	}
	census_free(&census);
	filter_free(request->filter);
	dstrace_symbols_close(census.tracker.symbols);
	return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
