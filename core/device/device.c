// SPDX-License-Identifier: GPL-2.0
/* /dev/dstrace: its file operations, and copying their arguments. */
#include <linux/compat.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/tsc.h>

#include "core/base/backend.h"
#include "core/base/probes.h"
#include "core/device/attach.h"
#include "core/device/code_queue.h"
#include "core/device/device.h"
#include "core/device/file_queue.h"
#include "core/device/session.h"
#include "selftest/ds_selftest.h"

/* No struct has grown yet. One that does passes its first size as @min_size. */
static int copy_in(void *to, size_t size, size_t min_size, const void __user *from)
{
	u32 user_size;
	int err;

	if (get_user(user_size, (const u32 __user *)from))
		return -EFAULT;
	if (user_size < min_size)
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;
	err = copy_struct_from_user(to, size, from, user_size);
	*(u32 *)to = user_size;
	return err;
}

static int copy_out(void __user *to, const void *from, size_t size)
{
	return copy_to_user(to, from, min_t(size_t, size, *(const u32 *)from)) ? -EFAULT : 0;
}

static int ioctl_info(void __user *argument)
{
	const struct dstrace_abilities *cpu = &dstrace_abilities;
	const struct dstrace_backend *backend;
	struct dstrace_refusal why;
	struct dstrace_ioc_info info;
	int err;

	err = copy_in(&info, sizeof(info), sizeof(info), argument);
	if (err)
		return err;
	backend = dstrace_backend_of(info.unit);
	if (!backend)
		return -EINVAL;

	dstrace_test_if_due(backend->unit);
	info = (struct dstrace_ioc_info) { .size = info.size, .unit = info.unit };
	info.state = dstrace_backend_state(backend->unit, &why);
	if (info.state != DSTRACE_STATE_ABSENT && dstrace_hooks_allow_device(&why))
		info.state = DSTRACE_STATE_ABSENT;
	info.flags = boot_cpu_has(X86_FEATURE_PTI) ? DSTRACE_INFO_PTI : 0;
	info.family = cpu->family;
	info.model = cpu->model;
	info.stepping = cpu->stepping;
	info.record_size = backend->record_size;
	strscpy_pad(info.generation, cpu->generation ? cpu->generation->name : "",
		    sizeof(info.generation));
	strscpy_pad(info.reason, why.text, sizeof(info.reason));
	info.tsc_khz = tsc_khz;
	local_irq_disable();
	info.tsc = rdtsc_ordered();
	info.time = ktime_get_mono_fast_ns();
	local_irq_enable();
	if (backend->get_info && info.state != DSTRACE_STATE_ABSENT)
		backend->get_info(&info);
	return copy_out(argument, &info, sizeof(info));
}

static int ioctl_missing_hook(void __user *argument)
{
	struct dstrace_ioc_missing_hook hook;

	return copy_in(&hook, sizeof(hook), sizeof(hook), argument) ?:
	       dstrace_missing_hook(&hook) ?: copy_out(argument, &hook, sizeof(hook));
}

static int ioctl_selftest(void __user *argument)
{
	struct dstrace_ioc_selftest request;
	struct dstrace_report report;
	size_t needed;
	int err;

	err = copy_in(&request, sizeof(request), sizeof(request), argument);
	if (err)
		return err;
	if (request.reserved)
		return -EINVAL;
	/* It traces every CPU's kernel, and a failure names kernel addresses. */
	err = dstrace_may_trace_system("ds_selftest", NULL) ?: ds_selftest(&report);
	if (err)
		return err;

	needed = strlen(report.ktap) + 1;
	if (needed > request.text_size)
		err = -ERANGE;
	else if (copy_to_user(u64_to_user_ptr(request.text), report.ktap, needed))
		err = -EFAULT;
	kvfree(report.ktap);

	request.text_size = needed;
	request.passed = report.passed;
	request.failed = report.failed;
	request.skipped = report.skipped;
	return copy_out(argument, &request, sizeof(request)) ?: err;
}

static int tell_why(int err, u64 refusal, const struct dstrace_refusal *why)
{
	if (refusal && copy_to_user(u64_to_user_ptr(refusal), why->text, strlen(why->text) + 1))
		return -EFAULT;
	return err;
}

static int ioctl_triggers(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_triggers request;
	struct dstrace_refusal why = {};
	int err;

	err = copy_in(&request, sizeof(request), sizeof(request), argument);
	if (err)
		return err;
	err = dstrace_triggers_set(session, &request, &why);
	if (err)
		return tell_why(err, request.refusal, &why);
	return copy_out(argument, &request, sizeof(request));
}

static int ioctl_attach(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_refusal why = {};
	struct dstrace_ioc_attach request;
	int err, id;

	err = copy_in(&request, sizeof(request), sizeof(request), argument);
	if (err)
		return err;

	id = dstrace_attach(session, &request, &why);
	if (id < 0)
		return tell_why(id, request.refusal, &why);

	request.id = id;
	err = copy_out(argument, &request, sizeof(request));
	if (err)
		dstrace_session_control(session, DSTRACE_IOC_RELEASE, id);
	return err;
}

