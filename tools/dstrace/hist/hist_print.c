// SPDX-License-Identifier: GPL-2.0
/* Prints a histogram as text with bars, or as JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "hist_print.h"
#include "print/json.h"
#include "print/labels.h"
#include "print/terminal.h"

#define BAR_WIDTH 20

struct hist_page {
	struct output *out;
	const struct palette *palette;
	int count_width;
};

static void print_coloured(const struct hist_page *page, const char *colour, const char *name)
{
	output_printf(page->out, "%s", colour);
	print_name(page->out, name, escape_for_terminal);
	output_printf(page->out, "%s", page->palette->plain);
}

static const char *hidden_name(const struct hist_place *place)
{
	if (place->empty)
		return "[empty]";
	return place->untraced ? "[untraced]" : "[kernel]";
}

static void print_line(const struct hist_page *page, const struct dstrace_location *location)
{
	print_coloured(page, page->palette->place, basename(location->file));
	output_printf(page->out, ":%u", location->line);
}

static void print_function_or_line(const struct hist_page *page,
				   const struct dstrace_location *location, enum hist_key by)
{
	if (by == BY_LINE && location->file) {
		print_line(page, location);
		output_printf(page->out, "  ");
	}
	print_coloured(page, page->palette->function, location->function ?: "??");
	if (location->object) {
		output_printf(page->out, "  ");
		print_coloured(page, page->palette->note, basename(location->object));
	}
}

static void print_address(const struct hist_page *page, const struct hist_place *place)
{
	const struct dstrace_location *location = place->location;

	if (location->function) {
		print_coloured(page, page->palette->function, offset_base(location));
		output_printf(page->out, "+0x%" PRIx64, location->function_offset);
	} else {
		print_coloured(page, page->palette->note, basename(location->object ?: "??"));
		output_printf(page->out, "%s0x%" PRIx64, location->has_offset ? "+" : " ",
			      location->has_offset ? location->offset : place->address);
	}
	if (location->file) {
		output_printf(page->out, " ");
		print_line(page, location);
	}
}

static void print_place(const struct hist_page *page, const struct hist_place *place,
			enum hist_key by)
{
	if (!place->location)
		print_coloured(page, page->palette->note, hidden_name(place));
	else if (by == BY_FUNCTION || by == BY_LINE)
		print_function_or_line(page, place->location, by);
	else
		print_address(page, place);
}

static void print_bar(const struct hist_page *page, uint64_t count, uint64_t largest,
		      uint64_t total)
{
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '#', (size_t)(0.5 + BAR_WIDTH * (double)count / (double)largest));
	output_printf(page->out, "%*" PRIu64 " %5.1f%% %-*s  ", page->count_width, count,
		      100 * (double)count / (double)total, BAR_WIDTH, bar);
}

static uint64_t least_latency(size_t bucket)
{
	return bucket ? 1ULL << (bucket - 1) : 0;
}

static uint64_t most_latency(size_t bucket)
{
	return bucket ? 2 * least_latency(bucket) - 1 : 0;
}

static void print_latencies(const struct hist_page *page, const uint64_t *counts)
{
	uint64_t largest = 0, total = 0, printed = 0;

	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		total += counts[i];
		largest = counts[i] > largest ? counts[i] : largest;
	}
	if (total)
		output_printf(page->out, "\n%sLatency in cycles%s\n", page->palette->heading,
			      page->palette->plain);
	for (size_t i = 0; printed < total; i++) {
		printed += counts[i];
		if (!printed)
			continue;
		print_bar(page, counts[i], largest, total);
		output_printf(page->out, "%" PRIu64 "-%" PRIu64 "\n", least_latency(i),
			      most_latency(i));
	}
}

static void print_marks(const struct hist_page *page, const struct hist_marks *marks)
{
	const char *joint = "  (";

	if (!marks->mispredicted && !marks->wrong_path && !marks->timed)
		return;
	output_printf(page->out, "%s", page->palette->note);
	if (marks->mispredicted) {
		output_printf(page->out, "%s%" PRIu64 " mispredicted", joint, marks->mispredicted);
		joint = ", ";
	}
	if (marks->wrong_path) {
		output_printf(page->out, "%s%" PRIu64 " on a wrong path", joint, marks->wrong_path);
		joint = ", ";
	}
	if (marks->timed)
		output_printf(page->out, "%smean %.1f cycles", joint,
			      (double)marks->cycles / (double)marks->timed);
	output_printf(page->out, ")%s", page->palette->plain);
}

static const char *noun_of(const struct hist_table *table)
{
	bool one = table->total == 1;

	if (table->branch_stacks == DSTRACE_BRANCH_STACK_CALLS)
		return one ? "call on sampled call stacks" : "calls on sampled call stacks";
	if (table->branch_stacks)
		return one ? "sampled branch" : "sampled branches";
	if (table->samples)
		return one ? "sample" : "samples";
	return one ? "branch" : "branches";
}

static void print_heading(const struct hist_page *page, const struct hist_table *table,
			  bool complete)
{
	struct output *out = page->out;

	output_printf(out, "%s%" PRIu64 " %s by %s", page->palette->heading, table->total,
		      noun_of(table), hist_key_names[table->by]);
	if (table->gaps)
		output_printf(out, ", and %" PRIu64 " gap%s", table->gaps,
			      plural(table->gaps, "s"));
	if (table->marks.predicted || table->marks.mispredicted)
		output_printf(out, "; %" PRIu64 " mispredicted", table->marks.mispredicted);
	if (table->branch_stacks & DSTRACE_BRANCH_STACK_SOME)
		output_printf(out, "; not every type of branch was recorded");
	if (table->event_count > 1)
		output_printf(out, "; each of %zu events is counted apart", table->event_count);
	if (table->without_address)
		output_printf(out, "; %" PRIu64 " more had no address", table->without_address);
	if (table->overwritten)
		output_printf(out, "; the first %" PRIu64 " %ss were not kept", table->overwritten,
			      table->lost_unit);
	if (table->mappings_lost)
		output_printf(out, "; mappings were lost, so names may be wrong");
	output_printf(out, "%s%s\n", complete ? "" : "; the recording is cut or damaged",
		      page->palette->plain);
}

/* Where the rows of the event at @first end. */
static size_t end_of_event(const struct hist_table *table, size_t first)
{
	size_t end = first;

	while (end < table->count && table->rows[end].event == table->rows[first].event)
		end++;
	return end;
}

