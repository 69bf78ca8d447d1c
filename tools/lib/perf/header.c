// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "base/error.h"
#include "perf/samples.h"
#include "perf/spool.h"

static bool has_feature(const struct file_header *header, enum feature bit)
{
	return header->features[0] >> bit & 1;
}

static bool is_inside(const struct records *records, const struct file_section *section)
{
	return section->offset <= records->file_size &&
	       section->size <= records->file_size - section->offset;
}

static int read_file_header(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct file_header *header = &trace->header;
	struct records *records = &trace->records;
	size_t size = records->file_size < sizeof(*header) ? records->file_size : sizeof(*header);
	int err = records_copy(records, 0, header, size, error);

	if (err)
		return err;
	if (memcmp(header->magic, FILE_MAGIC, sizeof(header->magic)) != 0)
		return dstrace_fail(
			error, -ENOEXEC,
			"%s is not a recording: it is no perf.data file from x86. Make one with 'dstrace record'.",
			records->name);
	if (header->size == PIPE_HEADER_SIZE && size >= PIPE_HEADER_SIZE) {
		*header = (struct file_header){ .data.offset = PIPE_HEADER_SIZE };
		records->end = records->file_size;
		trace->piped = true;
		return 0;
	}
	if (size < sizeof(*header) || header->data.offset >= records->file_size)
		return records_cut(records, error);
	if (header->size < sizeof(*header))
		return records_damaged(records, offsetof(struct file_header, size), error);
	if (header->attr_size < PERF_ATTR_SIZE_VER0 || header->attr_size > records->file_size ||
	    !is_inside(records, &header->attrs))
		return records_damaged(records, offsetof(struct file_header, attr_size), error);

	/* Until a recorder has added the features, there may be more records than it has said. */
	records->cut =
		!header->features[0] || !header->data.size || !is_inside(records, &header->data);
	records->end = records->cut ? records->file_size : header->data.offset + header->data.size;
	return 0;
}

static int no_branch_trace(const struct dstrace_trace *trace, struct dstrace_error *error)
{
	return dstrace_fail(
		error, -ENODATA,
		"%s holds no branch trace and no samples. Make one with 'dstrace record'.",
		trace->records.name);
}

/* A pipe has its features as records, before the trace. */
static bool is_compressed(struct dstrace_trace *trace)
{
	struct records *records = &trace->records;
	struct record record;
	uint64_t feature;

	if (!trace->piped)
		return has_feature(&trace->header, FEATURE_COMPRESSED);
	for (uint64_t at = trace->header.data.offset;
	     !records_read(records, at, &record, NULL) && record.type != PERF_RECORD_SAMPLE &&
	     record.type != RECORD_AUXTRACE;
	     at = record.next) {
		if (record_is_compressed(record.type) ||
		    (record.type == RECORD_FEATURE &&
		     record_take(&record, &feature, sizeof(feature)) &&
		     feature == FEATURE_COMPRESSED))
			return true;
	}
	return false;
}

static int decompress(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	int err = spool_compressed_records(&trace->records, trace->piped ? NULL : &trace->header,
					   &problem);

	return reader_note_damage(trace, err, &problem, error) ?: read_file_header(trace, error);
}

/* A branch trace is announced before any sample. */
static int find_kind(struct dstrace_trace *trace, uint64_t *after, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (record_is_compressed(record.type))
			return records_damaged(records, at, error);
		if (record.type == PERF_RECORD_SAMPLE) {
			trace->info.kind = DSTRACE_TRACE_PEBS;
			*after = at;
			return 0;
		}
		if (record.type != RECORD_AUXTRACE_INFO)
			continue;
		*after = record.next;
		if (!record_take(&record, &trace->auxtrace, sizeof(trace->auxtrace)))
			return records_damaged(records, at, error);
		memcpy(&trace->auxtrace_pt, record.body,
		       record.left < sizeof(trace->auxtrace_pt) ? record.left
								: sizeof(trace->auxtrace_pt));
		return 0;
	}
	return no_branch_trace(trace, error);
}

