// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <argz.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <time.h>

#include "base/array.h"
#include "base/backend.h"
#include "perf_file/records.h"
#include "perf_write/metadata.h"

/* Any number above the fixed event types will do: the file only has to agree with itself. */
#define TRACE_PMU_TYPE 8

/* An old size, since perf refuses an attribute that is newer than itself. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER5

/* A file has the event of the trace, and a dummy one whose samples are the notes. */
static const uint64_t event_ids[] = { TRACE_EVENT_ID, NOTE_EVENT_ID };

/* In the format for pipes a longer one is left out, since a record could not hold it. */
#define PIPED_FEATURE_MAX (60 << 10)

#define PERF_COMPRESSION_ZSTD 1

static struct perf_event_attr make_attr(const struct metadata *metadata, uint32_t type,
					uint64_t config, uint64_t fields)
{
	return (struct perf_event_attr){
		.type = type,
		.size = ATTR_SIZE,
		.config = config,
		.sample_period = 1,
		.sample_type = fields,
		.read_format = PERF_FORMAT_ID,
		.exclude_user = !(metadata->begin.flags & DSTRACE_TRACE_USER),
		.exclude_kernel = !(metadata->begin.flags & DSTRACE_TRACE_KERNEL),
		.exclude_hv = 1,
		.sample_id_all = 1,
		.comm_exec = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static struct perf_event_attr attr_of(const struct metadata *metadata, uint64_t id)
{
	return id == TRACE_EVENT_ID
		       ? metadata->event.attr
		       : make_attr(metadata, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, NOTE_FIELDS);
}

void metadata_init(struct metadata *metadata, const struct dstrace_writer_options *options)
{
	metadata->header = (struct file_header){ .size = sizeof(metadata->header) };
	memcpy(metadata->header.magic, FILE_MAGIC, sizeof(metadata->header.magic));
	metadata->begin = (struct note_begin){
		.kind = options->kind,
		.flags = options->flags,
		.cpu_family = options->cpu_family,
		.cpu_model = options->cpu_model,
		.cpu_stepping = options->cpu_stepping,
	};
	/* Without ADDR, perf prints no targets from a file that has no features yet. */
	metadata->event.attr = make_attr(metadata, TRACE_PMU_TYPE, 0,
					 SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR);
	/* Without a TSC, the reference of a chunk is its time in ns. */
	metadata->event.clock = (struct tsc_clock){ .mult = 1 };
}

struct auxtrace_info_record metadata_auxtrace_info(const struct metadata *metadata, uint32_t kind)
{
	return (struct auxtrace_info_record){
		.kind = kind,
		.pmu_type = TRACE_PMU_TYPE,
		.time_shift = metadata->event.clock.shift,
		.time_mult = metadata->event.clock.mult,
		.time_zero = metadata->event.clock.zero,
		.time_zero_valid = 1,
	};
}

/* A feature is put twice: first with no sink, to learn its size. */
struct feature_output {
	struct sink *sink;
	uint64_t size;
};

static void put(struct feature_output *out, const void *bytes, size_t size)
{
	if (out->sink)
		sink_put(out->sink, bytes, size);
	out->size += size;
}

static void put_u32(struct feature_output *out, uint32_t value)
{
	put(out, &value, sizeof(value));
}

static void put_u64(struct feature_output *out, uint64_t value)
{
	put(out, &value, sizeof(value));
}

static void put_string(struct feature_output *out, const char *text)
{
	static const char zeros[64];
	size_t length = strlen(text), padding = sizeof(zeros) - length % sizeof(zeros);

	put_u32(out, length + padding);
	put(out, text, length);
	put(out, zeros, padding);
}

static void put_arch(const struct metadata *metadata UNUSED, struct feature_output *out)
{
	put_string(out, "x86_64");
}

/* Possible and online. perf checks the CPUs of records against these. */
static void put_cpu_counts(const struct metadata *metadata, struct feature_output *out)
{
	put_u32(out, metadata->cpus);
	put_u32(out, metadata->cpus);
}

static void put_cpuid(const struct metadata *metadata, struct feature_output *out)
{
	char text[64];

	(void)snprintf(text, sizeof(text), "GenuineIntel,%u,%u,%u", metadata->begin.cpu_family,
		       metadata->begin.cpu_model, metadata->begin.cpu_stepping);
	put_string(out, text);
}

static void put_command_line(const struct metadata *metadata, struct feature_output *out)
{
	const char *word = NULL;

	put_u32(out, argz_count(metadata->command_line, metadata->command_line_size));
	while ((word = argz_next(metadata->command_line, metadata->command_line_size, word)))
		put_string(out, word);
}

static void put_event_names(const struct metadata *metadata, struct feature_output *out)
{
	put_u32(out, ARRAY_SIZE(event_ids));
	put_u32(out, ATTR_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++) {
		struct perf_event_attr attr = attr_of(metadata, event_ids[i]);

		put(out, &attr, ATTR_SIZE);
		put_u32(out, 1);
		put_string(out,
			   event_ids[i] == TRACE_EVENT_ID ? metadata->event.name : "dummy:dstrace");
		put_u64(out, event_ids[i]);
	}
}

/* The chunks are found in the file, because a list of them in memory would have no bound. */
static void put_chunks(const struct metadata *metadata, struct feature_output *out)
{
	uint64_t end = metadata->header.data.offset + metadata->header.data.size;
	struct records records = { .fd = out->sink->store.fd, .file_size = end, .end = end };
	struct record record;

	for (uint64_t at = metadata->header.data.offset; at < end && !out->sink->failure;
	     at = record.next) {
		int err = records_read(&records, at, &record, NULL);

		if (err) {
			out->sink->failure = err == -EBADMSG ? STORE_OVERWRITTEN : err;
			break;
		}
		if (record.type == RECORD_AUXTRACE) {
			put_u64(out, at);
			put_u64(out, record.data_offset - at);
		}
	}
	records_unmap(&records);
}

static void put_chunk_index(const struct metadata *metadata, struct feature_output *out)
{
	put_u64(out, metadata->chunks);
	if (out->sink)
		put_chunks(metadata, out);
	else
		out->size += metadata->chunks * sizeof(struct file_section);
}

/* A version, the method, its level and ratio, and the most that one record holds. */
static void put_compression(const struct metadata *metadata UNUSED, struct feature_output *out)
{
	const uint32_t words[] = { 0, PERF_COMPRESSION_ZSTD, 1, 1, FRAME_CONTENT_MAX };

	put(out, words, sizeof(words));
}

/* In the order of their bits. */
static const struct feature_writer {
	enum feature bit;
	void (*put)(const struct metadata *metadata, struct feature_output *out);
} features[] = {
	{ FEATURE_ARCH, put_arch },
	{ FEATURE_NRCPUS, put_cpu_counts },
	{ FEATURE_CPUID, put_cpuid },
	{ FEATURE_CMDLINE, put_command_line },
	{ FEATURE_EVENT_DESC, put_event_names },
	{ FEATURE_AUXTRACE, put_chunk_index },
	{ FEATURE_COMPRESSED, put_compression },
};

/* 0 for one that the file does not have. perf can do without the index of chunks. */
static uint64_t feature_size(const struct metadata *metadata, const struct feature_writer *feature)
{
	struct feature_output out = { 0 };

	if ((feature->bit == FEATURE_AUXTRACE &&
	     (!metadata->event.in_chunks || metadata->packing)) ||
	    (feature->bit == FEATURE_COMPRESSED && metadata->packing != PACKING_RECORDS))
		return 0;
	feature->put(metadata, &out);
	return out.size;
}

static void put_feature_record(const struct metadata *metadata,
			       const struct feature_writer *feature, struct sink *sink)
{
	uint64_t size = feature_size(metadata, feature), bit = feature->bit;
	struct perf_event_header header = { RECORD_FEATURE, 0,
					    sizeof(header) + sizeof(bit) + sink_padded(size) };

	if (!size || size > PIPED_FEATURE_MAX)
		return;
	sink_put(sink, &header, sizeof(header));
	sink_put(sink, &bit, sizeof(bit));
	feature->put(metadata, &(struct feature_output){ .sink = sink });
	sink_put_zeros(sink, sink_padded(size) - size);
}

static void begin_pipe(struct metadata *metadata, struct sink *sink)
{
	metadata->header.size = PIPE_HEADER_SIZE;
	metadata->cpus = get_nprocs_conf();
	sink_put(sink, &metadata->header, PIPE_HEADER_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++) {
		struct perf_event_attr attr = attr_of(metadata, event_ids[i]);
		char body[ATTR_SIZE + sizeof(*event_ids)];

		memcpy(mempcpy(body, &attr, ATTR_SIZE), &event_ids[i], sizeof(*event_ids));
		sink_put_plain(sink, RECORD_ATTR, body, sizeof(body));
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		put_feature_record(metadata, &features[i], sink);
}

static void begin_file(struct metadata *metadata, struct sink *sink)
{
	struct file_header *header = &metadata->header;
	struct file_section ids = { sizeof(*header), sizeof(*event_ids) };

	header->attr_size = ATTR_SIZE + sizeof(ids);
	header->attrs.offset = ids.offset + sizeof(event_ids);
	header->attrs.size = ARRAY_SIZE(event_ids) * header->attr_size;
	header->data.offset = header->attrs.offset + header->attrs.size;
	sink_put(sink, header, sizeof(*header));
	sink_put(sink, event_ids, sizeof(event_ids));
	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++, ids.offset += ids.size) {
		struct perf_event_attr attr = attr_of(metadata, event_ids[i]);

		sink_put(sink, &attr, ATTR_SIZE);
		sink_put(sink, &ids, sizeof(ids));
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		metadata->feature_bytes += sizeof(ids) + feature_size(metadata, &features[i]);
}

void metadata_begin(struct metadata *metadata, struct sink *sink,
		    const struct dstrace_writer_options *options, char *const *command_line)
{
	if (command_line &&
	    argz_create(command_line, &metadata->command_line, &metadata->command_line_size))
		sink->failure = -ENOMEM;
	/* perf reads AUX data straight from the file, so it finds none in a compressed record. */
	if (options->compress)
		metadata->packing = metadata->event.in_chunks ? PACKING_FILE : PACKING_RECORDS;
	if (metadata->packing == PACKING_RECORDS)
		begin_pipe(metadata, sink);
	else
		begin_file(metadata, sink);
}

void metadata_put_begin(struct metadata *metadata, struct sink *sink)
{
	size_t start = metadata->header.size;

	metadata->begin.check = checksum(start, sink->buffer + start, sink->buffered - start);
	if (metadata->packing)
		sink_begin_packing(sink, metadata->packing, start);
	sink_put_note(sink, NULL, NOTE_BEGIN, &metadata->begin, sizeof(metadata->begin));
}

static void rewrite_header(struct metadata *metadata, struct sink *sink)
{
	sink_drain(sink);
	if (!sink->failure)
		sink->failure = store_rewrite_header(&sink->store, &metadata->header,
						     sizeof(metadata->header));
}

void metadata_flush(struct metadata *metadata, struct sink *sink)
{
	uint64_t size = sink_offset(sink) - metadata->header.data.offset;

	sink_drain(sink);
	if (size == metadata->header.data.size || metadata->packing == PACKING_RECORDS)
		return;
	metadata->header.data.size = size;
	rewrite_header(metadata, sink);
}

uint64_t metadata_owed(const struct metadata *metadata)
{
	return metadata->feature_bytes +
	       (metadata->packing ? 0 : metadata->chunks * sizeof(struct file_section));
}

void metadata_finish(struct metadata *metadata, struct sink *sink)
{
	struct file_section section = { sink_offset(sink), 0 };
	uint64_t sizes[ARRAY_SIZE(features)];

	metadata_flush(metadata, sink);
	if (metadata->packing == PACKING_RECORDS)
		return;
	metadata->cpus = sink->last_cpu + 1U;
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		sizes[i] = feature_size(metadata, &features[i]);
		section.offset += sizes[i] ? sizeof(section) : 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++, section.offset += section.size) {
		section.size = sizes[i];
		if (section.size)
			sink_put(sink, &section, sizeof(section));
	}
	for (size_t i = 0; i < ARRAY_SIZE(features); i++) {
		if (!sizes[i])
			continue;
		features[i].put(metadata, &(struct feature_output){ .sink = sink });
		metadata->header.features[0] |= 1ULL << features[i].bit;
	}
	rewrite_header(metadata, sink);
}

void metadata_free(struct metadata *metadata)
{
	free(metadata->command_line);
}
