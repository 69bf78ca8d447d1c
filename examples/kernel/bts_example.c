// SPDX-License-Identifier: GPL-2.0
/* Traces one call with the ds_* interface, and prints its branches to the kernel log. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/err.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <asm/ds.h>

/* Interrupts are traced too, and need most of it. */
#define BUFFER_SIZE	SZ_4M

static unsigned int number = 6;
module_param(number, uint, 0444);
MODULE_PARM_DESC(number, "where the Collatz sequence starts");

static noinline u64 halve(u64 n)
{
	return n / 2;
}

static noinline u64 triple(u64 n)
{
	return 3 * n + 1;
}

static noinline unsigned int collatz(u64 n)
{
	unsigned int steps;

	for (steps = 0; n > 1; steps++)
		n = n % 2 ? triple(n) : halve(n);
	return steps;
}

static void print_own_branches(struct bts_tracer *tracer)
{
	const struct bts_trace *trace = ds_read_bts(tracer);
	struct bts_struct record;
	const void *at;

	if (trace->wraps || trace->gaps)
		pr_warn("some branches are missing\n");
	for (at = trace->ds.begin; at < trace->ds.top; at += trace->ds.size) {
		trace->read(tracer, at, &record);
		if (within_module(record.variant.lbr.from, THIS_MODULE) &&
		    within_module(record.variant.lbr.to, THIS_MODULE))
			pr_info("%pS -> %pS\n", (void *)(unsigned long)record.variant.lbr.from,
				(void *)(unsigned long)record.variant.lbr.to);
	}
}

static int __init bts_example_init(void)
{
	void *buffer = kvzalloc(BUFFER_SIZE, GFP_KERNEL);
	struct bts_tracer *tracer;
	unsigned int steps;

	if (!buffer)
		return -ENOMEM;
	tracer = ds_request_bts_task(current, buffer, BUFFER_SIZE, NULL, -1, BTS_KERNEL);
	if (IS_ERR(tracer)) {
		kvfree(buffer);
		return PTR_ERR(tracer);
	}
	steps = collatz(number);
	ds_suspend_bts(tracer);

	pr_info("%u takes %u steps\n", number, steps);
	print_own_branches(tracer);
	ds_release_bts(tracer);
	kvfree(buffer);
	return 0;
}
module_init(bts_example_init);

static void __exit bts_example_exit(void)
{
}
module_exit(bts_example_exit);

MODULE_DESCRIPTION("An example of the ds_* calls");
MODULE_LICENSE("GPL");
