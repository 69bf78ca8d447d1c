// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <argz.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "perf_file/records.h"
#include "perf_write/metadata.h"

/* Any number above the fixed event types will do: the file only has to agree with itself. */
#define TRACE_PMU_TYPE 8

/* An old size, since perf refuses an attribute that is newer than itself. */
#define ATTR_SIZE PERF_ATTR_SIZE_VER5

/* A file has the event of the trace, and a dummy one whose samples are the notes. */
static const uint64_t event_ids[] = { TRACE_EVENT_ID, NOTE_EVENT_ID };

static void put_u32(struct sink *sink, uint32_t value)
{
	sink_put(sink, &value, sizeof(value));
}

static void put_u64(struct sink *sink, uint64_t value)
{
	sink_put(sink, &value, sizeof(value));
}

static void put_string(struct sink *sink, const char *text)
{
	size_t length = strlen(text), size = (length + 64) & ~(size_t)63;

	put_u32(sink, size);
	sink_put(sink, text, length);
	sink_put_zeros(sink, size - length);
}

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

static void put_attr(const struct metadata *metadata, struct sink *sink, uint64_t id)
{
	struct perf_event_attr notes =
		make_attr(metadata, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, NOTE_FIELDS);

	sink_put(sink, id == TRACE_EVENT_ID ? &metadata->event.attr : &notes, ATTR_SIZE);
}

static void put_events(struct metadata *metadata, struct sink *sink)
{
	uint64_t ids = sink_offset(sink);

	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++)
		put_u64(sink, event_ids[i]);
	metadata->header.attr_size = ATTR_SIZE + sizeof(struct file_section);
	metadata->header.attrs.offset = sink_offset(sink);
	metadata->header.attrs.size = ARRAY_SIZE(event_ids) * metadata->header.attr_size;
	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++) {
		put_attr(metadata, sink, event_ids[i]);
		put_u64(sink, ids + i * sizeof(uint64_t));
		put_u64(sink, sizeof(uint64_t));
	}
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

void metadata_begin(struct metadata *metadata, struct sink *sink, char *const *command_line)
{
	if (command_line &&
	    argz_create(command_line, &metadata->command_line, &metadata->command_line_size))
		sink->failure = -ENOMEM;
	sink_put(sink, &metadata->header, sizeof(metadata->header));
	put_events(metadata, sink);
	metadata->header.data.offset = sink_offset(sink);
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

void metadata_flush(struct metadata *metadata, struct sink *sink)
{
	uint64_t size = sink_offset(sink) - metadata->header.data.offset;

	if (size == metadata->header.data.size)
		return;
	metadata->header.data.size = size;
	sink_patch(sink, 0, &metadata->header, sizeof(metadata->header));
}

static void put_arch(const struct metadata *metadata __attribute__((unused)), struct sink *sink)
{
	put_string(sink, "x86_64");
}

/* Possible and online, as far as the records show. perf checks their CPUs against these. */
static void put_cpu_counts(const struct metadata *metadata __attribute__((unused)),
			   struct sink *sink)
{
	put_u32(sink, sink->last_cpu + 1U);
	put_u32(sink, sink->last_cpu + 1U);
}

static void put_cpuid(const struct metadata *metadata, struct sink *sink)
{
	char text[64];

	(void)snprintf(text, sizeof(text), "GenuineIntel,%u,%u,%u", metadata->begin.cpu_family,
		       metadata->begin.cpu_model, metadata->begin.cpu_stepping);
	put_string(sink, text);
}

static void put_command_line(const struct metadata *metadata, struct sink *sink)
{
	const char *word = NULL;

	put_u32(sink, argz_count(metadata->command_line, metadata->command_line_size));
	while ((word = argz_next(metadata->command_line, metadata->command_line_size, word)))
		put_string(sink, word);
}

static void put_event_names(const struct metadata *metadata, struct sink *sink)
{
	put_u32(sink, ARRAY_SIZE(event_ids));
	put_u32(sink, ATTR_SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(event_ids); i++) {
		put_attr(metadata, sink, event_ids[i]);
		put_u32(sink, 1);
		put_string(sink,
			   event_ids[i] == TRACE_EVENT_ID ? metadata->event.name : "dummy:dstrace");
		put_u64(sink, event_ids[i]);
	}
}

/* The chunks are found in the file, because a list of them in memory would have no bound. */
static void put_chunk_index(const struct metadata *metadata, struct sink *sink)
{
	uint64_t end = metadata->header.data.offset + metadata->header.data.size;
	uint64_t count_offset = sink_offset(sink), count = 0;
	struct records records = { .fd = sink->fd, .file_size = end, .end = end };
	struct record record;

	put_u64(sink, count);
	for (uint64_t at = metadata->header.data.offset; at < end && !sink->failure;
	     at = record.next) {
		int err = records_read(&records, at, &record, NULL);

		if (err) {
			sink->failure = err;
			break;
		}
		if (record.type == RECORD_AUXTRACE) {
			put_u64(sink, at);
			put_u64(sink, record.data_offset - at);
			count++;
		}
	}
	records_unmap(&records);
	sink_patch(sink, count_offset, &count, sizeof(count));
}

void metadata_finish(struct metadata *metadata, struct sink *sink, bool has_chunks)
{
	/* In the order of their bits. */
	static const struct {
		enum feature bit;
		void (*put)(const struct metadata *metadata, struct sink *sink);
	} features[] = {
		{ FEATURE_ARCH, put_arch },
		{ FEATURE_NRCPUS, put_cpu_counts },
		{ FEATURE_CPUID, put_cpuid },
		{ FEATURE_CMDLINE, put_command_line },
		{ FEATURE_EVENT_DESC, put_event_names },
		{ FEATURE_AUXTRACE, put_chunk_index },
	};
	struct file_section sections[ARRAY_SIZE(features)];
	size_t count = ARRAY_SIZE(features) - !has_chunks;
	uint64_t table = sink_offset(sink);

	metadata_flush(metadata, sink);
	sink_put_zeros(sink, count * sizeof(*sections));
	for (size_t i = 0; i < count; i++) {
		sections[i].offset = sink_offset(sink);
		features[i].put(metadata, sink);
		sections[i].size = sink_offset(sink) - sections[i].offset;
		metadata->header.features[0] |= 1ULL << features[i].bit;
	}
	sink_patch(sink, table, sections, count * sizeof(*sections));
	sink_patch(sink, 0, &metadata->header, sizeof(metadata->header));
}

void metadata_free(struct metadata *metadata)
{
	free(metadata->command_line);
}
