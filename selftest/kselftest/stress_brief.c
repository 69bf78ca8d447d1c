// SPDX-License-Identifier: GPL-2.0
/*
 * A round of very short PEBS traces of the kernel. With so short a period, samples
 * fall inside the code that starts and stops the tracer.
 */
#include "stress.h"

#define TRACES 12

void brief_round(struct dice *dice)
{
	struct dstrace_ioc_attach request =
		plain_request(DSTRACE_F_KERNEL | DSTRACE_F_START, 32 * PAGE);
	int device = open_device();

	request.unit = DSTRACE_UNIT_PEBS;
	request.event = units[request.unit].pebs_events[DSTRACE_EVENT_INSTRUCTIONS];
	for (int i = 0; i < TRACES; i++) {
		request.sample_period = 128 + 64 * below(dice, 8);
		if (try_attach(device, request) < 0)
			continue;
		count(&totals->lifetimes[request.unit]);
		for (unsigned int calls = below(dice, 8); calls--;)
			getppid();
		MUST(!ioctl(device, DSTRACE_IOC_RELEASE, DSTRACE_ALL));
	}
}
