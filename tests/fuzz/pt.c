// SPDX-License-Identifier: GPL-2.0
/*
 * The fast decoder of PT against libipt. The input is the seed of a generated trace,
 * and then edits: each is the offset of a packet's byte, or of the code's, and a new value.
 */
#include "../unit/pt_difference.h"
#include "fuzzer.h"

#define TRACE_SIZE 1500

struct edit {
	uint8_t offset[2];
	uint8_t value;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct edit *edits = (const void *)(data + 1);
	struct outcome wanted;
	const char *what;

	if (!size)
		return 0;
	memset(&generator, 0, sizeof(generator));
	generator.overflows = *data & 1;
	generate(&generator, *data, TRACE_SIZE);
	for (size_t i = 0; i < (size - 1) / sizeof(*edits); i++) {
		size_t offset = edits[i].offset[0] << 8 | edits[i].offset[1];

		if (offset >> 13 == 7)
			generator.code[offset % sizeof(generator.code)] = edits[i].value;
		else
			generator.bytes[offset % generator.size] = edits[i].value;
	}
	what = difference(0, generator.size, &wanted);
	if (strcmp(what, "none") != 0) {
		(void)fprintf(stderr, "the decoders differ in: %s\n", what);
		abort();
	}
	return 0;
}