static int ioctl_next(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_next next;
	int err;

	/*
	 * Write it back once first: each tracer is announced only once, and a bad pointer must fail
	 * before that.
	 */
	err = copy_in(&next, sizeof(next), sizeof(next), argument) ?:
	      copy_out(argument, &next, sizeof(next));
	if (err)
		return err;
	next = (struct dstrace_ioc_next) { .size = next.size };
	dstrace_session_next(session, &next);
	return copy_out(argument, &next, sizeof(next));
}

static int ioctl_status(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_status status;
	int err = copy_in(&status, sizeof(status), sizeof(status), argument);

	if (err)
		return err;
	status = (struct dstrace_ioc_status) { .size = status.size, .id = status.id };
	return dstrace_session_status(session, &status) ?:
	       copy_out(argument, &status, sizeof(status));
}

static int ioctl_code(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_code code;
	int err = copy_in(&code, sizeof(code), offsetofend(typeof(code), page), argument);

	if (err)
		return err;
	if (code.reserved)
		return -EINVAL;
	return dstrace_dequeue_code(session, &code) ?: copy_out(argument, &code, sizeof(code));
}

static int ioctl_file(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_file file;
	int err = copy_in(&file, sizeof(file), sizeof(file), argument);

	if (err)
		return err;
	if (file.reserved)
		return -EINVAL;
	return dstrace_file_queue_take(READ_ONCE(session->files), &file, argument);
}

static int ioctl_look(struct dstrace_session *session, void __user *argument)
{
	struct dstrace_ioc_look look;

	return copy_in(&look, sizeof(look), sizeof(look), argument) ?:
	       dstrace_session_look(session, &look) ?: copy_out(argument, &look, sizeof(look));
}

static long dstrace_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct dstrace_session *session = file->private_data;

	switch (command) {
	case DSTRACE_IOC_INFO:
		return ioctl_info((void __user *)argument);
	case DSTRACE_IOC_MISSING_HOOK:
		return ioctl_missing_hook((void __user *)argument);
	case DSTRACE_IOC_SELFTEST:
		return ioctl_selftest((void __user *)argument);
	case DSTRACE_IOC_ATTACH:
		return ioctl_attach(session, (void __user *)argument);
	case DSTRACE_IOC_TRIGGERS:
		return ioctl_triggers(session, (void __user *)argument);
	case DSTRACE_IOC_NEXT:
		return ioctl_next(session, (void __user *)argument);
	case DSTRACE_IOC_STATUS:
		return ioctl_status(session, (void __user *)argument);
	case DSTRACE_IOC_CODE:
		return ioctl_code(session, (void __user *)argument);
	case DSTRACE_IOC_FILE:
		return ioctl_file(session, (void __user *)argument);
	case DSTRACE_IOC_LOOK:
		return ioctl_look(session, (void __user *)argument);
	case DSTRACE_IOC_START:
	case DSTRACE_IOC_STOP:
	case DSTRACE_IOC_FLUSH:
	case DSTRACE_IOC_WAKE:
	case DSTRACE_IOC_END:
	case DSTRACE_IOC_RELEASE:
		return dstrace_session_control(session, command, argument);
	default:
		return -ENOTTY;
	}
}

static int dstrace_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct dstrace_rings *rings;
	int err;

	rings = dstrace_session_get_rings(file->private_data, vma->vm_pgoff >> DSTRACE_REGION_BITS);
	if (!rings)
		return -ENOENT;
	err = dstrace_rings_mmap(rings, vma->vm_pgoff % BIT(DSTRACE_REGION_BITS), vma);
	dstrace_rings_put(rings);
	return err;
}

static __poll_t dstrace_poll(struct file *file, poll_table *table)
{
	struct dstrace_session *session = file->private_data;

	poll_wait(file, &session->reader, table);
	/* Pairs with wq_has_sleeper() in rings_notify(). */
	smp_mb();
	return dstrace_session_readable(session) ? EPOLLIN | EPOLLRDNORM : 0;
}

static int dstrace_open(struct inode *inode, struct file *file)
{
	file->private_data = dstrace_session_open();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int dstrace_close(struct inode *inode, struct file *file)
{
	dstrace_session_close(file->private_data);
	return 0;
}

static const struct file_operations dstrace_fops = {
	.owner		= THIS_MODULE,
	.open		= dstrace_open,
	.release	= dstrace_close,
	.unlocked_ioctl	= dstrace_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
	.mmap		= dstrace_mmap,
	.poll		= dstrace_poll,
};

static const struct attribute_group *sysfs_groups[DSTRACE_MAX_BACKENDS + 1];

static struct miscdevice dstrace_device = {
	.minor	= MISC_DYNAMIC_MINOR,
	.name	= "dstrace",
	.fops	= &dstrace_fops,
	.groups	= sysfs_groups,
	.mode	= 0660,
};

int __init dstrace_device_init(void)
{
	unsigned int unit, count = 0;

	for (unit = 0; unit < dstrace_nr_backends; unit++)
		if (dstrace_backend_of(unit)->sysfs)
			sysfs_groups[count++] = dstrace_backend_of(unit)->sysfs;
	return misc_register(&dstrace_device);
}

void dstrace_device_exit(void)
{
	misc_deregister(&dstrace_device);
}
