// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend_pebs/pebs_record.h"
#include "base/array.h"
#include "base/error.h"

/* Primes, so that a loop is not sampled at the same place each time. */
#define INSTRUCTION_PERIOD 100003
#define OTHER_PERIOD	   10007

/* PEBS hands over 64 KiB at a time, and a task pauses only after that. */
#define LEAST_STREAMING_KIB 192

#define EVENT_SELECT	     0xff
#define FIRST_MEMORY_SELECT  0xd0
#define LAST_MEMORY_SELECT   0xd3
#define FIRST_ADDRESS_FORMAT 2

static const char *event_name(enum dstrace_event event)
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
		if (!strcmp(name, event_name(i)))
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
			end = stpcpy(stpcpy(end, event_name(i)), ", ");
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

static int refuse_settings(const struct dstrace_recorder_options *options,
			   struct dstrace_error *error)
{
	if (!options->event && !options->sample_period && !options->min_latency)
		return 0;
	return dstrace_fail(error, -EINVAL,
			    "an event, a period and a least latency need the pebs backend");
}

/* Samples are no stand-in for branches. */
static bool is_default(const struct source *source UNUSED, const struct backend *backend UNUSED,
		       const struct dstrace_recorder_options *options UNUSED)
{
	return false;
}

static int configure(const struct dstrace_recorder_options *options,
		     const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		     struct dstrace_error *error)
{
	const char *name = options->event
				   ?: event_name(options->min_latency ? DSTRACE_EVENT_LOADS
								      : DSTRACE_EVENT_INSTRUCTIONS);
	uint64_t event = parse_event(name, info);

	if (!is_precise(info, event))
		return refuse_event(name, info, error);
	/* A buffer that is too small for any backend gets the recorder's message. */
	if (!options->last && options->buffer >= DSTRACE_MIN_RING_SIZE &&
	    options->buffer < LEAST_STREAMING_KIB * 1024)
		return dstrace_fail(
			error, -EINVAL,
			"samples come 64 KiB at a time; to stream them, choose a buffer of at least %d KiB",
			LEAST_STREAMING_KIB);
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

static struct ring_needs ring_needs(const struct dstrace_ioc_info *info,
				    const struct dstrace_ioc_attach *request UNUSED)
{
	return (struct ring_needs){
		.per_item = info->record_size,
		.lead_in = info->record_size,
		.least_streaming = LEAST_STREAMING_KIB * 1024,
	};
}

static void describe_setup(const struct dstrace_recorder_options *options UNUSED,
			   const struct dstrace_ioc_info *info,
			   const struct dstrace_ioc_attach *request,
			   struct dstrace_writer_options *writing)
{
	struct dstrace_pebs_setup *setup = &writing->pebs;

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
			snprintf(setup->name, sizeof(setup->name), "%s", event_name(i));
	}
}

static void list_abilities(const struct dstrace_ioc_info *info, struct dstrace_backend_info *list)
{
	const struct dstrace_ability abilities[] = {
		{ "format", info->pebs_format },
		{ "exact_ip", info->pebs_format >= 2 || !(info->flags & DSTRACE_INFO_PEBS_TRAP) },
		{ "load_latency", !!(info->flags & DSTRACE_INFO_PEBS_LATENCY) },
	};

	memcpy(list->abilities, abilities, sizeof(abilities));
	list->ability_count = ARRAY_SIZE(abilities);
	for (size_t i = 0; i < DSTRACE_NR_EVENTS; i++) {
		if (info->pebs_events[i])
			list->events[list->event_count++] =
				(struct dstrace_ability){ event_name(i), info->pebs_events[i] };
	}
}

const struct record_ops pebs_record_ops = {
	refuse_settings, is_default, configure, ring_needs, describe_setup, list_abilities,
};
