// SPDX-License-Identifier: GPL-2.0
/*
 * The pages of code that wait for a descriptor's reader. They can be far larger
 * than a log ring, so they have a queue of their own. A page that finds no room
 * is dropped, and the decoder shows a gap where it would have needed it.
 *
 * A probe may not allocate under PREEMPT_RT. So it queues the task's own page in an
 * entry that is there already, and a hold swaps that for a copy before the task
 * can write to it again.
 */
#include <linux/highmem.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/device/session.h"

#define MAX_QUEUED_PAGES	(SZ_64M / PAGE_SIZE)

struct queued_code {
	struct list_head node;		/* queued, or free */
	struct dstrace_task_work work;
	struct dstrace_session *session;
	struct page *page;		/* NULL once it is read or dropped */
	struct dstrace_quota quota;
	unsigned long address;
	u64 time;
	s32 pid, tid;
	refcount_t users;		/* the queue and the hold */
};

struct dstrace_code_queue {
	struct mutex page_mutex;	/* for the page of each entry */
	struct list_head queued;	/* these three are under the session's queue_lock */
	struct list_head free;
	size_t untouched;		/* so many entries are in neither list yet */
	struct queued_code entries[];
};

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
static struct queued_code *get_entry(struct dstrace_session *session)
{
	struct dstrace_code_queue *queue = session->code;
	struct queued_code *code;

	raw_spin_lock(&session->queue_lock);
	code = list_first_entry_or_null(&queue->free, struct queued_code, node);
	if (code)
		list_del(&code->node);
	else if (queue->untouched)
		code = &queue->entries[--queue->untouched];
	raw_spin_unlock(&session->queue_lock);
	return code;
}

static void recycle(struct dstrace_session *session, struct queued_code *code)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&session->queue_lock, flags);
	list_add(&code->node, &session->code->free);
	raw_spin_unlock_irqrestore(&session->queue_lock, flags);
}

static void put_entry(struct queued_code *code)
{
	if (!refcount_dec_and_test(&code->users))
		return;
	dstrace_quota_uncharge(&code->quota, PAGE_SIZE);
	recycle(code->session, code);
}

static void copy_in_task(struct dstrace_task_work *work)
{
	struct queued_code *code = container_of(work, struct queued_code, work);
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

	put_entry(code);
	wake_up_interruptible_all(&session->reader);
	dstrace_session_put(session);
}

/* With interrupts off, in the task that has the page. */
bool dstrace_queue_code(struct dstrace_sink *sink, const struct dstrace_code *original)
{
	struct dstrace_rings *rings = container_of(sink, struct dstrace_rings, sink);
	struct dstrace_session *session = dstrace_config_of(sink->tracer)->owner;
	struct queued_code *code = get_entry(session);

	if (!code)
		return false;
	*code = (struct queued_code) {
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
		goto recycle;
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
	/* The rings have the same credentials, so this frees nothing. */
	dstrace_quota_uncharge(&code->quota, PAGE_SIZE);
recycle:
	recycle(session, code);
	return false;
}

static struct queued_code *dequeue(struct dstrace_session *session)
{
	struct queued_code *code = NULL;

	raw_spin_lock_irq(&session->queue_lock);
	if (session->code_pages) {
		code = list_first_entry(&session->code->queued, struct queued_code, node);
		list_del(&code->node);
		session->code_pages--;
	}
	raw_spin_unlock_irq(&session->queue_lock);
	return code;
}

/* Fills @bytes and @request, unless the page was dropped. The task cannot go on meanwhile. */
static void read_entry(struct queued_code *code, void *bytes, struct dstrace_ioc_code *request)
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
	struct queued_code *code;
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
		put_entry(code);
	}
	if (request->address && copy_to_user(u64_to_user_ptr(request->page), bytes, PAGE_SIZE))
		err = -EFAULT;
	kfree(bytes);
	return err;
}

/* Each hold had a reference to the session, so none is left. */
void dstrace_free_code_queue(struct dstrace_session *session)
{
	struct queued_code *code;

	while ((code = dequeue(session))) {
		if (code->page)
			put_page(code->page);
		put_entry(code);
	}
	kvfree(session->code);
}
