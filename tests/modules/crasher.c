// SPDX-License-Identifier: GPL-2.0
/*
 * Crashes the task that writes null, jump, bug or panic to debugfs's "crasher".
 * Each crash comes after calls of first_step() and second_step().
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/string.h>

static int *nowhere;
static void (*smashed)(void) = (void *)0xffffffffdead0000UL;
static int steps;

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

static noinline void crash_panic(void)
{
	if (READ_ONCE(steps))
		panic("on request");
}

static const char * const names[] = { "null", "jump", "bug", "panic" };
static void (* const crashes[])(void) = { crash_null, crash_jump, crash_bug, crash_panic };

static ssize_t crash(struct file *file, const char __user *text, size_t size, loff_t *position)
{
	char how[8] = {};
	int index;

	simple_write_to_buffer(how, sizeof(how) - 1, position, text, size);
	index = sysfs_match_string(names, how);
	if (index < 0)
		return index;
	first_step();
	second_step();
	crashes[index]();
	return -EIO;
}

static const struct file_operations crasher_fops = {
	.owner	= THIS_MODULE,
	.write	= crash,
};

/* It cannot be unloaded: a task that died in the file still holds it. */
static int __init crasher_init(void)
{
	return PTR_ERR_OR_ZERO(debugfs_create_file("crasher", 0200, NULL, NULL, &crasher_fops));
}
module_init(crasher_init);

MODULE_DESCRIPTION("Oopses or panics on request");
MODULE_LICENSE("GPL");
