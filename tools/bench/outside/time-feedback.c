// SPDX-License-Identifier: GPL-2.0
/*
 * time-feedback X CORE TRACE [LIBXDC]: what a fuzzer pays for each input, to clear its bitmap and
 * fill it.
 *
 * The trace is cut into inputs, and the decoders take turns at rounds of them all. It prints the
 * number of inputs, their mean bytes, and how many have a gap. Then for dstrace and for libxdc:
 * the mean microseconds of the best round, and the mean number of counters that an input sets.
 */
#include <err.h>
#include <errno.h>
#include <intel-pt.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "replay.h"
#include "xdc.h"

#define LEAST_INPUT 4096
#define ROUNDS	    30

#define PIP_OPCODE_SIZE 2
#define PIP_NON_ROOT	1

struct inputs {
	struct bytes *at;
	size_t count;
	size_t longest;
};

struct result {
	double microseconds;
	size_t counters;
};

static uint8_t bitmap[BITMAP_SIZE];
static struct dstrace_feedback *feedback;
static struct xdc xdc;
static uint8_t *xdc_buffer;
static size_t gaps;

static void add_input(struct inputs *inputs, struct bytes trace, size_t start, size_t end)
{
	inputs->at[inputs->count++] = (struct bytes){ trace.at + start, end - start };
	inputs->longest = MAX(inputs->longest, end - start);
}

/*
 * Cuts only at a PSB that comes while no packets flow, so each input is a whole trace. It also
 * clears the bit that marks a guest's packets, since feedback is of the thread's own code.
 */
static struct inputs cut(struct bytes trace)
{
	struct inputs inputs = { .at = calloc(trace.size / LEAST_INPUT + 1, sizeof(*inputs.at)) };
	struct pt_config config = { .size = sizeof(config),
				    .begin = trace.at,
				    .end = trace.at + trace.size };
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	uint64_t start = 0, offset;
	struct pt_packet packet;
	bool flows = true;

	if (!inputs.at || !decoder || pt_pkt_sync_forward(decoder) < 0)
		errx(1, "libipt cannot read the trace");
	while (pt_pkt_get_offset(decoder, &offset) >= 0 &&
	       pt_pkt_next(decoder, &packet, sizeof(packet)) >= 0) {
		if (packet.type == ppt_pip)
			trace.at[offset + PIP_OPCODE_SIZE] &= ~PIP_NON_ROOT;
		if (packet.type == ppt_tip_pge || packet.type == ppt_tip_pgd)
			flows = packet.type == ppt_tip_pge;
		if (packet.type == ppt_psb && !flows && offset - start >= LEAST_INPUT &&
		    trace.size - offset >= LEAST_INPUT) {
			add_input(&inputs, trace, start, offset);
			start = offset;
		}
	}
	add_input(&inputs, trace, start, trace.size);
	pt_pkt_free_decoder(decoder);
	return inputs;
}

static double microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* In both, the copy stands for the CPU's work, and is not timed. */

static double time_dstrace(struct bytes input)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	double start;
	int result;

	if (dstrace_feedback_start(feedback, &error))
		errx(1, "%s", error.message);
	replay_write(input);
	start = microseconds();
	dstrace_feedback_reset(feedback);
	result = dstrace_feedback_stop(feedback, &error);
	if (result && result != -EOVERFLOW)
		errx(1, "%s", error.message);
	gaps += result != 0;
	return microseconds() - start;
}

static double time_libxdc(struct bytes input)
{
	double start;

	input.at = memcpy(xdc_buffer, input.at, input.size);
	start = microseconds();
	xdc.reset_bitmap(xdc.decoder);
	xdc_decode(&xdc, input);
	return microseconds() - start;
}

/* The first round, which warms the caches, counts the counters. */
static void run_round(const struct inputs *inputs, double (*time_input)(struct bytes input),
		      struct result *result)
{
	bool is_first = isinf(result->microseconds);
	double sum = 0;

	for (size_t i = 0; i < inputs->count; i++) {
		sum += time_input(inputs->at[i]);
		for (size_t j = 0; is_first && j < BITMAP_SIZE; j++)
			result->counters += bitmap[j] != 0;
	}
	result->microseconds = MIN(result->microseconds, sum);
}

static void print_result(const struct result *result, size_t count)
{
	printf(" %.2f %zu", result->microseconds / (double)count, result->counters / count);
}

int main(int argc, char **argv)
{
	struct result ours = { INFINITY, 0 }, theirs = ours;
	bool with_libxdc = argc == 5;
	struct inputs inputs;
	struct pages pages;
	struct bytes trace;

	if (argc != 4 && !with_libxdc)
		errx(2, "usage: time-feedback X CORE TRACE [LIBXDC]");
	pages = pages_open(argv[1]);
	if (pages.start > INT64_MAX)
		errx(1, "it is of user mode, and this is a kernel's code");
	trace = bytes_read(argv[3]);
	inputs = cut(trace);
	feedback = replay_open(&pages, argv[2], inputs.longest, bitmap, BITMAP_SIZE);
	xdc_buffer = malloc(inputs.longest + 1);
	if (!xdc_buffer)
		errx(1, "out of memory");
	if (with_libxdc)
		xdc = xdc_open(argv[4], &pages, bitmap);
	for (int round = 0; round < ROUNDS; round++) {
		gaps = 0;
		run_round(&inputs, time_dstrace, &ours);
		if (with_libxdc)
			run_round(&inputs, time_libxdc, &theirs);
	}
	if (ours.counters < inputs.count)
		errx(1, "dstrace's feedback found hardly a branch in %s", argv[3]);
	printf("%zu %zu %zu", inputs.count, trace.size / inputs.count, gaps);
	print_result(&ours, inputs.count);
	if (with_libxdc)
		print_result(&theirs, inputs.count);
	putchar('\n');
	return 0;
}
