// SPDX-License-Identifier: GPL-2.0
/*
 * Puts a page of JIT code into a session's queue (code_queue.c).
 *
 * This begins in a probe, which may not allocate under PREEMPT_RT. So the probe queues the task's
 * page itself, in an entry that was allocated earlier. Task work then replaces the page with a
 * copy, before the task returns to user mode and can change it.
 */
#include <linux/highmem.h>

#include "core/device/code_copy.h"
#include "core/device/code_queue.h"

static void copy_in_task(struct dstrace_task_work *work)
{
	struct dstrace_code_entry *code = container_of(work, struct dstrace_code_entry, work);
	struct page *page = alloc_page(GFP_KERNEL | __GFP_NOWARN);
	struct dstrace_session *session = code->session;

	mutex_lock(&session->code->page_mutex);
	if (code->page && page)
		copy_highpage(page, code->page);
	if (code->page)
		swap(code->page, page);
	mutex_unlock(&session->code->page_mutex);
	if (page)
		put_page(page);

	dstrace_code_entry_put(code);
	wake_up_interruptible_all(&session->reader);
	dstrace_session_put(session);
}

/* With interrupts off, in the task that has the page. */
bool dstrace_queue_code(struct dstrace_sink *sink, const struct dstrace_code *original)
{
	struct dstrace_rings *rings = container_of(sink, struct dstrace_rings, sink);
	struct dstrace_session *session = dstrace_config_of(sink->tracer)->owner;
	struct dstrace_code_entry *code = dstrace_code_entry_get(session);

	if (!code)
		return false;
	*code = (struct dstrace_code_entry) {
		.work.run	= copy_in_task,
		.session	= session,
		.page		= original->page,
		.quota		= rings->spec.quota,
		.address	= original->address,
		.time		= original->header.time,
		.pid		= original->header.pid,
		.tid		= original->header.tid,
		.users		= REFCOUNT_INIT(2),
	};
	if (dstrace_quota_charge(&code->quota, PAGE_SIZE, NULL))
		goto free_entry;
	if (!dstrace_task_work_add(current, &code->work))
		goto uncharge;
	get_page(code->page);
	kref_get(&session->kref);

	raw_spin_lock(&session->queue_lock);
	list_add_tail(&code->node, &session->code->queued);
	session->code_pages++;
	raw_spin_unlock(&session->queue_lock);
	return true;

uncharge:
	/* The rings hold the same credentials, so this does not drop their last reference. */
	dstrace_quota_uncharge(&code->quota, PAGE_SIZE);
free_entry:
	dstrace_code_entry_free(session, code);
	return false;
}
