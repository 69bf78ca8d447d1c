// SPDX-License-Identifier: GPL-2.0
/*
 * Shared code can be written at another address, by another process or with write(). The probes see
 * only the file then, so each executable mapping of such a file is listed under it.
 */
#include <linux/hashtable.h>
#include <linux/magic.h>
#include <linux/slab.h>

#include "core/hooks/code_pages.h"
#include "core/hooks/code_views.h"

/* Of one watch. A probe walks them all. */
#define MAX_VIEWS	512

static DEFINE_HASHTABLE(views, 6);
static DEFINE_MUTEX(views_mutex);

struct hlist_head *dstrace_view_bucket(const struct address_space *file)
{
	return &views[hash_ptr(file, HASH_BITS(views))];
}

static bool is_listed(const struct dstrace_watch *watch, const struct dstrace_view *new)
{
	const struct dstrace_view *old;

	list_for_each_entry(old, &watch->views, sibling)
		if (old->file == new->file && old->first == new->first &&
		    old->span.start == new->span.start && old->span.end >= new->span.end)
			return true;
	return false;
}

static int add_view(struct dstrace_watch *watch, struct vm_area_struct *vma, struct list_head *list)
{
	struct dstrace_view *view = kmalloc(sizeof(*view), GFP_KERNEL_ACCOUNT);
	struct address_space *file = vma->vm_file->f_mapping;
	struct dstrace_span span = { vma->vm_start, vma->vm_end };

	if (!view)
		return -ENOMEM;
	*view = (struct dstrace_view) { watch, file, vma->vm_pgoff, span };
	list_add(&view->sibling, list);
	mutex_lock(&views_mutex);
	hlist_add_head_rcu(&view->node, dstrace_view_bucket(file));
	mutex_unlock(&views_mutex);

	/*
	 * Whoever has these pages mapped for writing must fault again, now that we would see it.
	 * Only once: this makes other watches of the file renew their views in turn.
	 */
	if (!dstrace_is_huge_code(vma) && !is_listed(watch, view))
		unmap_mapping_range(file, (loff_t)vma->vm_pgoff << PAGE_SHIFT,
				    span.end - span.start, 0);
	return 0;
}

static void drop_view(struct dstrace_view *view)
{
	mutex_lock(&views_mutex);
	hlist_del_rcu(&view->node);
	mutex_unlock(&views_mutex);
	list_del(&view->sibling);
	kfree_rcu(view, rcu);
}

static void drop_list(struct list_head *list)
{
	struct dstrace_view *view, *next;

	list_for_each_entry_safe(view, next, list, sibling)
		drop_view(view);
}

/* Most other file systems write to their pages in a way that we do not see. */
static bool can_view(struct vm_area_struct *vma)
{
	unsigned long magic;

	if (!dstrace_is_shared_code(vma))
		return dstrace_is_huge_code(vma);
	magic = vma->vm_file->f_mapping->host->i_sb->s_magic;
	return magic == TMPFS_MAGIC || magic == EXT4_SUPER_MAGIC;
}

/* With the mmap lock held. Nothing tells of the end of a mapping that never ran. */
static unsigned int drop_unmapped(struct dstrace_watch *watch)
{
	struct dstrace_view *view, *next;
	unsigned int left = 0;

	list_for_each_entry_safe(view, next, &watch->views, sibling) {
		if (find_vma_intersection(watch->mm, view->span.start, view->span.end))
			left++;
		else
			drop_view(view);
	}
	return left;
}

bool dstrace_is_viewed(const struct dstrace_watch *watch, unsigned long address)
{
	const struct dstrace_view *view;

	list_for_each_entry(view, &watch->views, sibling)
		if (dstrace_span_has(view->span, address))
			return true;
	return false;
}

static bool overlap(struct dstrace_span a, struct dstrace_span b)
{
	return a.start < b.end && b.start < a.end;
}

/* Brings the views in @span up to date. The old ones go last, so that no write is missed. */
int dstrace_renew_views(struct dstrace_watch *watch, struct dstrace_span span)
{
	struct dstrace_span wider = span;
	struct dstrace_view *view, *next;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;
	unsigned int count, replaced = 0;
	LIST_HEAD(added);
	int err = 0;

	if (mmap_read_lock_killable(watch->mm))
		return -EINTR;
	count = drop_unmapped(watch);
	list_for_each_entry(view, &watch->views, sibling) {
		if (overlap(view->span, span)) {
			replaced++;
			wider.start = min(wider.start, view->span.start);
			wider.end = max(wider.end, view->span.end);
		}
	}
	vma_iter_init(&vmi, watch->mm, wider.start);
	for_each_vma_range(vmi, vma, wider.end)
		if (!err && can_view(vma) && count++ < MAX_VIEWS + replaced)
			err = add_view(watch, vma, &added);
	mmap_read_unlock(watch->mm);
	if (err) {
		drop_list(&added);
		return err;
	}

	list_for_each_entry_safe(view, next, &watch->views, sibling)
		if (overlap(view->span, span))
			drop_view(view);
	list_splice(&added, &watch->views);
	return 0;
}

void dstrace_drop_views(struct dstrace_watch *watch)
{
	drop_list(&watch->views);
}
