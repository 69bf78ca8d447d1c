// SPDX-License-Identifier: GPL-2.0
/*
 * Holds a tracer that uses no hardware, says so, and sleeps. The first tracer
 * patches the kernel and the last restores it, which takes the emulator seconds.
 */
#include <err.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/dstrace.h>

int main(void)
{
	struct dstrace_ioc_attach request = {
		.size = sizeof(request),
		.unit = DSTRACE_UNIT_NONE,
		.flags = DSTRACE_F_LOSSLESS | DSTRACE_F_SAVE_CODE,
		.cpu = -1,
		.data_size = DSTRACE_MIN_RING_SIZE,
		.log_size = DSTRACE_MIN_RING_SIZE,
	};

	if (ioctl(open("/dev/dstrace", O_RDWR), DSTRACE_IOC_ATTACH, &request) ||
	    write(STDOUT_FILENO, "\n", 1) != 1)
		err(1, "cannot hold a tracer");
	return pause();
}
