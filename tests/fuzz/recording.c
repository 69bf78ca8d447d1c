// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a perf.data file. Each failure must come with a message. */
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <dstrace/edges.h>
#include <dstrace/moments.h>
#include <dstrace/symbols.h>

#include "fuzzer.h"
#include "large_blocks.h"

#define MOST_ITEMS   2000
#define MOST_THREADS 3

/* Clearing the PT decoder's huge pages would take longer than most inputs. */
__attribute__((constructor)) static void refuse_huge_pages(void)
{
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
}

static void check(int result, struct dstrace_error *error)
{
	REQUIRE(result >= 0 || *error->message);
	*error->message = '\0';
}

static void name_first_address(struct dstrace_symbols *symbols, const struct dstrace_item *item)
{
	if (item->type == DSTRACE_ITEM_BRANCHES)
		REQUIRE(dstrace_symbols_find(symbols, item->space, item->branches[0].to));
	else if (item->type == DSTRACE_ITEM_SAMPLES)
		REQUIRE(dstrace_symbols_find_data(symbols, item->space, item->samples[0].address));
	if (item->branch_stack_count)
		REQUIRE(dstrace_symbols_find(symbols, item->space,
					     item->branch_stack[item->branch_stack_count - 1].to));
}

static void read_stack(struct dstrace_trace *trace, const struct dstrace_moment *moment)
{
	char bytes[256];

	REQUIRE(dstrace_moment_read(trace, moment, moment->registers[DSTRACE_REG_SP], bytes,
				    sizeof(bytes)) <= sizeof(bytes));
}

static void read_items(struct dstrace_trace *trace, struct dstrace_symbols *symbols,
		       const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = { sizeof(options), thread, thread ? 5 : 0,
						  .switches = true, .moments = true };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int result = dstrace_cursor_open(trace, &options, &cursor, &error);

	for (int items = 0; result >= 0 && items < MOST_ITEMS; items++) {
		result = dstrace_cursor_next(cursor, &item, &error);
		if (result <= 0)
			break;
		REQUIRE(strlen(item->thread_name) <= USHRT_MAX);
		name_first_address(symbols, item);
		if (item->type == DSTRACE_ITEM_MOMENT)
			read_stack(trace, item->moment);
	}
	check(result, &error);
	dstrace_cursor_close(cursor);
}

static void ignore_count(void *context, const char *name, uint64_t count)
{
	(void)context, (void)name, (void)count;
}

static void read_trace(struct dstrace_trace *trace)
{
	struct dstrace_symbols_options naming = { .size = sizeof(naming) };
	struct dstrace_edges_options counting = { .size = sizeof(counting) };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_symbols *symbols;
	struct dstrace_edges *edges;

	check(dstrace_trace_check(trace, &error), &error);
	REQUIRE(!dstrace_symbols_open(trace, &naming, &symbols, &error));
	read_items(trace, symbols, NULL);
	for (size_t i = 0; i < MOST_THREADS && dstrace_trace_thread(trace, i); i++)
		read_items(trace, symbols, dstrace_trace_thread(trace, i));
	dstrace_symbols_close(symbols);
	check(dstrace_edges_count(trace, &counting, &edges, &error), &error);
	dstrace_edges_close(edges);
	check(dstrace_trace_count_packets(trace, ignore_count, NULL, &error), &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_trace *trace;
	int fd = memfd_create("input", 0), result;

	REQUIRE(write(fd, data, size) == (ssize_t)size);
	result = dstrace_trace_open_fd(fd, "input", &trace, &error);
	check(result, &error);
	if (!result) {
		read_trace(trace);
		dstrace_trace_close(trace);
	}
	close(fd);
	REQUIRE(!large_blocks_in_use());
	return 0;
}
