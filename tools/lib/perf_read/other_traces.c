// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <endian.h>

#include "base/array.h"
#include "base/error.h"
#include "perf_read/other_traces.h"

static const char *const names[] = {
	[3] = "an Arm CoreSight trace",	       [4] = "an Arm SPE trace",
	[5] = "an s390 CPU-measurement trace", [6] = "a HiSilicon PCIe trace",
	[7] = "a PowerPC dispatch trace",
};

const char *other_trace_name(uint32_t kind)
{
	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "a trace of an unknown kind";
}

int other_trace_refuse(const struct records *records, uint32_t kind, struct dstrace_error *error)
{
	return dstrace_fail(
		error, -ENOTSUP,
		"%s holds %s, which dstrace cannot decode: it knows Intel's BTS and PT. Read it with 'perf script'.",
		records->name, other_trace_name(kind));
}

/* 0 if no trace is announced before the first sample. */
static uint32_t find_big_endian_kind(struct records *records)
{
	struct {
		struct perf_event_header header;
		uint32_t first;
	} record;
	uint64_t at = 0;

	records_copy(records, offsetof(struct file_header, size), &at, sizeof(at), NULL);
	if (be64toh(at) != PIPE_HEADER_SIZE)
		records_copy(records, offsetof(struct file_header, data), &at, sizeof(at), NULL);
	for (at = be64toh(at); !records_copy(records, at, &record, sizeof(record), NULL);
	     at += be16toh(record.header.size)) {
		uint32_t type = be32toh(record.header.type);

		if (type == RECORD_AUXTRACE_INFO)
			return be32toh(record.first);
		if (type == PERF_RECORD_SAMPLE || !record.header.size)
			break;
		if (type == RECORD_TRACING_DATA)
			at += be32toh(record.first);
	}
	return 0;
}

int other_trace_refuse_big_endian(struct records *records, struct dstrace_error *error)
{
	uint32_t kind = find_big_endian_kind(records);

	if (kind)
		return other_trace_refuse(records, kind, error);
	return dstrace_fail(
		error, -ENOTSUP,
		"%s was recorded on a big-endian machine, and dstrace cannot read its byte order. Read it with 'perf script'.",
		records->name);
}