static void print_event_heading(const struct hist_page *page, const struct hist_event *event)
{
	output_printf(page->out, "\n%s%" PRIu64 " of ", page->palette->heading, event->total);
	print_name(page->out, *event->name ? event->name : "an event with no name",
		   escape_for_terminal);
	if (event->marks.predicted || event->marks.mispredicted)
		output_printf(page->out, "; %" PRIu64 " mispredicted", event->marks.mispredicted);
	if (event->branch_stacks & DSTRACE_BRANCH_STACK_SOME)
		output_printf(page->out, "; only some types of branch");
	output_printf(page->out, "%s\n", page->palette->plain);
}

static void print_event(const struct hist_page *page, const struct hist_table *table,
			const struct hist_row *rows, size_t count, size_t top)
{
	const struct hist_event *event = &table->events[rows->event];
	struct output *out = page->out;

	if (table->event_count > 1)
		print_event_heading(page, event);
	for (size_t i = 0; i < count && i < top; i++) {
		const struct hist_row *row = &rows[i];

		print_bar(page, row->count, rows->count, event->total);
		if (row->at.location && (table->by == BY_ADDR || table->by == BY_DATA))
			output_printf(out, "0x%" PRIx64 "  ", row->at.address);
		print_place(page, &row->at, table->by);
		if (table->by == BY_EDGE) {
			output_printf(out, " -> ");
			print_place(page, &row->to, table->by);
		}
		print_marks(page, &row->marks);
		output_printf(out, "\n");
	}
	if (count > top)
		output_printf(out, "and %zu more\n", count - top);
	print_latencies(page, event->latencies);
}

void hist_print_text(const struct hist_table *table, size_t top, bool complete, struct output *out)
{
	struct hist_page page = { out, terminal_palette(out->fd),
				  snprintf(NULL, 0, "%" PRIu64, table->total) };

	print_heading(&page, table, complete);
	for (size_t first = 0, end; first < table->count; first = end) {
		end = end_of_event(table, first);
		print_event(&page, table, &table->rows[first], end - first, top);
	}
}

