// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "keep/mapped_file.h"
#include "perf_file/file_notes.h"
#include "perf_write/save_mapping.h"
#include "perf_write/vdso32.h"

/* A vDSO of the other width differs from ours, so it comes from the kernel or the process. */
static void *copy_their_vdso(pid_t pid, const struct dstrace_writer_mapping *mapping, size_t *size)
{
	struct iovec theirs = { (void *)(uintptr_t)mapping->start, mapping->length };
	struct iovec ours = { NULL, mapping->length };

	if (mapping->length < sizeof(Elf64_Ehdr) || mapping->length > NOTE_BYTES_MAX ||
	    (uintptr_t)mapping->start != mapping->start)
		return NULL;
	ours.iov_base = malloc(ours.iov_len);
	if (ours.iov_base &&
	    (process_vm_readv(pid, &ours, 1, &theirs, 1, 0) == (ssize_t)ours.iov_len ||
	     vdso32_fetch(ours.iov_base, ours.iov_len))) {
		*size = binary_image_size(ours.iov_base);
		if (*size && *size <= ours.iov_len)
			return ours.iov_base;
	}
	free(ours.iov_base);
	return NULL;
}

/* Saves each image once. A reader finds it by the build id of the mapping. */
static const struct build_id *save_vdso(struct sink *sink, struct saved_files *files, pid_t pid,
					const struct dstrace_writer_mapping *mapping)
{
	bool narrow = mapping->start <= UINT32_MAX;
	struct build_id *id = narrow ? &files->vdso32 : &files->vdso64;
	size_t size;
	void *image;
	Elf *elf;

	if (id->size)
		return id;
	image = narrow == (sizeof(void *) == sizeof(uint32_t))
			? binary_copy_vdso(&size)
			: copy_their_vdso(pid, mapping, &size);
	elf = image && size <= NOTE_BYTES_MAX ? binary_open_image(image, size) : NULL;
	if (elf) {
		build_id_from_binary(id, elf);
		elf_end(elf);
	}
	if (id->size)
		sink_put_bytes_note(sink, NOTE_VDSO, image, size);
	free(image);
	return id;
}

static bool says_deleted(const char *path)
{
	size_t length = strlen(path);

	return length >= strlen(DELETED) && !strcmp(path + length - strlen(DELETED), DELETED);
}

/* It is usual to write to a file of data. */
static bool is_lost(const struct identity *identity, const struct dstrace_writer_mapping *mapping)
{
	return identity->verdict == FILE_GONE ||
	       (identity->verdict == FILE_WRITTEN && (mapping->prot & PROT_EXEC));
}

void saved_files_begin(struct saved_files *files)
{
	files->keeper = keeper_thread_open();
}

void save_mapping(struct sink *sink, struct saved_files *files, const struct dstrace_origin *at,
		  const struct dstrace_writer_mapping *mapping)
{
	const char *path = mapping->path && *mapping->path ? mapping->path : PATH_ANONYMOUS;
	struct mmap2_record record = {
		.range = { at->pid, at->tid, mapping->start, mapping->length, mapping->offset },
		.prot = mapping->prot,
		.flags = mapping->flags,
	};
	uint16_t misc = PERF_RECORD_MISC_USER |
			(mapping->prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);
	struct build_id id = { 0 };
	struct note_file note = { 0 };
	struct identity identity;
	char marked[PATH_MAX];

	if (!files->keeper) {
		sink->failure = -ENOMEM;
		return;
	}
	note.ticket = keeper_thread_identify(files->keeper, at, mapping, &identity);
	if (!strcmp(path, PATH_VDSO)) {
		id = *save_vdso(sink, files, at->pid, mapping);
	} else if (identity.verdict == FILE_KNOWN) {
		id = identity.id.build_id;
		memcpy(note.digest, identity.id.digest.bytes, sizeof(note.digest));
	} else if (is_lost(&identity, mapping) && !says_deleted(path)) {
		/* The kernel's mark keeps every reader from the file that is there now. */
		(void)snprintf(marked, sizeof(marked), "%s" DELETED, path);
		path = marked;
	}
	if (id.size) {
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		record.build_id_size = id.size;
		memcpy(record.build_id, id.bytes, sizeof(record.build_id));
	} else {
		record.major = mapping->major;
		record.minor = mapping->minor;
		record.inode = mapping->inode;
	}
	if (mapping_has_file(mapping)) {
		sink_index_next(sink);
		sink_put_note(sink, at, NOTE_FILE, &note, sizeof(note));
	}
	sink_index_next(sink);
	sink_put_event(sink, at, PERF_RECORD_MMAP2, misc, &record, sizeof(record), path);
}

static void put_jit_map(struct sink *sink, const struct jit_names *names)
{
	struct dstrace_origin at = { .pid = names->pid, .tid = names->pid, .cpu = -1 };
	struct {
		uint64_t size;
		char bytes[32 << 10];
	} note;

	for (size_t done = 0; done < names->size; done += note.size) {
		note.size = MIN(names->size - done, sizeof(note.bytes));
		memset(note.bytes, 0, sink_padded(note.size));
		memcpy(note.bytes, (const char *)names->packed + done, note.size);
		sink_index_next(sink);
		sink_put_note(sink, &at, NOTE_JIT_MAP, &note,
			      sizeof(note.size) + sink_padded(note.size));
	}
}

static void put_late_file(struct sink *sink, const struct late_identity *late)
{
	const struct file_id *id = &late->identity.id;
	struct note_late_file note = { .file.ticket = late->ticket,
				       .build_id_size = id->build_id.size };

	memcpy(note.file.digest, id->digest.bytes, sizeof(note.file.digest));
	memcpy(note.build_id, id->build_id.bytes, sizeof(note.build_id));
	sink_index_next(sink);
	sink_put_note(sink, NULL, NOTE_LATE_FILE, &note, sizeof(note));
}

void saved_files_put_news(struct saved_files *files, struct sink *sink)
{
	struct late_identity late;
	struct jit_names names;

	while (keeper_thread_next_late(files->keeper, &late)) {
		if (late.identity.verdict == FILE_KNOWN)
			put_late_file(sink, &late);
	}
	while (keeper_thread_next_names(files->keeper, &names)) {
		put_jit_map(sink, &names);
		free(names.packed);
	}
}

void saved_files_finish(struct saved_files *files, struct sink *sink)
{
	if (!files->keeper)
		return;
	keeper_thread_poll(files->keeper, true);
	saved_files_put_news(files, sink);
}

void saved_files_free(struct saved_files *files)
{
	keeper_thread_close(files->keeper);
}
