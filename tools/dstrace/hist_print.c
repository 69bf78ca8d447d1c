// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <string.h>

#include "hist_table.h"
#include "output_labels.h"
#include "terminal.h"

#define BAR_WIDTH 20

struct sheet {
	FILE *out;
	const struct palette *palette;
	int count_width;
};

static void put_escaped(FILE *out, const char *name, char *(*escape)(char *, const char *))
{
	char safe[ESCAPED_SIZE(LABEL_NAME_MAX)];

	(void)fwrite(safe, 1, put_name(safe, name, escape) - safe, out);
}

static void put_coloured(const struct sheet *sheet, const char *colour, const char *name)
{
	(void)fputs(colour, sheet->out);
	put_escaped(sheet->out, name, escape_for_terminal);
	(void)fputs(sheet->palette->plain, sheet->out);
}

static const char *hidden_name(const struct hist_place *place)
{
	return place->untraced ? "[untraced]" : "[kernel]";
}

static void put_line(const struct sheet *sheet, const struct dstrace_location *location)
{
	put_coloured(sheet, sheet->palette->place, basename(location->file));
	(void)fprintf(sheet->out, ":%u", location->line);
}

/* A function or a line. */
static void put_group(const struct sheet *sheet, const struct dstrace_location *location,
		      enum hist_key by)
{
	if (by == BY_LINE && location->file) {
		put_line(sheet, location);
		(void)fputs("  ", sheet->out);
	}
	put_coloured(sheet, sheet->palette->function, location->function ?: "??");
	if (location->object) {
		(void)fputs("  ", sheet->out);
		put_coloured(sheet, sheet->palette->note, basename(location->object));
	}
}

static void put_address(const struct sheet *sheet, const struct hist_place *place)
{
	const struct dstrace_location *location = place->location;

	if (location->function) {
		put_coloured(sheet, sheet->palette->function, location->function);
		(void)fprintf(sheet->out, "+0x%" PRIx64, location->function_offset);
	} else {
		put_coloured(sheet, sheet->palette->note, basename(location->object ?: "??"));
		(void)fprintf(sheet->out, "%s0x%" PRIx64, location->has_offset ? "+" : " ",
			      location->has_offset ? location->offset : place->address);
	}
	if (location->file) {
		(void)fputc(' ', sheet->out);
		put_line(sheet, location);
	}
}

static void put_place(const struct sheet *sheet, const struct hist_place *place, enum hist_key by)
{
	if (!place->location)
		put_coloured(sheet, sheet->palette->note, hidden_name(place));
	else if (by == BY_FUNCTION || by == BY_LINE)
		put_group(sheet, place->location, by);
	else
		put_address(sheet, place);
}

