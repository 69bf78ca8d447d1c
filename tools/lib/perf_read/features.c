// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/features.h"
#include "perf_read/samples.h"

#define EVENT_NAME_MAX 255

static int find_section(struct dstrace_trace *trace, unsigned int bit, struct file_section *section,
			struct dstrace_error *error)
{
	const struct file_header *header = &trace->header;
	uint64_t at = header->data.offset + header->data.size;
	int err;

	for (unsigned int earlier = 0; earlier < bit; earlier++)
		at += has_feature(header, earlier) ? sizeof(*section) : 0;
	err = records_copy(&trace->records, at, section, sizeof(*section), error);
	if (!err && !records_hold(&trace->records, section))
		return records_cut(&trace->records, error);
	return err;
}

/* They come before the trace. A compressed record says as much as its feature. */
static bool find_in_pipe(struct dstrace_trace *trace, enum feature bit, struct record *feature)
{
	uint64_t found;

	for (uint64_t at = trace->header.data.offset;
	     !records_read(&trace->records, at, feature, NULL) &&
	     feature->type != PERF_RECORD_SAMPLE && feature->type != RECORD_AUXTRACE;
	     at = feature->next) {
		if (feature->type == RECORD_FEATURE &&
		    record_take(feature, &found, sizeof(found)) && found == bit)
			return true;
		if (bit == FEATURE_COMPRESSED && record_is_compressed(feature->type))
			return true;
	}
	return false;
}

bool features_find(struct dstrace_trace *trace, enum feature bit, struct record *feature)
{
	struct file_section section;

	if (trace->piped)
		return find_in_pipe(trace, bit, feature);
	if (trace->records.cut || !has_feature(&trace->header, bit) ||
	    find_section(trace, bit, &section, NULL) || section.size > RECORDS_VIEW_MAX)
		return false;
	*feature = (struct record){ .left = section.size };
	return !records_view(&trace->records, section.offset, section.size, &feature->body, NULL);
}

/* A size comes first. NULL if it is damaged. */
static const char *take_string(struct record *feature)
{
	const char *text;
	uint32_t size;

	text = record_take(feature, &size, sizeof(size)) ? record_string(feature) : NULL;
	return text && record_skip(feature, size, 1) ? text : NULL;
}

/* "GenuineIntel,FAMILY,MODEL,STEPPING" */
static void take_cpu(struct dstrace_trace *trace, struct record *feature)
{
	const char *text = take_string(feature);
	unsigned int numbers[3] = { 0 };

	for (size_t i = 0; text && i < ARRAY_SIZE(numbers) && (text = strchr(text, ',')); i++)
		numbers[i] = strtoul(++text, NULL, 10);
	trace_set_cpu(trace, numbers[0], numbers[1], numbers[2]);
}

/* Each event has its attribute, a count of ids, a name and the ids. */
static void take_names(struct dstrace_trace *trace, struct record *feature)
{
	struct {
		uint32_t events, attr_size;
	} head;
	uint32_t ids;

	if (!record_take(feature, &head, sizeof(head)))
		return;
	for (size_t i = 0; i < head.events && i < trace->sampled_events.count; i++) {
		struct sampled_event *event = trace->sampled_events.at[i];
		const char *name;

		if (!record_skip(feature, head.attr_size, 1) ||
		    !record_take(feature, &ids, sizeof(ids)))
			return;
		name = take_string(feature);
		if (!name || !record_skip(feature, ids, sizeof(uint64_t)))
			return;
		event->name = arena_string(&trace->events, name, EVENT_NAME_MAX) ?: event->name;
	}
}

/* Each has a name, its first event and a count. What one member asks for, all of them get. */
static void take_groups(struct dstrace_trace *trace, struct record *feature)
{
	struct sampled_event **events = trace->sampled_events.at;
	struct {
		uint32_t first, count;
	} group;
	uint64_t end = 0;

	record_skip(feature, 1, sizeof(uint32_t));
	while (take_string(feature) && record_take(feature, &group, sizeof(group)) &&
	       group.first >= end) {
		bool counters = false;

		end = (uint64_t)group.first + group.count;
		if (end > trace->sampled_events.count)
			return;
		for (size_t i = group.first; i < end; i++)
			counters |= events[i]->branch_counters;
		for (size_t i = group.first; i < end; i++)
			events[i]->branch_counters = counters;
	}
}

void features_describe(struct dstrace_trace *trace)
{
	struct record feature;

	if (features_find(trace, FEATURE_CPUID, &feature))
		take_cpu(trace, &feature);
	if (features_find(trace, FEATURE_EVENT_DESC, &feature))
		take_names(trace, &feature);
	if (features_find(trace, FEATURE_GROUP_DESC, &feature))
		take_groups(trace, &feature);
}

static bool take_build_id(struct dstrace_trace *trace, struct record *record)
{
	struct build_id_record entry;
	struct build_id id;

	if (!record_take(record, &entry, sizeof(entry)) || !record_string(record))
		return false;
	build_id_set(&id, entry.build_id, sizeof(entry.build_id));
	machine_set_build_id(&trace->machine, record_string(record), &id);
	return true;
}

static int load_piped_build_ids(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (record_is_compressed(record.type) ||
		    (record.type == RECORD_BUILD_ID && !take_build_id(trace, &record)))
			return records_damaged(records, at, error);
	}
	return 0;
}

/* The entries look like records, but have no type. */
static int load_build_ids(struct dstrace_trace *trace, const struct file_section *section,
			  struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct perf_event_header header;

	for (uint64_t at = section->offset; at < section->offset + section->size;
	     at += header.size) {
		struct record record;
		int err = records_copy(records, at, &header, sizeof(header), error);

		if (!err)
			err = records_view(records, at, header.size, &record.body, error);
		if (err)
			return err;
		record.left = header.size;
		if (!record_take(&record, &header, sizeof(header)) ||
		    !take_build_id(trace, &record))
			return records_damaged(records, at, error);
	}
	return 0;
}

int features_finish(struct dstrace_trace *trace, struct dstrace_error *error)
{
	int err = trace->piped && trace->foreign ? load_piped_build_ids(trace, error) : 0;

	if (!err && trace->records.cut)
		return records_cut(&trace->records, error);
	for (unsigned int bit = 0; !err && bit < FEATURE_BITS; bit++) {
		struct file_section section;

		if (!has_feature(&trace->header, bit))
			continue;
		err = find_section(trace, bit, &section, error);
		if (!err && bit == FEATURE_BUILD_ID)
			err = load_build_ids(trace, &section, error);
	}
	return err;
}
