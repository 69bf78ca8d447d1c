// SPDX-License-Identifier: GPL-2.0
/*
 * pt-edges libipt|JOBS RECORDING: times the way from an open recording of one thread
 * to the counts of its edges, by libipt's block decoder or by dstrace.
 *
 * It prints the seconds by the clock and on the CPU, the branches and the edges.
 * libipt gets its packets in memory and all its code mapped before the clock starts.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "libipt.h"
#include "perf_read/trace.h"

struct peer {
	struct libipt libipt;
	const struct dstrace_space *last; /* boundary, while the image is built */
};

static struct timespec starts[2];
static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID };

static void start_clocks(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++)
		clock_gettime(clocks[i], &starts[i]);
}

static void report(const struct dstrace_edge *edges, size_t count)
{
	uint64_t branches = 0;

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct timespec now;

		clock_gettime(clocks[i], &now);
		printf("%.4f ", (double)(now.tv_sec - starts[i].tv_sec) +
					(double)(now.tv_nsec - starts[i].tv_nsec) / 1e9);
	}
	for (size_t i = 0; i < count; i++)
		branches += edges[i].count;
	printf("%" PRIu64 " %zu\n", branches, count);
}

/* NOLINTNEXTLINE(misc-no-recursion): a balanced tree */
static void add_mappings(struct peer *peer, const struct dstrace_space *space)
{
	const struct dstrace_space *last;

	if (!space)
		return;
	add_mappings(peer, space->lower);
	last = peer->last;
	if (last && last->object && last->object->kind == OBJECT_FILE)
		libipt_map(&peer->libipt, last->object->path, last->offset,
			   space->start - last->start, last->start);
	peer->last = space;
	add_mappings(peer, space->higher);
}

static void load(struct peer *peer, struct dstrace_trace *trace)
{
	struct pt_config *config = &peer->libipt.config;
	uint64_t place = trace->first_place;
	const struct dstrace_space *space = NULL;
	struct step step;

	libipt_init(&peer->libipt, trace->hardware.cpu);
	config->begin = config->end = malloc(trace->records.file_size);
	if (!config->begin)
		errx(1, "out of memory");
	while (trace->read_step(trace, &place, &step, NULL) > 0) {
		if (step.type != DSTRACE_ITEM_BRANCHES)
			continue;
		if (pread(trace->records.fd, config->end, step.data_size, step.data_offset) !=
		    (ssize_t)step.data_size)
			errx(1, "cannot read the packets");
		config->end += step.data_size;
		space = machine_space_at(&trace->machine, step.position, step.pid);
	}
	add_mappings(peer, space);
}

static void run_libipt(struct dstrace_trace *trace)
{
	static struct peer peer;

	load(&peer, trace);
	start_clocks();
	libipt_count(&peer.libipt);
	report(peer.libipt.tally.slots, peer.libipt.tally.count);
}

static void run_dstrace(struct dstrace_trace *trace, unsigned int jobs)
{
	struct dstrace_decoding decoding = { .size = sizeof(decoding), .jobs = jobs };
	struct dstrace_edges_options options = { .size = sizeof(options) };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	const struct dstrace_edge *list;
	struct dstrace_edges *edges;
	size_t count;

	start_clocks();
	if (dstrace_trace_set_decoding(trace, &decoding, &error) ||
	    dstrace_edges_count(trace, &options, &edges, &error))
		errx(1, "%s", error.message);
	list = dstrace_edges_list(edges, &count);
	report(list, count);
}

int main(int argc, char **argv)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_trace *trace;

	if (argc != 3)
		errx(2, "usage: pt-edges libipt|JOBS RECORDING");
	if (dstrace_trace_open(argv[2], &trace, &error))
		errx(1, "%s", error.message);
	if (!strcmp(argv[1], "libipt"))
		run_libipt(trace);
	else
		run_dstrace(trace, strtoul(argv[1], NULL, 10));
	return 0;
}
