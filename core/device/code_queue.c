// SPDX-License-Identifier: GPL-2.0
/*
 * The pages of code that wait for a descriptor's reader. They can be far larger
 * than a log ring, so they have a queue of their own. A page that finds no room
 * is dropped, and the decoder shows a gap where it would have needed it.
 */
#include <linux/highmem.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/device/code_queue.h"

#define MAX_QUEUED_PAGES	(SZ_64M / PAGE_SIZE)

/* With the session's mutex held. */
int dstrace_make_code_queue(struct dstrace_session *session, const struct dstrace_quota *quota)
{
	size_t count = quota->cred ? min(quota->limit, MAX_QUEUED_PAGES) : MAX_QUEUED_PAGES;
	struct dstrace_code_queue *queue;

	if (session->code)
		return 0;
	queue = kvmalloc(struct_size(queue, entries, count), GFP_KERNEL_ACCOUNT);
	if (!queue)
		return -ENOMEM;
	mutex_init(&queue->page_mutex);
	INIT_LIST_HEAD(&queue->queued);
	INIT_LIST_HEAD(&queue->free);
	queue->untouched = count;

	raw_spin_lock_irq(&session->queue_lock);
	session->code = queue;
	raw_spin_unlock_irq(&session->queue_lock);
	return 0;
}

/* With interrupts off. */
struct dstrace_code_entry *dstrace_code_entry_get(struct dstrace_session *session)
{
	struct dstrace_code_queue *queue = session->code;
	struct dstrace_code_entry *code;

	raw_spin_lock(&session->queue_lock);
	code = list_first_entry_or_null(&queue->free, struct dstrace_code_entry, node);
	if (code)
		list_del(&code->node);
	else if (queue->untouched)
		code = &queue->entries[--queue->untouched];
	raw_spin_unlock(&session->queue_lock);
	return code;
}

void dstrace_code_entry_free(struct dstrace_session *session, struct dstrace_code_entry *code)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&session->queue_lock, flags);
	list_add(&code->node, &session->code->free);
	raw_spin_unlock_irqrestore(&session->queue_lock, flags);
}

void dstrace_code_entry_put(struct dstrace_code_entry *code)
{
	if (!refcount_dec_and_test(&code->users))
		return;
	dstrace_quota_uncharge(&code->quota, PAGE_SIZE);
	dstrace_code_entry_free(code->session, code);
}

static struct dstrace_code_entry *dequeue(struct dstrace_session *session)
{
	struct dstrace_code_entry *code = NULL;

	raw_spin_lock_irq(&session->queue_lock);
	if (session->code_pages) {
		code = list_first_entry(&session->code->queued, struct dstrace_code_entry, node);
		list_del(&code->node);
		session->code_pages--;
	}
	raw_spin_unlock_irq(&session->queue_lock);
	return code;
}

/*
 * Fills @bytes and @request, unless the page was dropped. If the page is still the task's own, the
 * mutex keeps the task in its task work, so the page cannot change.
 */
static void read_entry(struct dstrace_code_entry *code, void *bytes,
		       struct dstrace_ioc_code *request)
{
	struct mutex *mutex = &code->session->code->page_mutex;

	mutex_lock(mutex);
	if (code->page) {
		request->pid = code->pid;
		request->tid = code->tid;
		request->time = code->time;
		request->address = code->address;
		memcpy_from_page(bytes, code->page, 0, PAGE_SIZE);
		put_page(code->page);
		code->page = NULL;
	}
	mutex_unlock(mutex);
}

/* Leaves @request's address 0 if there is none. */
int dstrace_dequeue_code(struct dstrace_session *session, struct dstrace_ioc_code *request)
{
	struct dstrace_code_entry *code;
	void *bytes;
	int err = 0;

	request->address = 0;
	if (!READ_ONCE(session->code_pages))
		return 0;
	bytes = kmalloc(PAGE_SIZE, GFP_KERNEL);
	if (!bytes)
		return -ENOMEM;
	while (!request->address && (code = dequeue(session))) {
		read_entry(code, bytes, request);
		dstrace_code_entry_put(code);
	}
	if (request->address && copy_to_user(u64_to_user_ptr(request->page), bytes, PAGE_SIZE))
		err = -EFAULT;
	kfree(bytes);
	return err;
}

/* For the session's last reference. Each pending task work has one, so none is left. */
void dstrace_free_code_queue(struct dstrace_session *session)
{
	struct dstrace_code_entry *code;

	while ((code = dequeue(session))) {
		if (code->page)
			put_page(code->page);
		dstrace_code_entry_put(code);
	}
	kvfree(session->code);
}
