// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "backend_pt/pt_guest.h"

#define SAMPLES	    8
#define SAMPLE_SIZE (16 << 10)

struct witness {
	bool begun; /* the first PSB+ is over */
	bool guest; /* it was a guest's */
	bool host;
};

static void examine(struct witness *witness, const uint8_t *bytes, size_t size)
{
	struct packets packets = packets_in(bytes, size);

	packets.end = psb_first(bytes, size);
	for (; packets_next(&packets); packets_skip_pads(&packets)) {
		if (packets.packet.kind == PKT_PSBEND)
			witness->begun = true;
		else if (packets.packet.kind != PKT_PIP)
			continue;
		else if (packets.packet.payload & PIP_NON_ROOT)
			witness->guest |= !witness->begun;
		else
			witness->host = true;
	}
}

int pt_detect_guest(struct dstrace_trace *trace, struct dstrace_error *error)
{
	uint64_t end = trace->records.file_size, stride = MAX(end / SAMPLES, SAMPLE_SIZE);
	struct witness witness = { 0 };

	for (uint64_t at = 0; at < end && !witness.host && (witness.guest || !witness.begun);
	     at += stride) {
		size_t size = MIN(end - at, SAMPLE_SIZE);
		const char *bytes;
		int err = records_view(&trace->records, at, size, &bytes, error);

		if (err)
			return err;
		examine(&witness, (const uint8_t *)bytes, size);
	}
	trace->hardware.of_guest = witness.guest && !witness.host;
	return 0;
}
