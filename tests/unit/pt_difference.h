/* SPDX-License-Identifier: GPL-2.0 */
/* Decoding the generator's trace in every way, and comparing each with libipt. */
#ifndef PT_DIFFERENCE_H
#define PT_DIFFERENCE_H

#include <sys/mman.h>
#include <unistd.h>

#include <dstrace/edges.h>

#include "backend_pt/pt_work.h"
#include "pt_generator.h"
#include "recording.h"

#define CTL_TSC_EN (1 << 10)

static struct generator generator;

struct outcome {
	uint64_t branches; /* a digest of their addresses, in order */
	uint64_t items;	   /* and of all else, with the gaps in their places */
	uint64_t times;
	uint64_t edges; /* one that does not depend on the order */
	uint64_t gaps;
	uint64_t gap_count;
};

/* The packets go in as runs of random sizes. NULL on failure. */
static struct dstrace_trace *record(size_t start, size_t end)
{
	struct dstrace_writer_options options = user_bts;
	struct dstrace_writer_mapping mapping = {
		.size = sizeof(mapping),
		.start = CODE_BASE & -CODE_PAGE_SIZE,
		.length = 2 * CODE_PAGE_SIZE,
		.prot = PROT_READ | PROT_EXEC,
	};
	size_t most = 200 << below(&generator, 7);
	int fd = memfd_create("recording", 0), err;
	struct dstrace_trace *trace = NULL;
	struct dstrace_writer *writer;

	options.kind = DSTRACE_TRACE_PT;
	options.pt = (struct dstrace_pt_setup){ .rtit_ctl = CTL_TSC_EN, .tsc_khz = 1000000 };
	err = dstrace_writer_open_fd(fd, &options, &writer, NULL)
		      ?: dstrace_writer_mmap(writer, THREAD(1), &mapping, NULL)
		      ?: dstrace_writer_code(writer, THREAD(1), CODE_BASE, generator.code,
					     sizeof(generator.code), NULL);
	for (size_t size; start < end && !err; start += size) {
		size = 1 + below(&generator, end - start < most ? end - start : most);
		err = dstrace_writer_data(writer, THREAD(1), generator.bytes + start, size, NULL);
	}
	if (!dstrace_writer_close(writer, NULL) && !err)
		dstrace_trace_open_fd(fd, "recording", &trace, NULL);
	close(fd);
	return trace;
}

static uint64_t edge_digest(uint64_t from, uint64_t to, uint64_t flags)
{
	return hash_number(hash_number(from + flags) + to);
}

static void note_loss(struct outcome *outcome, enum dstrace_loss loss)
{
	digest_add(&outcome->gaps, loss);
	digest_add(&outcome->items, loss);
	outcome->gap_count++;
}

static void note_gap(void *outcome, const struct dstrace_item *item)
{
	note_loss(outcome, item->loss);
}

static void note_branches(struct outcome *outcome, const struct dstrace_branch *branches,
			  size_t count, uint64_t time)
{
	for (const struct dstrace_branch *branch = branches; count--; branch++) {
		digest_add(&outcome->branches, branch->from);
		digest_add(&outcome->branches, branch->to);
		digest_add(&outcome->items, branch->flags);
		digest_add(&outcome->times, time);
		outcome->edges += edge_digest(branch->from, branch->to, branch->flags);
	}
}

static void note_edges(struct outcome *outcome, const struct dstrace_edge *edges, size_t count)
{
	for (const struct dstrace_edge *edge = edges; count--; edge++)
		outcome->edges += edge->count * edge_digest(edge->from, edge->to, edge->flags);
}

static int read_items(struct dstrace_trace *trace, enum dstrace_decoder decoder, bool untimed,
		      struct outcome *outcome)
{
	struct dstrace_cursor_options options = { .size = sizeof(options), .untimed = untimed };
	struct dstrace_decoding decoding = { sizeof(decoding), decoder, 0, 0 };
	struct dstrace_cursor *cursor = NULL;
	const struct dstrace_item *item;
	int result = dstrace_trace_set_decoding(trace, &decoding, NULL)
			     ?: dstrace_cursor_open(trace, &options, &cursor, NULL);

	*outcome = (struct outcome){ 0 };
	while (result >= 0 && (result = dstrace_cursor_next(cursor, &item, NULL)) > 0) {
		if (item->type == DSTRACE_ITEM_GAP)
			note_gap(outcome, item);
		note_branches(outcome, item->branches, item->count, item->time);
	}
	dstrace_cursor_close(cursor);
	return result;
}

static int count_edges(struct dstrace_trace *trace, unsigned int jobs, struct outcome *outcome)
{
	struct dstrace_edges_options options = { sizeof(options), .gap = note_gap,
						 .context = outcome };
	struct dstrace_decoding decoding = { sizeof(decoding), DSTRACE_DECODER_FAST, jobs, 0 };
	const struct dstrace_edge *list;
	struct dstrace_edges *edges;
	size_t count;

	*outcome = (struct outcome){ 0 };
	if (dstrace_trace_set_decoding(trace, &decoding, NULL) ||
	    dstrace_edges_count(trace, &options, &edges, NULL))
		return -1;
	list = dstrace_edges_list(edges, &count);
	note_edges(outcome, list, count);
	dstrace_edges_close(edges);
	return 0;
}

/* Says how a way of decoding differs from libipt's, which gives @wanted. */
static const char *difference(size_t start, size_t end, struct outcome *wanted)
{
	struct dstrace_trace *trace = record(start, end);
	const char *what = "none";
	struct outcome got;

	if (!trace || read_items(trace, DSTRACE_DECODER_LIBIPT, false, wanted))
		what = "no reference";
	else if (read_items(trace, DSTRACE_DECODER_FAST, true, &got) ||
		 got.branches != wanted->branches || got.items != wanted->items)
		what = "items";
	else if (read_items(trace, DSTRACE_DECODER_FAST, false, &got) || got.times != wanted->times)
		what = "times";
	else if (count_edges(trace, 1, &got) || got.edges != wanted->edges ||
		 got.gaps != wanted->gaps)
		what = "counts";
	else if (count_edges(trace, 3, &got) || got.edges != wanted->edges ||
		 got.gaps != wanted->gaps)
		what = "counts on threads";
	dstrace_trace_close(trace);
	return what;
}

#endif
