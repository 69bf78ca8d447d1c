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

#include "decode/tally.h"
#include "perf_read/trace.h"

#define BATCH 1024

struct peer {
	struct pt_config config;
	struct pt_image *image;
	struct pt_image_section_cache *sections;
	const struct dstrace_space *last; /* boundary, while the image is built */
	struct tally tally;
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
	if (last && last->object && last->object->kind == OBJECT_FILE) {
		int id = pt_iscache_add_file(peer->sections, last->object->path, last->offset,
					     space->start - last->start, last->start);

		if (id < 0 || pt_image_add_cached(peer->image, peer->sections, id, NULL) < 0)
			errx(1, "libipt cannot load %s", last->object->path);
	}
	peer->last = space;
	add_mappings(peer, space->higher);
}

static void load(struct peer *peer, struct dstrace_trace *trace)
{
	uint64_t place = trace->first_place;
	const struct dstrace_space *space = NULL;
	struct step step;

	pt_config_init(&peer->config);
	peer->config.cpu = trace->hardware.cpu;
	pt_cpu_errata(&peer->config.errata, &peer->config.cpu);
	/* Or it would run through direct branches without a word. */
	peer->config.flags.variant.block.end_on_call = 1;
	peer->config.flags.variant.block.end_on_jump = 1;
	peer->config.begin = peer->config.end = malloc(trace->records.file_size);
	peer->image = pt_image_alloc(NULL);
	peer->sections = pt_iscache_alloc(NULL);
	if (!peer->config.begin || !peer->image || !peer->sections)
		errx(1, "out of memory");
	pt_iscache_set_limit(peer->sections, 1 << 30);
	while (trace->read_step(trace, &place, &step, NULL) > 0) {
		if (step.type != DSTRACE_ITEM_BRANCHES)
			continue;
		if (pread(trace->records.fd, peer->config.end, step.data_size, step.data_offset) !=
		    (ssize_t)step.data_size)
			errx(1, "cannot read the packets");
		peer->config.end += step.data_size;
		space = machine_space_at(&trace->machine, step.position, step.pid);
	}
	add_mappings(peer, space);
}

/* libipt does not say whether a block's last branch was taken, so each transition is an edge. */
static void count_blocks(struct peer *peer, struct pt_block_decoder *decoder, int status)
{
	struct dstrace_branch batch[BATCH];
	struct pt_block block = { 0 };
	struct pt_event event;
	size_t count = 0;

	while (status >= 0) {
		uint64_t from = block.end_ip;

		if (status & pts_event_pending) {
			status = pt_blk_event(decoder, &event, sizeof(event));
			continue;
		}
		status = pt_blk_next(decoder, &block, sizeof(block));
		batch[count] = (struct dstrace_branch){ from, block.ip, 0 };
		count += block.ninsn > 0;
		if (count == BATCH || status < 0) {
			if (!tally_add(&peer->tally, NULL, batch, count, 1))
				errx(1, "out of memory");
			count = 0;
		}
	}
}

static void run_libipt(struct dstrace_trace *trace)
{
	static struct peer peer;
	struct pt_block_decoder *decoder;
	int status;

	load(&peer, trace);
	start_clocks();
	decoder = pt_blk_alloc_decoder(&peer.config);
	if (!decoder || pt_blk_set_image(decoder, peer.image) < 0)
		errx(1, "libipt has no decoder");
	while ((status = pt_blk_sync_forward(decoder)) != -pte_eos)
		count_blocks(&peer, decoder, status);
	tally_pack(&peer.tally);
	report(peer.tally.slots, peer.tally.count);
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
