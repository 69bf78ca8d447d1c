/* SPDX-License-Identifier: GPL-2.0 */
/* Running known branches for the PT suite, and finding them in a trace. */
#ifndef DSTRACE_PT_SELFTEST_FRAMES_H
#define DSTRACE_PT_SELFTEST_FRAMES_H

#include <linux/types.h>

/* A frame takes at least so much of a trace. */
#define PT_FRAME_BYTES	6

struct pt_frames {
	unsigned int count;
	unsigned int first;
	unsigned int last;
	unsigned int overflows;
	bool out_of_order;
	bool bad_packet;
	bool cut;		/* the last packet is not whole */
};

void pt_emit_frames(unsigned int first, unsigned int count);
void pt_find_frames(const u8 *trace, size_t size, struct pt_frames *frames);

#endif /* DSTRACE_PT_SELFTEST_FRAMES_H */
