// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of a tracer's rings. It lives, and stays charged, while the
 * tracer, a mapping or a paused task refers to it.
 */
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/base/compat.h"
#include "core/device/rings.h"

/* A chunk being written, one for the interrupt's skid, one being read, and a spare. */
#define MIN_CHUNKS	4

/* What runs out first in a 32-bit kernel is address space. */
#define MORE_MEMORY	(IS_ENABLED(CONFIG_X86_32) ? ", or boot with a larger 'vmalloc='" : "")

static size_t total_size(const struct dstrace_rings_spec *spec)
{
	return PAGE_SIZE + spec->data_size + spec->log_size;
}

static void free_pages_of(struct page **pages, size_t count)
{
	while (count--)
		__free_page(pages[count]);
}

static bool allocate_chunks(struct page **pages, size_t count, unsigned int order)
{
	gfp_t flags = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN |
		      (order ? __GFP_NORETRY : __GFP_RETRY_MAYFAIL);
	size_t done, i;

	for (done = 0; done < count; done += BIT(order)) {
		struct page *chunk = alloc_pages(flags, order);

		if (!chunk) {
			free_pages_of(pages, done);
			return false;
		}
		/* So that each page can be mapped for the reader. */
		split_page(chunk, order);
		for (i = 0; i < BIT(order); i++)
			pages[done + i] = chunk + i;
		cond_resched();
	}
	return true;
}

/* Uses the largest chunks, up to the order asked for, that divide the ring and can be allocated. */
static bool allocate_data(struct dstrace_rings *rings)
{
	struct dstrace_area *area = &rings->sink.area;
	size_t count = rings->spec.data_size >> PAGE_SHIFT;
	unsigned int order = rings->spec.chunk_order;

	rings->pages = kvmalloc_array(count, sizeof(*rings->pages), GFP_KERNEL_ACCOUNT);
	if (!rings->pages)
		return false;
	while (order && (count % BIT(order) || count >> order < MIN_CHUNKS))
		order--;
	while (!allocate_chunks(rings->pages, count, order))
		if (!order--)
			return false;

	area->base = vmap(rings->pages, count, VM_MAP, PAGE_KERNEL);
	area->size = rings->spec.data_size;
	area->chunk_order = order;
	area->circular = rings->spec.overwrite_data;
	if (!area->base)
		free_pages_of(rings->pages, count);
	return area->base;
}

static void free_memory(struct dstrace_rings *rings)
{
	if (rings->sink.area.base) {
		vunmap(rings->sink.area.base);
		free_pages_of(rings->pages, rings->spec.data_size >> PAGE_SHIFT);
	}
	kvfree(rings->pages);
	vfree(rings->control);
	kfree(rings);
}

static struct dstrace_rings *allocate_rings(const struct dstrace_rings_spec *spec)
{
	struct dstrace_rings *rings = kzalloc(sizeof(*rings), GFP_KERNEL_ACCOUNT);

	if (!rings)
		return NULL;
	rings->spec = *spec;
	rings->control = __vmalloc(PAGE_SIZE + spec->log_size, GFP_KERNEL_ACCOUNT | __GFP_ZERO |
				   __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	if (rings->control && allocate_data(rings))
		return rings;
	free_memory(rings);
	return NULL;
}

struct dstrace_rings *dstrace_rings_create(const struct dstrace_rings_spec *spec,
					   struct dstrace_refusal *why)
{
	size_t size = total_size(spec);
	struct dstrace_rings *rings;
	int err;

	err = dstrace_quota_charge(&spec->quota, size, why);
	if (err)
		return ERR_PTR(err);

	rings = allocate_rings(spec);
	if (!rings) {
		dstrace_quota_uncharge(&spec->quota, size);
		return ERR_PTR(dstrace_refuse(why, -ENOMEM,
					      "the kernel has no %zu KiB to spare for trace buffers; ask for smaller ones%s",
					      size / SZ_1K, MORE_MEMORY));
	}

	kref_init(&rings->kref);
	if (spec->pause)
		get_task_struct(spec->pause);
	rings->control->size = sizeof(*rings->control);
	rings->data = (struct dstrace_ring) {
		.base		= rings->sink.area.base,
		.size		= spec->data_size,
		.record_size	= spec->backend->record_size,
		.overwrite	= spec->overwrite_data,
		.shared		= &rings->control->data,
	};
	rings->log = (struct dstrace_ring) {
		.base		= (void *)rings->control + PAGE_SIZE,
		.size		= spec->log_size,
		.record_size	= DSTRACE_LOG_RECORDS,
		.overwrite	= spec->overwrite_log,
		.shared		= &rings->control->log,
	};
	return rings;
}

static void free_rings(struct kref *kref)
{
	struct dstrace_rings *rings = container_of(kref, struct dstrace_rings, kref);

	dstrace_quota_uncharge(&rings->spec.quota, total_size(&rings->spec));
	if (rings->spec.pause)
		put_task_struct(rings->spec.pause);
	free_memory(rings);
}

void dstrace_rings_put(struct dstrace_rings *rings)
{
	kref_put(&rings->kref, free_rings);
}

static void mapping_opens(struct vm_area_struct *vma)
{
	struct dstrace_rings *rings = vma->vm_private_data;

	kref_get(&rings->kref);
}

static void mapping_closes(struct vm_area_struct *vma)
{
	dstrace_rings_put(vma->vm_private_data);
}

static const struct vm_operations_struct mapping_ops = {
	.open	= mapping_opens,
	.close	= mapping_closes,
};

int dstrace_rings_mmap(struct dstrace_rings *rings, unsigned int region,
		       struct vm_area_struct *vma)
{
	size_t length = vma->vm_end - vma->vm_start;
	size_t size = PAGE_SIZE, offset;
	void *base = rings->control;
	int err;

	if (region > DSTRACE_REGION_LOG || !(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;
	if (region != DSTRACE_REGION_CONTROL) {
		struct dstrace_ring *ring = region == DSTRACE_REGION_DATA ? &rings->data :
									    &rings->log;

		/* We read record sizes back from the log, so the reader must not write it. */
		if (vma->vm_flags & VM_WRITE)
			return -EPERM;
		vm_flags_clear(vma, VM_MAYWRITE);
		base = ring->base;
		size = ring->size;
	}
	if (length != size && (length != 2 * size || region == DSTRACE_REGION_CONTROL))
		return -EINVAL;

	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	for (offset = 0; offset < length; offset += PAGE_SIZE) {
		err = vm_insert_page(vma, vma->vm_start + offset,
				     vmalloc_to_page(base + offset % size));
		if (err)
			return err;
	}
	vma->vm_private_data = rings;
	vma->vm_ops = &mapping_ops;
	mapping_opens(vma);
	return 0;
}
