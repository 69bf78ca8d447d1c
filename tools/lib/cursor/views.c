// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The calls of <dstrace/code.h>. */
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <dstrace/code.h>

#include "base/error.h"
#include "cursor/cursor.h"
#include "debug/separate.h"
#include "model/object_file.h"
#include "store/source_list.h"

static struct dstrace_view make_view(const struct machine *machine, pid_t pid, uint64_t position,
				     const struct dstrace_space *space)
{
	return (struct dstrace_view){
		.space = space,
		.position = position,
		.version = versions_unchanged_since(&machine->versions, position),
		.pid = pid,
	};
}

bool dstrace_process_view(struct dstrace_trace *trace, pid_t pid, size_t index,
			  struct dstrace_view *view)
{
	const history_t *spaces = table_get(&trace->machine.spaces_by_pid, pid);

	if (!spaces || index >= spaces->count)
		return false;
	*view = make_view(&trace->machine, pid, spaces->at[index].position,
			  spaces->at[index].value);
	view->begins = spaces->at[index].begins;
	return true;
}

const char *dstrace_thread_name_at(const struct dstrace_trace *trace,
				   const struct dstrace_thread *thread, uint64_t position)
{
	return task_name_at(trace->machine.tasks.at[thread->index], position);
}

void dstrace_cursor_view(const struct dstrace_cursor *cursor, struct dstrace_view *view)
{
	*view = make_view(&cursor->trace->machine, cursor->step.pid, cursor->step.position,
			  cursor->item.space);
}

uint64_t dstrace_cursor_last_address(const struct dstrace_cursor *cursor)
{
	return cursor->last_address;
}

bool dstrace_space_mapping(const struct dstrace_space *space, uint64_t address,
			   struct dstrace_mapping *mapping)
{
	const struct dstrace_space *found = space_find(space, address), *next;

	found = found ?: space_above(space, address);
	while (found && !found->object)
		found = space_above(space, found->start);
	if (!found)
		return false;
	next = space_above(space, found->start);
	*mapping = (struct dstrace_mapping){
		.start = found->start,
		.end = next ? next->start : UINT64_MAX,
		.offset = found->offset,
		.object = found->object->index,
		.path = found->object->kind == OBJECT_ANONYMOUS ? NULL : found->object->path,
	};
	return true;
}

size_t dstrace_view_read(struct dstrace_trace *trace, const struct dstrace_view *view,
			 uint64_t address, void *bytes, size_t size)
{
	const struct code_view code_view = { view->space, view->pid, view->position };
	size_t done = 0;

	while (done < size && trace_open_code(trace)) {
		struct fetch fetch;

		if (!code_fetch(trace->code, &code_view, address + done, &fetch) || !fetch.size)
			break;
		memcpy((char *)bytes + done, fetch.bytes, MIN(fetch.size, size - done));
		done += MIN(fetch.size, size - done);
	}
	return done;
}

/* A vDSO is kept in memory. */
static int copy_image(Elf *elf, struct part *part, struct dstrace_error *error)
{
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);

	*part = (struct part){ memfd_create("vdso", MFD_CLOEXEC), 0, size };
	if (part->fd >= 0 && write(part->fd, bytes, size) == (ssize_t)size)
		return 0;
	part_close(part);
	return dstrace_fail(error, -EIO, "cannot copy the vDSO: %s", strerror(errno));
}

static bool open_debug_file(struct part *part, const struct object_file *file,
			    const struct object *object, const struct machine *machine)
{
	struct debug_search search = object_debug_search(file, object, machine);

	return !debug_section(file->elf, ".debug_info") &&
	       separate_open_part(part, file->elf, &search);
}

int dstrace_space_open_file(const struct dstrace_trace *trace, const struct dstrace_space *space,
			    uint64_t address, enum dstrace_file_kind kind,
			    struct dstrace_file *file, struct dstrace_error *error)
{
	const struct dstrace_space *mapping = space_find(space, address);
	const struct object *object = mapping ? mapping->object : NULL;
	const struct machine *machine = &trace->machine;
	struct object_file opened;
	struct part part = { .fd = -1 };
	int err;

	if (!object || (object->kind != OBJECT_FILE && object->kind != OBJECT_VDSO))
		return dstrace_fail(error, -ENOENT, "no file is mapped at that address");
	if (kind == DSTRACE_FILE_PROGRAM && object->kind == OBJECT_FILE)
		err = object_file_find(&opened, &part, object, machine, error);
	else
		err = object_file_open(&opened, object, machine, error);
	if (err)
		return err;
	if (kind == DSTRACE_FILE_PROGRAM && object->kind == OBJECT_VDSO)
		err = copy_image(opened.elf, &part, error);
	else if (kind != DSTRACE_FILE_PROGRAM && !open_debug_file(&part, &opened, object, machine))
		err = dstrace_fail(error, -ENOENT, "%s has no separate debug file", object->path);
	object_file_close(&opened);
	if (!err)
		*file = (struct dstrace_file){ part.offset, part.size, part.fd };
	return err;
}

void dstrace_space_kept_sources(const struct dstrace_trace *trace,
				const struct dstrace_space *space, uint64_t address,
				void (*report)(void *context, const char *path, const char *text,
					       size_t size),
				void *context)
{
	const struct dstrace_space *mapping = space_find(space, address);
	bool found = !mapping || mapping->object->kind != OBJECT_FILE;

	for (unsigned int place = 0; place < KEPT_PLACES && !found; place++) {
		struct mapped_part list = { 0 };
		struct listed_source source;
		struct part part;

		if (finder_open_kept(trace->machine.finder, place, mapping->object, MEMBER_SOURCES,
				     &part))
			continue;
		if (part_map(&part, &list))
			list = (struct mapped_part){ 0 };
		for (size_t at = 0; source_list_next(&list, &at, &source);) {
			struct digest digest = digest_of(source.text, source.header.text_size);

			if (!digest_equal(&digest, &source.header.digest))
				continue;
			found = true;
			report(context, source.path, source.text, source.header.text_size);
		}
		part_unmap(&list);
		part_close(&part);
	}
}
