// SPDX-License-Identifier: GPL-2.0
/*
 * The records about code that wait for a descriptor's reader. Their pages can be far larger than a
 * log ring, so they have a queue of their own.
 *
 * A copy that finds no room is refused, and its sender tries again. Other records cannot wait, so
 * entries are kept for them. If those run out too, one last record says that nothing known so far
 * can be trusted, and no copy is taken until the reader has that.
 */
#include <linux/kfifo.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/base/compat.h"
#include "core/device/code_queue.h"

#define MAX_QUEUED_PAGES	(SZ_64M / PAGE_SIZE)
/* Patching every function of the kernel makes two doubts for each of its pages. */
#define MIN_ENTRIES		4096
#define ENTRIES_PER_PAGE	2
/* Code whose name finds no room has none. */
#define NAME_BYTES		SZ_128K

struct entry {
	struct list_head node;		/* queued, or free */
	struct dstrace_code code;
	u64 time;
	unsigned int name_length;
};

/* Under the session's queue_lock. */
struct dstrace_code_queue {
	struct dstrace_session *session;
	struct dstrace_quota quota;
	struct work_struct wake;
	struct list_head queued;
	struct list_head free;
	size_t pages_left;
	size_t untouched;		/* so many entries are in neither list yet */
	DECLARE_KFIFO(names, char, NAME_BYTES);	/* of the queued entries, in their order */
	struct entry loss;
	struct entry entries[];
};

static void wake_reader(struct work_struct *work)
{
	struct dstrace_code_queue *queue = container_of(work, struct dstrace_code_queue, wake);

	wake_up_interruptible_all(&queue->session->reader);
}

/* With the session's mutex held. */
int dstrace_make_code_queue(struct dstrace_session *session, const struct dstrace_quota *quota)
{
	size_t pages = quota->cred ? min(quota->limit, MAX_QUEUED_PAGES) : MAX_QUEUED_PAGES;
	size_t count = max_t(size_t, MIN_ENTRIES, ENTRIES_PER_PAGE * pages);
	struct dstrace_code_queue *queue;

	if (session->code)
		return 0;
	queue = kvmalloc(struct_size(queue, entries, count), GFP_KERNEL_ACCOUNT);
	if (!queue)
		return -ENOMEM;
	queue->session = session;
	queue->quota = *quota;
	get_cred(quota->cred);
	INIT_WORK(&queue->wake, wake_reader);
	INIT_LIST_HEAD(&queue->queued);
	INIT_LIST_HEAD(&queue->free);
	INIT_KFIFO(queue->names);
	queue->loss = (struct entry) { .code = { DSTRACE_CODE_LOST, -1 } };
	INIT_LIST_HEAD(&queue->loss.node);
	queue->pages_left = pages;
	queue->untouched = count;

	raw_spin_lock_irq(&session->queue_lock);
	session->code = queue;
	raw_spin_unlock_irq(&session->queue_lock);
	return 0;
}

static bool charge_page(struct dstrace_code_queue *queue)
{
	if (!queue->pages_left || dstrace_quota_charge(&queue->quota, PAGE_SIZE, NULL))
		return false;
	queue->pages_left--;
	return true;
}

static unsigned int queue_name(struct dstrace_code_queue *queue, const char *name)
{
	unsigned int length = name ? strnlen(name, DSTRACE_MAX_CODE_NAME - 1) : 0;

	if (!length || length > kfifo_avail(&queue->names))
		return 0;
	return kfifo_in(&queue->names, name, length);
}

/* Returns NULL if there is nothing to add. */
static struct entry *fill_entry(struct dstrace_code_queue *queue, const struct dstrace_code *code)
{
	struct entry *entry = list_first_entry_or_null(&queue->free, struct entry, node);
	bool is_copy = code->kind == DSTRACE_CODE_COPY, lost = !list_empty(&queue->loss.node);

	if (!entry && !queue->untouched)
		return is_copy || lost ? NULL : &queue->loss;
	if (is_copy && (lost || !charge_page(queue)))
		return NULL;

	if (entry)
		list_del(&entry->node);
	else
		entry = &queue->entries[--queue->untouched];
	entry->code = *code;
	entry->name_length = queue_name(queue, code->name);
	if (is_copy)
		get_page(code->page);
	return entry;
}

/* The config.code of a session's tracers. */
bool dstrace_queue_code(void *owner, const struct dstrace_code *code)
{
	struct dstrace_session *session = owner;
	struct dstrace_code_queue *queue = session->code;
	struct entry *entry;

	raw_spin_lock(&session->queue_lock);
	entry = fill_entry(queue, code);
	if (entry) {
		entry->time = ktime_get_mono_fast_ns();
		list_add_tail(&entry->node, &queue->queued);
		if (!session->code_records++)
			queue_work(system_dfl_wq, &queue->wake);
	}
	raw_spin_unlock(&session->queue_lock);
	return entry && entry != &queue->loss;
}

/* False if the queue is empty. The caller gets the reference to the page. */
static bool dequeue(struct dstrace_session *session, struct entry *taken,
		    char name[DSTRACE_MAX_CODE_NAME])
{
	struct dstrace_code_queue *queue;
	struct entry *entry = NULL;

	raw_spin_lock_irq(&session->queue_lock);
	queue = session->code;
	if (session->code_records) {
		entry = list_first_entry(&queue->queued, struct entry, node);
		list_del_init(&entry->node);
		session->code_records--;
		*taken = *entry;
		name[kfifo_out(&queue->names, name, entry->name_length)] = '\0';
		if (entry != &queue->loss)
			list_add(&entry->node, &queue->free);
		queue->pages_left += !!taken->code.page;
	}
	raw_spin_unlock_irq(&session->queue_lock);
	if (entry && taken->code.page)
		dstrace_quota_uncharge(&queue->quota, PAGE_SIZE);
	return entry;
}

/* A caller whose struct has no room for the kind gets only the copies. */
int dstrace_dequeue_code(struct dstrace_session *session, struct dstrace_ioc_code *request)
{
	void __user *bytes = u64_to_user_ptr(request->page);
	char name[DSTRACE_MAX_CODE_NAME];
	struct entry entry;
	unsigned long left;

	request->address = 0;
	request->kind = DSTRACE_CODE_NONE;
	while (dequeue(session, &entry, name)) {
		struct page *page = entry.code.page;

		if (request->size < sizeof(*request) && !page)
			continue;
		request->kind = entry.code.kind;
		request->pid = entry.code.pid;
		request->tid = entry.code.pid;
		request->time = entry.time;
		request->address = entry.code.address;
		if (entry.code.pid == -1 && entry.code.address)
			request->address = (s64)(long)entry.code.address;
		request->length = entry.code.length;
		if (entry.code.kind == DSTRACE_CODE_NAMED)
			return copy_to_user(bytes, name, strlen(name) + 1) ? -EFAULT : 0;
		if (!page)
			return 0;
		left = copy_to_user(bytes, page_address(page), PAGE_SIZE);
		put_page(page);
		return left ? -EFAULT : 0;
	}
	return 0;
}

/* For the session's last reference, when its tracers have gone. */
void dstrace_free_code_queue(struct dstrace_session *session)
{
	char name[DSTRACE_MAX_CODE_NAME];
	struct entry entry;

	if (!session->code)
		return;
	cancel_work_sync(&session->code->wake);
	while (dequeue(session, &entry, name))
		if (entry.code.page)
			put_page(entry.code.page);
	put_cred(session->code->quota.cred);
	kvfree(session->code);
}
