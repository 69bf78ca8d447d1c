// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend_pebs/pebs_record.h"
#include "base/error.h"

/* Primes, so that a loop is not sampled at the same place each time. */
#define INSTRUCTION_PERIOD 100003
#define OTHER_PERIOD	   10007

#define EVENT_SELECT	     0xff
#define FIRST_MEMORY_SELECT  0xd0
#define LAST_MEMORY_SELECT   0xd3
#define FIRST_ADDRESS_FORMAT 2

const char *sampling_event_name(enum dstrace_event event)
{
	static const char *const names[DSTRACE_NR_EVENTS] = {
		[DSTRACE_EVENT_INSTRUCTIONS] = "instructions",
		[DSTRACE_EVENT_BRANCHES] = "branches",
		[DSTRACE_EVENT_LOADS] = "loads",
		[DSTRACE_EVENT_STORES] = "stores",
	};

	return names[event];
}

/* 0 if this CPU has no such event. */
static uint64_t parse_event(const char *name, const struct dstrace_ioc_info *info)
{
	size_t digits = *name == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;

	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++) {
		if (!strcmp(name, sampling_event_name(i)))
			return info->pebs_events[i];
	}
	return digits && !name[1 + digits] ? strtoull(name + 1, NULL, 16) : 0;
}

static int refuse_event(const char *name, const struct dstrace_ioc_info *info,
			struct dstrace_error *error)
{
	char choices[64] = "", *end = choices;

	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++) {
		if (info->pebs_events[i])
			end = stpcpy(stpcpy(end, sampling_event_name(i)), ", ");
	}
	return dstrace_fail(
		error, -EINVAL,
		"'%.64s' is not a precise event on this CPU; choose %sor a raw code such as r%04x",
		name, choices, info->pebs_events[DSTRACE_EVENT_INSTRUCTIONS]);
}

static bool is_precise(const struct dstrace_ioc_info *info, uint64_t event)
{
	unsigned int select = event & EVENT_SELECT;

	return event && (info->pebs_selects[select / 32] >> select % 32 & 1);
}

int sampling_configure(const struct dstrace_recorder_options *options,
		       const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		       struct dstrace_error *error)
{
	const char *name =
		options->event
			?: sampling_event_name(options->min_latency ? DSTRACE_EVENT_LOADS
								    : DSTRACE_EVENT_INSTRUCTIONS);
	uint64_t event = parse_event(name, info);

	if (!is_precise(info, event))
		return refuse_event(name, info, error);
	request->flags |= DSTRACE_F_DATA_MAPS;
	request->event = event;
	request->min_latency = options->min_latency;
	request->sample_period = options->sample_period
					 ?: event == info->pebs_events[DSTRACE_EVENT_INSTRUCTIONS]
					    ? INSTRUCTION_PERIOD
					    : OTHER_PERIOD;
	return 0;
}

static enum dstrace_access access_of(const struct dstrace_ioc_info *info, uint64_t event)
{
	unsigned int select = event & EVENT_SELECT;

	if (event == info->pebs_events[DSTRACE_EVENT_LOADS] &&
	    (info->flags & DSTRACE_INFO_PEBS_LATENCY))
		return DSTRACE_ACCESS_TIMED_LOAD;
	/* The E-cores have no source, and the later P-cores number theirs in another way. */
	if (event == info->pebs_events[DSTRACE_EVENT_STORES] &&
	    (info->flags & DSTRACE_INFO_PEBS_LATENCY))
		return DSTRACE_ACCESS_STORE;
	return info->pebs_format >= FIRST_ADDRESS_FORMAT && select >= FIRST_MEMORY_SELECT &&
			       select <= LAST_MEMORY_SELECT
		       ? DSTRACE_ACCESS_ADDRESS
		       : DSTRACE_ACCESS_NONE;
}

void sampling_describe(const struct dstrace_ioc_info *info,
		       const struct dstrace_ioc_attach *request, struct dstrace_pebs_setup *setup)
{
	*setup = (struct dstrace_pebs_setup){
		.event = request->event,
		.period = request->sample_period,
		.min_latency = request->min_latency,
		.format = info->pebs_format,
		.access = access_of(info, request->event),
		.trap = !!(info->flags & DSTRACE_INFO_PEBS_TRAP),
		.tsc_khz = info->tsc_khz,
		.tsc = info->tsc,
		.time = info->time,
	};
	snprintf(setup->name, sizeof(setup->name), "r%04" PRIx64, setup->event);
	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++) {
		if (setup->event == info->pebs_events[i])
			snprintf(setup->name, sizeof(setup->name), "%s", sampling_event_name(i));
	}
}
