// SPDX-License-Identifier: GPL-2.0
/* Any bytes as a PEBS buffer, through the module's filter and the library's decoder. */
#include <string.h>

#include "decode/pebs.h"
#include "fuzzer.h"
#include "pebs/records.h"

#define FORMATS 6

/* The first bytes of the input. */
struct choices {
	uint8_t format;
	uint8_t counter;
	uint8_t other_counters;
	uint8_t access;
};

static void decode(const struct dstrace_pebs_setup *setup, const uint64_t *record)
{
	struct dstrace_sample sample;

	pebs_decode(setup, record, &sample);
	REQUIRE((int64_t)sample.ip >= 0);
	REQUIRE((int64_t)sample.address >= 0);
	REQUIRE((int64_t)sample.registers[DSTRACE_REG_IP] >= 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dstrace_pebs_setup setup = { .tsc_khz = 1 };
	struct pebs_taker taker = { .user_only = true };
	struct choices choices;
	uint64_t *copy;
	char *buffer;

	if (size <= sizeof(choices))
		return 0;
	memcpy(&choices, data, sizeof(choices));
	size -= sizeof(choices);
	setup.format = taker.format = choices.format % FORMATS;
	setup.access = choices.access % (DSTRACE_ACCESS_STORE + 1);
	taker.record_size = pebs_record_size(&setup);
	taker.counter = choices.counter % 64;
	taker.other_counters = choices.other_counters & ~(1ULL << taker.counter);
	/* Each has its exact size, for the sanitizer. */
	buffer = malloc(size);
	copy = malloc(taker.record_size);
	REQUIRE(buffer && copy);
	memcpy(buffer, data + sizeof(choices), size);

	for (size_t at = 0, length; (length = pebs_size_at(&taker, buffer + at, size - at));
	     at += length) {
		if (pebs_take(&taker, buffer + at, (void *)copy) == PEBS_TAKEN)
			decode(&setup, copy);
	}
	free(copy);
	free(buffer);
	return 0;
}
