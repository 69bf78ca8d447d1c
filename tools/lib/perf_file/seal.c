// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/checksum.h"
#include "perf_file/format.h"
#include "perf_file/seal.h"

/* Where the record has its checksum, or 0 if it is of no kind that has one. */
static size_t find_field(const char *record, size_t *size)
{
	struct perf_event_header header;
	uint64_t id;

	memcpy(&header, record, sizeof(header));
	*size = header.size;
	if (header.type == PERF_RECORD_SAMPLE && *size >= sizeof(header) + sizeof(struct note)) {
		memcpy(&id, record + sizeof(header), sizeof(id));
		return id == NOTE_EVENT_ID ? sizeof(header) + offsetof(struct note, check) : 0;
	}
	if (header.type >= RECORD_ATTR || *size < sizeof(header) + sizeof(struct sample_id))
		return 0;
	memcpy(&id, record + *size - sizeof(id), sizeof(id));
	return id == TRACE_EVENT_ID
		       ? *size - sizeof(struct sample_id) + offsetof(struct sample_id, check)
		       : 0;
}

static uint32_t sum_around(uint64_t offset, const char *record, size_t size, size_t field)
{
	size_t after = field + sizeof(uint32_t);

	return checksum(checksum(offset, record, field), record + after, size - after);
}

void seal_record(uint64_t offset, char *record)
{
	size_t size, field = find_field(record, &size);
	uint32_t sum = sum_around(offset, record, size, field);

	memcpy(record + field, &sum, sizeof(sum));
}

bool seal_holds(uint64_t offset, const char *record)
{
	size_t size, field = find_field(record, &size);
	uint32_t sum;

	if (!field)
		return false;
	memcpy(&sum, record + field, sizeof(sum));
	return sum == sum_around(offset, record, size, field);
}
