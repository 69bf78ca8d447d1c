// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what share of its own Processor Trace, in percent, was in the mapped ring
 * before the module had drained anything. Only the hardware can have put it there.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <linux/dstrace.h>

#define SIZE	 (256 << 10)
#define BRANCHES 30000
#define TRIES	 100

static char snapshot[SIZE];

/* Negative if a switch drained it too soon. */
static double share_in_place(int device)
{
	struct dstrace_ioc_attach request = {
		.size = sizeof(request),
		.unit = DSTRACE_UNIT_PT,
		.flags = DSTRACE_F_USER,
		.cpu = -1,
		.data_size = SIZE,
		.log_size = DSTRACE_MIN_RING_SIZE,
	};
	const volatile struct dstrace_control_page *control;
	size_t same = 0, drained;
	const char *data;

	if (ioctl(device, DSTRACE_IOC_ATTACH, &request))
		err(1, "cannot trace with PT");
	control = mmap(NULL, 4096, PROT_READ, MAP_SHARED, device,
		       DSTRACE_MMAP_OFFSET(request.id, DSTRACE_REGION_CONTROL));
	data = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, device,
		    DSTRACE_MMAP_OFFSET(request.id, DSTRACE_REGION_DATA));
	if (control == MAP_FAILED || data == MAP_FAILED)
		err(1, "cannot map the rings");

	memset(snapshot, 0, SIZE);
	ioctl(device, DSTRACE_IOC_START, request.id);
	for (volatile int i = 0; i < BRANCHES; i++)
		continue;
	memcpy(snapshot, data, BRANCHES / 4);
	drained = control->data.head;
	ioctl(device, DSTRACE_IOC_END, request.id);

	while (same < control->data.head && snapshot[same] == data[same])
		same++;
	return drained ? -1 : 100.0 * same / control->data.head;
}

int main(void)
{
	int device = open("/dev/dstrace", O_RDWR | O_CLOEXEC);
	double share = -1;

	for (int try = 0; try < TRIES && share < 0; try++)
		share = share_in_place(device);
	printf("%.1f\n", share);
	return share < 0;
}