static void put_bar(const struct sheet *sheet, uint64_t count, uint64_t largest, uint64_t total)
{
	char bar[BAR_WIDTH + 1] = "";

	memset(bar, '#', (size_t)(0.5 + BAR_WIDTH * (double)count / (double)largest));
	(void)fprintf(sheet->out, "%*" PRIu64 " %5.1f%% %-*s  ", sheet->count_width, count,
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

static void print_latencies(const struct sheet *sheet, const uint64_t *counts)
{
	uint64_t largest = 0, total = 0, printed = 0;

	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		total += counts[i];
		largest = counts[i] > largest ? counts[i] : largest;
	}
	if (total)
		(void)fprintf(sheet->out, "\n%sLatency in cycles%s\n", sheet->palette->heading,
			      sheet->palette->plain);
	for (size_t i = 0; printed < total; i++) {
		printed += counts[i];
		if (!printed)
			continue;
		put_bar(sheet, counts[i], largest, total);
		(void)fprintf(sheet->out, "%" PRIu64 "-%" PRIu64 "\n", least_latency(i),
			      most_latency(i));
	}
}

void hist_print_text(const struct hist_table *table, size_t top, FILE *out)
{
	struct sheet sheet = { out, terminal_palette(fileno(out)),
			       snprintf(NULL, 0, "%" PRIu64, table->total) };
	static const char *const units[2][2] = { { "branches", "branch" },
						 { "samples", "sample" } };

	(void)fprintf(out, "%s%" PRIu64 " %s by %s", sheet.palette->heading, table->total,
		      units[table->samples][table->total == 1], hist_key_names[table->by]);
	if (table->gaps)
		(void)fprintf(out, ", and %" PRIu64 " gap%s", table->gaps,
			      plural(table->gaps, "s"));
	(void)fprintf(out, "%s\n", sheet.palette->plain);
	for (size_t i = 0; i < table->count && i < top; i++) {
		const struct hist_row *row = &table->rows[i];

		put_bar(&sheet, row->count, table->rows[0].count, table->total);
		if (row->at.location && (table->by == BY_ADDR || table->by == BY_DATA))
			(void)fprintf(out, "0x%" PRIx64 "  ", row->at.address);
		put_place(&sheet, &row->at, table->by);
		if (table->by == BY_EDGE) {
			(void)fputs(" -> ", out);
			put_place(&sheet, &row->to, table->by);
		}
		(void)fputc('\n', out);
	}
	if (table->count > top)
		(void)fprintf(out, "and %zu more\n", table->count - top);
	print_latencies(&sheet, table->latencies);
}

/* A JSON object that is being written. */
struct members {
	FILE *out;
	size_t count;
};

static void put_key(struct members *members, const char *key)
{
	(void)fprintf(members->out, "%s\"%s\":", members->count++ ? "," : "", key);
}

static void put_string(struct members *members, const char *key, const char *value)
{
	if (!value)
		return;
	put_key(members, key);
	put_escaped(members->out, value, escape_for_json);
}

static void put_number(struct members *members, const char *key, uint64_t value)
{
	put_key(members, key);
	(void)fprintf(members->out, "\"0x%" PRIx64 "\"", value);
}

static void put_location(struct members *members, const struct hist_place *place, enum hist_key by)
{
	const struct dstrace_location *location = place->location;
	bool exact = by != BY_FUNCTION && by != BY_LINE;

	if (exact)
		put_number(members, "address", place->address);
	put_string(members, "object", location->object);
	if (exact && location->has_offset)
		put_number(members, "offset", location->offset);
	put_string(members, by == BY_DATA ? "variable" : "function", location->function);
	if (exact && location->function)
		put_number(members, by == BY_DATA ? "variable_offset" : "function_offset",
			   location->function_offset);
	if (by != BY_FUNCTION && location->file) {
		put_string(members, "file", location->file);
		(void)fprintf(members->out, ",\"line\":%u", location->line);
	}
}

static void put_json_place(FILE *out, const char *key, const struct hist_place *place,
			   enum hist_key by)
{
	struct members members = { .out = out };

	(void)fprintf(out, ",\"%s\":{", key);
	if (place->location)
		put_location(&members, place, by);
	else
		put_string(&members, "object", hidden_name(place));
	(void)fputc('}', out);
}

void hist_print_json(const struct hist_table *table, size_t top, bool complete, FILE *out)
{
	const char *comma = "";

	(void)fprintf(out,
		      "{\"version\":" JSON_VERSION
		      ",\"by\":\"%s\",\"unit\":\"%s\",\"total\":%" PRIu64 ",\"gaps\":%" PRIu64
		      ",\"distinct\":%zu,\"rows\":[",
		      hist_key_names[table->by], table->samples ? "samples" : "branches",
		      table->total, table->gaps, table->count);
	for (size_t i = 0; i < table->count && i < top; i++) {
		const struct hist_row *row = &table->rows[i];

		(void)fprintf(out, "%s\n{\"count\":%" PRIu64, i ? "," : "", row->count);
		put_json_place(out, table->by == BY_EDGE ? "from" : "at", &row->at, table->by);
		if (table->by == BY_EDGE)
			put_json_place(out, "to", &row->to, table->by);
		(void)fputc('}', out);
	}
	(void)fputs("\n],\"latency\":[", out);
	for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
		if (!table->latencies[i])
			continue;
		(void)fprintf(out,
			      "%s{\"min\":%" PRIu64 ",\"max\":%" PRIu64 ",\"count\":%" PRIu64 "}",
			      comma, least_latency(i), most_latency(i), table->latencies[i]);
		comma = ",";
	}
	(void)fprintf(out, "],\"complete\":%s}\n", complete ? "true" : "false");
}
