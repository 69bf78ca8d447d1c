// SPDX-License-Identifier: GPL-2.0
/*
 * Holds up the next NMI for half a second, as a host can do to its guest's CPU. Load it before any
 * tracer exists: its handler then runs between the two of dstrace.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>
#include <linux/module.h>
#include <asm/nmi.h>

/* Only another CPU can advance jiffies meanwhile, and it may be waiting for this one. */
#define LONGEST_STALL_MS	5000

static int stalled;
module_param(stalled, int, 0444);

static int stall(unsigned int type, struct pt_regs *regs)
{
	unsigned long until = jiffies + HZ / 2;
	unsigned int ms;

	if (xchg(&stalled, 1))
		return NMI_DONE;
	for (ms = 0; ms < LONGEST_STALL_MS && time_before(jiffies, until); ms++)
		mdelay(1);
	return NMI_DONE;
}

static int __init staller_init(void)
{
	return register_nmi_handler(NMI_LOCAL, stall, 0, "staller");
}

static void __exit staller_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "staller");
}

module_init(staller_init);
module_exit(staller_exit);

MODULE_DESCRIPTION("Stalls a CPU inside an NMI");
MODULE_LICENSE("GPL");
