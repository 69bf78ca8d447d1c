// SPDX-License-Identifier: GPL-2.0
/*
 * The copies of code that wait for a descriptor's reader. They can be far larger
 * than a log ring, so they have a queue of their own. A page that finds no room
 * is dropped, and the decoder shows a gap where it would have needed it.
 */
#include <linux/highmem.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/session.h"

#define MAX_QUEUED_PAGES	(SZ_64M / PAGE_SIZE)

struct queued_code {
	struct list_head node;
	struct dstrace_log_header header;
	unsigned long address;
	struct dstrace_quota quota;
	struct page *page;
};

static void free_code(struct queued_code *code)
{
	dstrace_quota_uncharge(&code->quota, PAGE_SIZE);
	if (code->page)
		__free_page(code->page);
	kfree(code);
}

bool dstrace_queue_code(struct dstrace_sink *sink, const struct dstrace_code *original)
{
	struct dstrace_rings *rings = container_of(sink, struct dstrace_rings, sink);
	struct dstrace_session *session = dstrace_config_of(sink->tracer)->owner;
	const gfp_t flags = GFP_NOWAIT | __GFP_NOWARN;
	struct queued_code *code;

	if (READ_ONCE(session->code_pages) >= MAX_QUEUED_PAGES)
		return false;
	code = kzalloc(sizeof(*code), flags);
	if (!code || dstrace_quota_charge(&rings->spec.quota, PAGE_SIZE, NULL)) {
		kfree(code);
		return false;
	}
	code->quota = rings->spec.quota;
	code->page = alloc_page(flags);
	if (!code->page) {
		free_code(code);
		return false;
	}
	code->header = original->header;
	code->address = original->address;
	copy_highpage(code->page, original->page);

	spin_lock(&session->queue_lock);
	list_add_tail(&code->node, &session->code);
	session->code_pages++;
	spin_unlock(&session->queue_lock);
	wake_up_interruptible_all(&session->reader);
	return true;
}

static struct queued_code *dequeue(struct dstrace_session *session)
{
	struct queued_code *code;

	spin_lock_irq(&session->queue_lock);
	code = list_first_entry_or_null(&session->code, struct queued_code, node);
	if (code) {
		list_del(&code->node);
		session->code_pages--;
	}
	spin_unlock_irq(&session->queue_lock);
	return code;
}

/* Leaves @request's address 0 if there is none. */
int dstrace_dequeue_code(struct dstrace_session *session, struct dstrace_ioc_code *request)
{
	struct queued_code *code = dequeue(session);
	int err = 0;

	request->address = 0;
	if (!code)
		return 0;
	request->pid = code->header.pid;
	request->tid = code->header.tid;
	request->time = code->header.time;
	request->address = code->address;
	if (copy_to_user(u64_to_user_ptr(request->page), page_address(code->page), PAGE_SIZE))
		err = -EFAULT;
	free_code(code);
	return err;
}

void dstrace_discard_code(struct dstrace_session *session)
{
	struct queued_code *code;

	while ((code = dequeue(session)))
		free_code(code);
}
