// SPDX-License-Identifier: GPL-2.0
/*
 * list-moments FILE [ADDRESS]: a line of NAME=VALUE for each moment, as a cursor gives them. "came"
 * and "goes" are the functions that the thread's branches on either side lead to, and "word" is
 * what the stack has at ADDRESS.
 */
#include <dstrace/moments.h>
#include <dstrace/symbols.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_WAITING 64

static const char *const kinds[] = { "?", "fault", "fatal", "look", "stop", "exit" };
static const char *const memories[] = { "unknown",	  "null",	   "unmapped",
					"guard",	  "no-access",	   "read-only",
					"not-executable", "past-file-end", "not-canonical" };

static struct dstrace_error error = DSTRACE_ERROR_INIT;
static struct dstrace_symbols *symbols;
static struct dstrace_trace *trace;
static uint64_t wanted;

static void check(int result)
{
	if (result < 0)
		errx(1, "%s", error.message);
}

static const char *name_of(const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_location *location = dstrace_symbols_find(symbols, space, address);

	return location && location->function ? location->function : "?";
}

static void print_moment(const struct dstrace_moment *moment, const char *came, const char *goes)
{
	const uint64_t *registers = moment->registers;
	uint64_t size = 0, got;
	uint32_t word;
	char bytes[4096];

	printf("tid=%d kind=%s", moment->thread->tid, kinds[moment->kind]);
	if (moment->kind == DSTRACE_MOMENT_EXIT) {
		printf(" status=%#x\n", moment->status);
		return;
	}
	printf(" came=%s goes=%s mask=%#x", came, goes, moment->register_mask);
	if (moment->register_mask & 1 << DSTRACE_REG_IP)
		printf(" in=%s ip=%#" PRIx64, name_of(moment->space, registers[DSTRACE_REG_IP]),
		       registers[DSTRACE_REG_IP]);
	printf(" sp=%#" PRIx64 " bx=%#" PRIx64 " bp=%#" PRIx64 " bits=%d",
	       registers[DSTRACE_REG_SP], registers[DSTRACE_REG_BX], registers[DSTRACE_REG_BP],
	       moment->is_32_bit ? 32 : 64);
	if (moment->signal)
		printf(" signal=%d code=%d faults=%" PRIu64, moment->signal, moment->code,
		       moment->faults);
	if (moment->has_address)
		printf(" address=%#" PRIx64 " memory=%s", moment->address,
		       memories[moment->memory]);
	if (moment->call >= 0)
		printf(" call=%" PRId64 " argument=%#" PRIx64 " owner=%d", moment->call,
		       moment->arguments[0], moment->waits_for);
	while ((got = dstrace_moment_read(trace, moment, registers[DSTRACE_REG_SP] + size, bytes,
					  sizeof(bytes))))
		size += got;
	printf(" stack=%" PRIu64, size);
	if (dstrace_moment_read(trace, moment, wanted, &word, sizeof(word)) == sizeof(word))
		printf(" word=%#x", word);
	putchar('\n');
}

/* Those of @waiting have had no branch after them yet. */
static size_t list_thread(const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = { sizeof(options), thread, .moments = true };
	const struct dstrace_moment *waiting[MOST_WAITING];
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	size_t count = 0, total = 0;
	const char *came = "-";
	int found;

	check(dstrace_cursor_open(trace, &options, &cursor, &error));
	do {
		bool has_branches;

		check(found = dstrace_cursor_next(cursor, &item, &error));
		has_branches = found && item->type == DSTRACE_ITEM_BRANCHES;
		if (!found || has_branches || count == MOST_WAITING) {
			for (size_t i = 0; i < count; i++)
				print_moment(waiting[i], came,
					     has_branches
						     ? name_of(item->space, item->branches[0].to)
						     : "-");
			total += count;
			count = 0;
		}
		for (size_t i = 0; has_branches && i < item->count; i++) {
			if (!(item->branches[i].flags & DSTRACE_BRANCH_TO_HIDDEN))
				came = name_of(item->space, item->branches[i].to);
		}
		if (found && item->type == DSTRACE_ITEM_MOMENT)
			waiting[count++] = item->moment;
	} while (found);
	dstrace_cursor_close(cursor);
	return total;
}

int main(int argc, char **argv)
{
	struct dstrace_symbols_options options = { .size = sizeof(options) };
	size_t listed = 0;

	if (argc < 2)
		errx(2, "usage: list-moments FILE [ADDRESS]");
	wanted = argc > 2 ? strtoull(argv[2], NULL, 0) : 0;
	check(dstrace_trace_open(argv[1], &trace, &error));
	check(dstrace_symbols_open(trace, &options, &symbols, &error));
	for (size_t i = 0; dstrace_trace_thread(trace, i); i++)
		listed += list_thread(dstrace_trace_thread(trace, i));
	if (dstrace_trace_moment(trace, listed) ||
	    (listed && !dstrace_trace_moment(trace, listed - 1)))
		errx(1, "the cursors and the trace disagree on the number of moments");
	check(dstrace_trace_check(trace, &error));
	dstrace_symbols_close(symbols);
	dstrace_trace_close(trace);
}
