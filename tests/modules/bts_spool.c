// SPDX-License-Identifier: GPL-2.0
/*
 * Traces the user branches of the task "pid", through a small buffer
 * that the overflow callback empties. Reading debugfs's "bts_spool" ends the
 * trace; it has a line for each branch, and then the counts.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched/task.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <asm/ds.h>

#define SLOTS		256
#define SKID		200
#define MAX_SPOOLED	SZ_256K

static int pid;
module_param(pid, int, 0444);
MODULE_PARM_DESC(pid, "the task to trace");

static u64 buffer[3 * SLOTS];
static struct bts_tracer *tracer;
static struct dentry *file;
static struct bts_struct *spool;
static unsigned long spooled, callbacks, gaps, refusals;

static void empty_buffer(struct bts_tracer *tracer)
{
	const struct bts_trace *trace = ds_read_bts(tracer);
	const void *at;

	for (at = trace->ds.begin; at < trace->ds.top; at += trace->ds.size) {
		if (spooled < MAX_SPOOLED)
			trace->read(tracer, at, &spool[spooled++]);
		else
			gaps++;
	}
	gaps += trace->gaps;
	refusals += !!ds_reset_bts(tracer);
}

static void on_overflow(struct bts_tracer *tracer)
{
	callbacks++;
	/* Time for a task that has left this CPU to arrive on another. */
	mdelay(1);
	empty_buffer(tracer);
}

static int spool_show(struct seq_file *out, void *unused)
{
	const struct bts_struct *record;

	if (tracer) {
		ds_suspend_bts(tracer);
		empty_buffer(tracer);
		ds_release_bts(tracer);
		tracer = NULL;
	}
	for (record = spool; record < spool + spooled; record++)
		if (record->qualifier == BTS_BRANCH)
			seq_printf(out, "0x%llx 0x%llx\n", record->variant.lbr.from,
				   record->variant.lbr.to);
	seq_printf(out, "callbacks %lu gaps %lu refusals %lu\n", callbacks, gaps, refusals);
	return 0;
}

static int spool_open(struct inode *inode, struct file *opened)
{
	return single_open_size(opened, spool_show, NULL, SZ_4M);
}

static const struct file_operations spool_fops = {
	.owner		= THIS_MODULE,
	.open		= spool_open,
	.read		= seq_read,
	.release	= single_release,
};

static int __init bts_spool_init(void)
{
	struct task_struct *task;

	spool = kvcalloc(MAX_SPOOLED, sizeof(*spool), GFP_KERNEL);
	if (!spool)
		return -ENOMEM;
	rcu_read_lock();
	task = get_pid_task(find_vpid(pid), PIDTYPE_PID);
	rcu_read_unlock();

	tracer = ds_request_bts_task(task, buffer, sizeof(buffer), on_overflow, SKID,
				     BTS_USER | BTS_TIMESTAMPS);
	if (task)
		put_task_struct(task);
	if (IS_ERR(tracer)) {
		kvfree(spool);
		return PTR_ERR(tracer);
	}
	file = debugfs_create_file("bts_spool", 0400, NULL, NULL, &spool_fops);
	return 0;
}
module_init(bts_spool_init);

static void __exit bts_spool_exit(void)
{
	debugfs_remove(file);
	ds_release_bts(tracer);
	kvfree(spool);
}
module_exit(bts_spool_exit);

MODULE_DESCRIPTION("Traces a task through an overflow callback");
MODULE_LICENSE("GPL");