static void write_location(struct json *json, const struct hist_place *place, enum hist_key by)
{
	const struct dstrace_location *location = place->location;
	bool exact = by != BY_FUNCTION && by != BY_LINE;

	if (exact)
		json_hex(json, "address", place->address);
	json_string(json, "object", location->object);
	if (exact && location->has_offset)
		json_hex(json, "offset", location->offset);
	json_string(json, by == BY_DATA ? "variable" : "function", location->function);
	if (exact && location->function)
		json_hex(json, by == BY_DATA ? "variable_offset" : "function_offset",
			 location->function_offset);
	if (exact && location->part)
		json_string(json, "symbol", location->symbol);
	if (by != BY_FUNCTION && location->file) {
		json_string(json, "file", location->file);
		json_uint(json, "line", location->line);
	}
}

static void write_place(struct json *json, const char *key, const struct hist_place *place,
			enum hist_key by)
{
	json_open(json, key, JSON_OBJECT);
	if (place->empty && (by == BY_EDGE || by == BY_ADDR))
		json_hex(json, "address", 0);
	if (place->location)
		write_location(json, place, by);
	else
		json_string(json, "object", hidden_name(place));
	json_close(json);
}

static void write_marks(struct json *json, const struct hist_marks *marks)
{
	if (marks->predicted || marks->mispredicted) {
		json_uint(json, "predicted", marks->predicted);
		json_uint(json, "mispredicted", marks->mispredicted);
	}
	if (marks->wrong_path)
		json_uint(json, "wrong_path", marks->wrong_path);
	if (marks->timed) {
		json_uint(json, "cycles", marks->cycles);
		json_uint(json, "with_cycles", marks->timed);
	}
}

static void write_rows(struct json *json, const struct hist_table *table, size_t top)
{
	json_open(json, "rows", JSON_ARRAY | JSON_LINES);
	for (size_t i = 0, first = 0; i < table->count; i++) {
		const struct hist_row *row = &table->rows[i];

		if (row->event != table->rows[first].event)
			first = i;
		if (i - first >= top)
			continue;
		json_open(json, NULL, JSON_OBJECT);
		json_uint(json, "count", row->count);
		if (table->event_count > 1)
			json_uint(json, "event", row->event);
		write_place(json, table->by == BY_EDGE ? "from" : "at", &row->at, table->by);
		if (table->by == BY_EDGE)
			write_place(json, "to", &row->to, table->by);
		write_marks(json, &row->marks);
		json_close(json);
	}
	json_close(json);
}

static void write_latencies(struct json *json, const uint64_t *counts)
{
	json_open(json, "latency", JSON_ARRAY);
	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		if (!counts[i])
			continue;
		json_open(json, NULL, JSON_OBJECT);
		json_uint(json, "min", least_latency(i));
		json_uint(json, "max", most_latency(i));
		json_uint(json, "count", counts[i]);
		json_close(json);
	}
	json_close(json);
}

static void write_events(struct json *json, const struct hist_table *table)
{
	json_open(json, "events", JSON_ARRAY);
	for (size_t i = 0; i < table->event_count; i++) {
		const struct hist_event *event = &table->events[i];

		json_open(json, NULL, JSON_OBJECT);
		json_string(json, "name", event->name);
		if (event->branch_stacks & DSTRACE_BRANCH_STACK_SOME)
			json_bool(json, "some_types", true);
		json_uint(json, "total", event->total);
		write_marks(json, &event->marks);
		write_latencies(json, event->latencies);
		json_close(json);
	}
	json_close(json);
}

void hist_print_json(const struct hist_table *table, size_t top, bool complete, struct output *out)
{
	struct json json;

	json_begin_document(&json, out, JSON_COMPACT);
	json_string(&json, "by", hist_key_names[table->by]);
	if (table->branch_stacks == DSTRACE_BRANCH_STACK_CALLS)
		json_string(&json, "unit", "callers");
	else
		json_string(&json, "unit", table->samples ? "samples" : "branches");
	if (table->branch_stacks)
		json_bool(&json, "sampled", true);
	if (table->branch_stacks & DSTRACE_BRANCH_STACK_SOME)
		json_bool(&json, "some_types", true);
	json_uint(&json, "total", table->total);
	write_marks(&json, &table->marks);
	json_uint(&json, "gaps", table->gaps);
	json_uint(&json, "overwritten", table->overwritten);
	if (table->by == BY_DATA)
		json_uint(&json, "without_address", table->without_address);
	json_bool(&json, "mappings_lost", table->mappings_lost);
	json_uint(&json, "distinct", table->count);
	if (table->event_count > 1)
		write_events(&json, table);
	write_rows(&json, table, top);
	write_latencies(&json, table->latencies);
	json_bool(&json, "complete", complete);
	json_end_document(&json);
}
