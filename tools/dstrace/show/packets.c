// SPDX-License-Identifier: GPL-2.0
/* Collects the library's counts of packets, and hands them to the format. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/array.h"
#include "common/cli.h"
#include "packets.h"

struct packet_table {
	struct packet_count *rows;
	size_t count;
	size_t room;
	bool no_memory;
};

static void add_row(void *context, const char *name, uint64_t count)
{
	struct packet_table *table = context;
	struct packet_count *rows =
		array_grow(table->rows, &table->room, table->count, sizeof(*rows));

	if (!rows) {
		table->no_memory = true;
		return;
	}
	table->rows = rows;
	(void)snprintf(rows[table->count].name, sizeof(rows->name), "%s", name);
	rows[table->count++].count = count;
}

int packets_print(struct dstrace_trace *trace, const struct show_format *format)
{
	static struct output out;
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct packet_table table = { 0 };
	int err = dstrace_trace_count_packets(trace, add_row, &table, &error);

	out.fd = STDOUT_FILENO;
	if (table.no_memory)
		err = cli_no_memory(&error);
	if (!err)
		format->packets(&out, table.rows, table.count);
	output_flush(&out);
	free(table.rows);
	if (err || dstrace_trace_check(trace, &error)) {
		cli_message("%s", error.message);
		return EXIT_FAILURE;
	}
	return output_finish(&out) ? EXIT_SUCCESS : EXIT_FAILURE;
}