int header_load(struct dstrace_trace *trace, uint64_t *after, struct dstrace_error *error)
{
	int err = read_file_header(trace, error);

	if (!err && is_compressed(trace))
		err = decompress(trace, error);
	if (!err)
		err = find_kind(trace, after, error);
	if (err)
		return err;
	if (trace->info.kind == DSTRACE_TRACE_PEBS)
		return events_load(trace, *after, error);
	if (trace->auxtrace.kind != AUXTRACE_BTS && trace->auxtrace.kind != AUXTRACE_PT)
		return dstrace_fail(
			error, -ENOTSUP,
			"%s holds a kind of trace that is neither BTS nor PT. Read it with 'perf script'.",
			trace->records.name);
	trace->info.kind =
		trace->auxtrace.kind == AUXTRACE_PT ? DSTRACE_TRACE_PT : DSTRACE_TRACE_BTS;
	trace->machine.needs_code = trace->info.kind == DSTRACE_TRACE_PT;
	return events_load(trace, *after, error);
}

/* A length, then "GenuineIntel,FAMILY,MODEL,STEPPING". Without it only workarounds are lost. */
static void take_cpu(struct dstrace_trace *trace, struct record *record)
{
	unsigned int numbers[3] = { 0 };
	const char *text;
	uint32_t length;

	text = record_take(record, &length, sizeof(length)) ? record_string(record) : NULL;
	for (size_t i = 0; text && i < ARRAY_SIZE(numbers) && (text = strchr(text, ',')); i++)
		numbers[i] = strtoul(++text, NULL, 10);
	reader_set_cpu(trace, numbers[0], numbers[1], numbers[2]);
}

static int load_section(struct dstrace_trace *trace, const struct file_section *section,
			void (*take)(struct dstrace_trace *trace, struct record *record),
			struct dstrace_error *error)
{
	struct record record = { .left = section->size };
	int err;

	if (!section->size || section->size > RECORDS_VIEW_MAX)
		return 0;
	err = records_view(&trace->records, section->offset, section->size, &record.body, error);
	if (!err)
		take(trace, &record);
	return err;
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

static int load_piped_features(struct dstrace_trace *trace, struct dstrace_error *error)
{
	struct records *records = &trace->records;
	struct record record;
	uint64_t feature;

	for (uint64_t at = trace->header.data.offset; at < records->end; at = record.next) {
		int err = records_read(records, at, &record, error);

		if (err)
			return err;
		if (record_is_compressed(record.type))
			return records_damaged(records, at, error);
		if (record.type == RECORD_BUILD_ID && !take_build_id(trace, &record))
			return records_damaged(records, at, error);
		if (record.type != RECORD_FEATURE ||
		    !record_take(&record, &feature, sizeof(feature)))
			continue;
		if (feature == FEATURE_CPUID)
			take_cpu(trace, &record);
		else if (feature == FEATURE_EVENT_DESC)
			samples_name_events(trace, &record);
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

int header_load_features(struct dstrace_trace *trace, struct dstrace_error *error)
{
	const struct file_header *header = &trace->header;
	uint64_t at = header->data.offset + header->data.size;

	if (trace->piped)
		return load_piped_features(trace, error);
	if (trace->records.cut)
		return records_cut(&trace->records, error);
	for (size_t bit = 0; bit < 8 * sizeof(header->features); bit++) {
		struct file_section section;
		int err;

		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;
		err = records_copy(&trace->records, at, &section, sizeof(section), error);
		if (err)
			return err;
		if (!is_inside(&trace->records, &section))
			return records_cut(&trace->records, error);
		if (bit == FEATURE_BUILD_ID)
			err = load_build_ids(trace, &section, error);
		else if (bit == FEATURE_CPUID)
			err = load_section(trace, &section, take_cpu, error);
		else if (bit == FEATURE_EVENT_DESC)
			err = load_section(trace, &section, samples_name_events, error);
		if (err)
			return err;
		at += sizeof(section);
	}
	return 0;
}
