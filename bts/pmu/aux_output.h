/* SPDX-License-Identifier: GPL-2.0 */
/* The sink that copies BTS records into a perf event's AUX area. */
#ifndef DSTRACE_BTS_PMU_AUX_OUTPUT_H
#define DSTRACE_BTS_PMU_AUX_OUTPUT_H

#include <linux/dstrace.h>
#include <linux/perf_event.h>

struct dstrace_aux_area;

/* The sink of one perf event. */
struct dstrace_pmu_output {
	struct dstrace_sink sink;
	struct perf_event *event;
	struct perf_output_handle handle;
	struct dstrace_aux_area *area;	/* NULL unless @handle is open */
	size_t written;			/* since it was opened */
	bool truncated;			/* a loss is flagged, and nothing has come since */
};

void *dstrace_pmu_setup_aux(struct perf_event *event, void **pages, int count, bool snapshot);
void dstrace_pmu_free_aux(void *area);
void dstrace_pmu_output_init(struct dstrace_pmu_output *output, struct perf_event *event);

/* On the event's CPU with interrupts off, while its tracer does not reside there. */
bool dstrace_pmu_output_is_mapped(struct dstrace_pmu_output *output);
void dstrace_pmu_output_publish(struct dstrace_pmu_output *output);

#endif /* DSTRACE_BTS_PMU_AUX_OUTPUT_H */
