// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "base/error.h"
#include "perf_read/attrs.h"
#include "perf_read/samples.h"

static struct sampled_event *add_sampled(struct dstrace_trace *trace,
					 const struct perf_event_attr *attr)
{
	struct sampled_event *event = arena_alloc(&trace->events, sizeof(*event));

	if (!event)
		return NULL;
	*event = (struct sampled_event){ *attr, event->no_name,
					 attr->branch_sample_type & BRANCH_COUNTERS, "" };
	if (trace->has_samples)
		trace->info.branch_stacks |= sample_stack_kind(event);
	return array_add(&trace->sampled_events, event) ? event : NULL;
}

static unsigned int modes_of(const struct perf_event_attr *attr)
{
	return (attr->exclude_user ? 0 : DSTRACE_TRACE_USER) |
	       (attr->exclude_kernel ? 0 : DSTRACE_TRACE_KERNEL);
}

/* @ids is where the file has the ids of the event. */
static int add_event(struct dstrace_trace *trace, const struct perf_event_attr *attr,
		     struct file_section ids, struct dstrace_error *error)
{
	uint64_t *fields = arena_alloc(&trace->events, sizeof(*fields)), id;
	bool samples = trace->has_samples;
	struct sampled_event *sampled = add_sampled(trace, attr);

	if (!fields || !sampled)
		return dstrace_no_memory(error);
	if (attr->aux_output)
		trace->info.undecoded = "PEBS records inside Processor Trace (aux-output)";
	*fields = attr->sample_id_all ? attr->sample_type : 0;
	if (!trace->event_fields.count)
		trace->first_event_fields = *fields;
	if ((samples || attr->type == trace->auxtrace.pmu_type) && !trace->info.flags) {
		trace->sample_id_fields = *fields;
		trace->info.flags = modes_of(attr);
		trace->backend->read->take_event(trace, attr);
	} else if (samples &&
		   (attr->type != PERF_TYPE_SOFTWARE || attr->config != PERF_COUNT_SW_DUMMY)) {
		trace->info.flags |= modes_of(attr);
	}
	/* An id that cannot be read leaves its records with the first event's layout. */
	for (uint64_t i = 0;
	     i < ids.size / sizeof(id) &&
	     !records_copy(&trace->records, ids.offset + i * sizeof(id), &id, sizeof(id), NULL);
	     i++) {
		if (!table_put(&trace->event_fields, id, fields) ||
		    !table_put(&trace->sampled, id, sampled))
			return dstrace_no_memory(error);
	}
	return 0;
}

/* A damaged size must not make all the trace into events or ids. */
static bool is_beside_records(const struct dstrace_trace *trace, const struct file_section *section)
{
	return records_hold(&trace->records, section) &&
	       (section->offset + section->size <= trace->header.data.offset ||
		section->offset >= trace->records.end);
}

static int load_from_header(struct dstrace_trace *trace, struct dstrace_error *error)
{
	const struct file_header *header = &trace->header;
	int err = 0;

	if (!is_beside_records(trace, &header->attrs))
		return records_damaged(&trace->records, offsetof(struct file_header, attrs), error);
	for (uint64_t i = 0; i < header->attrs.size / header->attr_size && !err; i++) {
		uint64_t at = header->attrs.offset + i * header->attr_size;
		struct perf_event_attr attr = { 0 };
		struct file_section ids;

		err = records_copy(&trace->records, at, &attr,
				   MIN(header->attr_size - sizeof(ids), sizeof(attr)), error);
		if (!err)
			err = records_copy(&trace->records, at + header->attr_size - sizeof(ids),
					   &ids, sizeof(ids), error);
		if (!err && !is_beside_records(trace, &ids))
			ids.size = 0;
		if (!err)
			err = add_event(trace, &attr, ids, error);
	}
	return err;
}

static int load_from_records(struct dstrace_trace *trace, uint64_t end, struct dstrace_error *error)
{
	struct record record;

	for (uint64_t at = trace->header.data.offset; at < end; at = record.next) {
		struct perf_event_attr attr = { 0 };
		struct file_section ids;
		int err = records_read(&trace->records, at, &record, error);

		if (err)
			return err;
		if (record.type != RECORD_ATTR)
			continue;
		ids.size = record.left;
		if (!record_take(&record, &attr, PERF_ATTR_SIZE_VER0) || attr.size > ids.size)
			return records_damaged(&trace->records, at, error);
		if (attr.size > PERF_ATTR_SIZE_VER0)
			record_take(&record, (char *)&attr + PERF_ATTR_SIZE_VER0,
				    MIN(attr.size, sizeof(attr)) - PERF_ATTR_SIZE_VER0);
		ids.size -= attr.size;
		ids.offset = record.next - ids.size;
		err = add_event(trace, &attr, ids, error);
		if (err)
			return err;
	}
	return 0;
}

int attrs_load(struct dstrace_trace *trace, uint64_t end, struct dstrace_error *error)
{
	int err = trace->piped ? load_from_records(trace, end, error)
			       : load_from_header(trace, error);

	if (!err && !trace->info.flags)
		return records_damaged(&trace->records, trace->header.attrs.offset, error);
	return err;
}
