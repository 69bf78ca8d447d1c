// SPDX-License-Identifier: GPL-2.0
/*
 * The memory of a tracer's rings. It lives, and stays charged, while the
 * tracer, a mapping or a paused task refers to it.
 */
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "core/compat.h"
#include "core/rings.h"

static size_t total_size(const struct dstrace_rings_spec *spec)
{
	return PAGE_SIZE + spec->data_size + spec->log_size;
}

struct dstrace_rings *dstrace_rings_create(const struct dstrace_rings_spec *spec,
					   struct dstrace_refusal *why)
{
	size_t size = total_size(spec);
	struct dstrace_rings *rings;
	void *memory;
	int err;

	err = dstrace_quota_charge(&spec->quota, size, why);
	if (err)
		return ERR_PTR(err);

	rings = kzalloc(sizeof(*rings), GFP_KERNEL_ACCOUNT);
	memory = __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN |
				 __GFP_RETRY_MAYFAIL);
	if (!rings || !memory) {
		vfree(memory);
		kfree(rings);
		dstrace_quota_uncharge(&spec->quota, size);
		return ERR_PTR(dstrace_refuse(why, -ENOMEM,
					      "the kernel has no %zu KiB to spare for trace buffers; ask for smaller ones",
					      size / SZ_1K));
	}

	kref_init(&rings->kref);
	rings->spec = *spec;
	if (spec->pause)
		get_task_struct(spec->pause);
	rings->control = memory;
	rings->control->size = sizeof(*rings->control);
	rings->data = (struct dstrace_ring) {
		.base		= memory + PAGE_SIZE,
		.size		= spec->data_size,
		.record_size	= spec->record_size,
		.overwrite	= spec->overwrite_data,
		.shared		= &rings->control->data,
	};
	rings->log = (struct dstrace_ring) {
		.base		= memory + PAGE_SIZE + spec->data_size,
		.size		= spec->log_size,
		.record_size	= DSTRACE_LOG_RECORDS,
		.overwrite	= spec->overwrite_log,
		.shared		= &rings->control->log,
	};
	dstrace_rings_init_sink(rings);
	return rings;
}

static void free_rings(struct kref *kref)
{
	struct dstrace_rings *rings = container_of(kref, struct dstrace_rings, kref);

	vfree(rings->control);
	dstrace_quota_uncharge(&rings->spec.quota, total_size(&rings->spec));
	if (rings->spec.pause)
		put_task_struct(rings->spec.pause);
	kfree(rings);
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

		/* We read record sizes back from the log, so it must stay ours. */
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
