// SPDX-License-Identifier: GPL-2.0
/*
 * Crashes the task that writes one of the names below to debugfs's "crasher".
 * Each crash comes after calls of first_step() and second_step(). An ioctl sleeps in a fault first.
 */
#include <linux/debugfs.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/string.h>
#include <linux/uaccess.h>

static int *nowhere;
static void (*smashed)(void) = (void *)0xffffffffdead0000UL;
static int steps;
static unsigned int interrupt_rounds;

static void spin(struct irq_work *work)
{
	while (--interrupt_rounds)
		barrier();
}

static struct irq_work interrupt = IRQ_WORK_INIT_HARD(spin);

static noinline void first_step(void)
{
	WRITE_ONCE(steps, 1);
}

static noinline void second_step(void)
{
	WRITE_ONCE(steps, 2);
}

static noinline void crash_null(void)
{
	WRITE_ONCE(*READ_ONCE(nowhere), 1);
}

static noinline void crash_interrupted(void)
{
	local_irq_enable();
	crash_null();
}

/* STI holds the interrupt off for one instruction, so it comes in the handler of the fault. */
static noinline void crash_flooded(void)
{
	asm volatile("sti; movl $1, (%0)" : : "r" (READ_ONCE(nowhere)) : "memory");
}

static noinline void crash_jump(void)
{
	READ_ONCE(smashed)();
}

/* The conditions keep these two from being functions that never return. */
static noinline void crash_bug(void)
{
	if (READ_ONCE(steps))
		BUG();
}

static noinline void crash_bug_after_flood(void)
{
	local_irq_enable();
	crash_bug();
}

/* As in crash_flooded(). The selector is past the end of the GDT. */
static noinline void crash_protection(void)
{
	asm volatile("sti; mov %0, %%es" : : "r" (0xfff8) : "memory");
}

/* Every task that comes here sleeps in a fault at the same instruction. */
static noinline void crash_after_sleep(const char __user *page)
{
	char byte;

	if (!get_user(byte, page) && !byte)
		crash_null();
}

static noinline void way_of_one(void)
{
	WRITE_ONCE(steps, 3);
}

static noinline void way_of_another(void)
{
	WRITE_ONCE(steps, 4);
}

/* @page is not in memory. */
static long sleep_and_crash(struct file *file, unsigned int command, unsigned long page)
{
	if (command)
		way_of_another();
	else
		way_of_one();
	crash_after_sleep((const char __user *)page);
	return -EFAULT;
}

static noinline void crash_panic(void)
{
	if (READ_ONCE(steps))
		panic("on request");
}

/* As the watchdog does at a hard lockup. */
static noinline void crash_nmi_panic(void)
{
	/* nmi_panic() claims the panic for this CPU. On another, the task would wait for ever. */
	preempt_disable();
	if (READ_ONCE(steps))
		nmi_panic(NULL, "on request");
}

static const struct crash {
	const char *name;
	void (*happen)(void);
	unsigned int interrupt_rounds;	/* if not 0, it starts with an interrupt pending */
} crashes[] = {
	{ "null", crash_null },
	{ "interrupted", crash_interrupted, 100 },
	{ "flooded", crash_flooded, 20000 },
	{ "jump", crash_jump },
	{ "bug", crash_bug },
	{ "late_bug", crash_bug_after_flood, 20000 },
	{ "protection", crash_protection, 20000 },
	{ "panic", crash_panic },
	{ "nmi_panic", crash_nmi_panic },
};

static void run(const struct crash *crash)
{
	if (crash->interrupt_rounds) {
		interrupt_rounds = crash->interrupt_rounds;
		local_irq_disable();
		irq_work_queue(&interrupt);
	}
	first_step();
	second_step();
	crash->happen();
}

static ssize_t crash(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	char how[16] = {};
	size_t i;

	simple_write_to_buffer(how, sizeof(how) - 1, position, text, size);
	for (i = 0; i < ARRAY_SIZE(crashes); i++) {
		if (sysfs_streq(how, crashes[i].name))
			run(&crashes[i]);
	}
	return -EINVAL;
}

static const struct file_operations crasher_fops = {
	.owner	= THIS_MODULE,
	.write	= crash,
	.unlocked_ioctl = sleep_and_crash,
};

/* It cannot be unloaded: a task that died in the file still holds it. */
static int __init crasher_init(void)
{
	return PTR_ERR_OR_ZERO(debugfs_create_file("crasher", 0200, NULL, NULL, &crasher_fops));
}
module_init(crasher_init);

MODULE_DESCRIPTION("Oopses or panics on request");
MODULE_LICENSE("GPL");
