// SPDX-License-Identifier: GPL-2.0
/*
 * libipt-share CORE TRACE: prints the percentage of a trace's bytes that dstrace leaves to libipt
 * when it counts edges. The linker's --wrap sends the library's calls of pt_flow_begin() here.
 */
#include <err.h>
#include <stdio.h>

#include <dstrace/edges.h>

#include "pt/pt_flow.h"

typeof(pt_flow_begin) flow_begin __asm__("__real_pt_flow_begin");
typeof(pt_flow_begin) count_and_begin __asm__("__wrap_pt_flow_begin");

static uint64_t bytes_given;

int count_and_begin(struct pt_flow *flow, struct pt_state *state, const struct pt_piece *segment,
		    const struct code_view *view)
{
	bytes_given += segment->size;
	return flow_begin(flow, state, segment, view);
}

static uint64_t bytes_for_libipt(const char *core, const char *path, enum dstrace_decoder decoder)
{
	struct dstrace_decoding decoding = { .size = sizeof(decoding),
					     .decoder = decoder,
					     .jobs = 1 };
	struct dstrace_image image = { .path = core };
	struct dstrace_raw_pt raw = { .size = sizeof(raw), .images = &image, .image_count = 1 };
	struct dstrace_edges_options options = { .size = sizeof(options) };
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct dstrace_edges *edges;
	struct dstrace_trace *trace;

	bytes_given = 0;
	if (dstrace_trace_open_raw_pt(path, &raw, &trace, &error) ||
	    dstrace_trace_set_decoding(trace, &decoding, &error) ||
	    dstrace_edges_count(trace, &options, &edges, &error))
		errx(1, "%s", error.message);
	return bytes_given;
}

int main(int argc, char **argv)
{
	uint64_t all, part;

	if (argc != 3)
		errx(2, "usage: libipt-share CORE TRACE");
	all = bytes_for_libipt(argv[1], argv[2], DSTRACE_DECODER_LIBIPT);
	part = bytes_for_libipt(argv[1], argv[2], DSTRACE_DECODER_FAST);
	if (!all)
		errx(1, "even the reference decoder gave nothing to pt_flow_begin()");
	printf("%.2f\n", 100.0 * (double)part / (double)all);
	return 0;
}
