// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#include "base/clock.h"
#include "base/error.h"
#include "debug/server.h"
#include "model/finder.h"
#include "model/object_file.h"

static const char *consequence(const struct machine *machine)
{
	return machine->needs_code ? "Its code is shown as gaps" : "Its code is shown as offsets";
}

static const char *gain(const struct machine *machine)
{
	return machine->needs_code ? "its branches" : "names";
}

static int sysroot_of(const struct machine *machine)
{
	return machine->finder ? machine->finder->sysroot : OUR_ROOT;
}

static const struct dstrace_file_watcher *watcher_of(const struct machine *machine)
{
	static const struct dstrace_file_watcher nobody;

	return machine->finder ? &machine->finder->watcher : &nobody;
}

static bool has_build_id(Elf *elf, const struct build_id *wanted)
{
	struct build_id id;

	build_id_from_binary(&id, elf);
	return build_id_equal(&id, wanted);
}

static bool has_digest(const struct part *part, Elf *elf, const struct object *object)
{
	struct file_id id;

	return !file_id_read(&id, part, elf) &&
	       file_id_fits(&id, &(struct file_id){ object->build_id, object->proof.digest });
}

static bool has_id(const struct object *object)
{
	return object->build_id.size || digest_is_set(&object->proof.digest);
}

/* Maps @part, which @opened says is open, or else closes it. -ESTALE if it is another build. */
static int try_part(struct object_file *file, struct part *part, int opened,
		    const struct object *object)
{
	int err = opened ?: part_map_elf(part, &file->mapped);

	file->elf = file->mapped.elf;
	if (!err &&
	    ((object->build_id.size && !has_build_id(file->elf, &object->build_id)) ||
	     (digest_is_set(&object->proof.digest) && !has_digest(part, file->elf, object))))
		err = -ESTALE;
	if (err) {
		object_file_close(file);
		part_close(part);
	}
	return err;
}

static bool is_another_inode(const struct part *part, const struct stat *status,
			     const struct file_proof *proof)
{
	long generation = 0;
	struct statfs system;

	/* A guest or a container that was lent our files numbers them in its own way. */
	if (!major(proof->device) && proof->device != status->st_dev)
		return false;
	/* There a mapping can have the inode of the file below. */
	if (!proof->inode || fstatfs(part->fd, &system) || system.f_type == OVERLAYFS_SUPER_MAGIC)
		return false;
	return status->st_ino != proof->inode ||
	       (proof->generation && !ioctl(part->fd, FS_IOC_GETVERSION, &generation) &&
		(uint32_t)generation != (uint32_t)proof->generation);
}

/* For an object with no id, whose file at the recorded path is open. */
static int check_circumstances(const struct part *part, const struct stat *status,
			       const struct object *object, const struct machine *machine,
			       struct dstrace_error *error)
{
	const struct finder *finder = machine->finder;

	if (!finder || !finder->recorded.tv_sec || finder->sysroot != OUR_ROOT)
		return 0;
	if (object->proof.noted)
		return dstrace_fail(
			error, -ESTALE,
			"%s could not be read as a program when it was recorded, so it may be another one now. %s; if it is the same, add --sysroot / for %s.",
			object->path, consequence(machine), gain(machine));
	if (time_is_later(&status->st_mtim, &finder->recorded))
		return dstrace_fail(
			error, -ESTALE,
			"%s is newer than the recording, which has no build id for it. %s; record again for %s.",
			object->path, consequence(machine), gain(machine));
	if (is_another_inode(part, status, &object->proof))
		return dstrace_fail(
			error, -ESTALE,
			"%s is not the file that was mapped, and the recording has no build id for it. %s; if it is a copy of that, add --sysroot / for %s.",
			object->path, consequence(machine), gain(machine));
	return 0;
}

static int open_at_path(struct object_file *file, struct part *part, int root,
			const struct object *object, const struct machine *machine,
			struct dstrace_error *error)
{
	struct stat status;
	int err = try_part(file, part, part_open(part, root, object->path, &status), object);

	if (err == -ESTALE)
		return dstrace_fail(
			error, err,
			"%s has changed since it was recorded, and no copy was kept. %s; put the recorded build back for %s.",
			object->path, consequence(machine), gain(machine));
	/* A JIT's file, say. */
	if (err == -ENOEXEC)
		return dstrace_fail(error, err, "cannot read %s%s: it is no ELF file. %s%s.",
				    object->path, root == OUR_ROOT ? "" : " in the sysroot",
				    consequence(machine),
				    machine->needs_code ? ", unless the recording has a copy" : "");
	if (err)
		return dstrace_fail(error, err, "cannot read %s%s: %s. %s.", object->path,
				    root == OUR_ROOT ? "" : " in the sysroot", strerror(-err),
				    consequence(machine));
	err = has_id(object) ? 0 : check_circumstances(part, &status, object, machine, error);
	if (err) {
		object_file_close(file);
		part_close(part);
	} else {
		file->built = status.st_mtim;
	}
	return err;
}

/* -EBADMSG if the archive has a damaged copy. */
static int open_kept(struct object_file *file, struct part *part, unsigned int place,
		     const struct object *object, const struct machine *machine)
{
	int opened = finder_open_kept(machine->finder, place, object, MEMBER_PROGRAM, part);
	int err = try_part(file, part, opened, object);

	/* So that the next recording keeps it again. */
	if (!opened && (err == -ESTALE || err == -ENOEXEC))
		finder_remove_kept(machine->finder, place, object);
	return err;
}

static bool open_cached(struct object_file *file, struct part *part, const struct object *object,
			const struct machine *machine)
{
	for (unsigned int place = 1; place < KEPT_PLACES; place++) {
		if (!open_kept(file, part, place, object, machine))
			return true;
	}
	return false;
}

/*
 * With a digest the cache comes before the path, where the file could be rebuilt while we have it
 * mapped. With none it comes after, since it may have several files with that build id.
 */
static int search(struct object_file *file, struct part *part, const struct object *object,
		  const struct machine *machine, struct dstrace_error *error)
{
	const struct server_request request = { SERVED_PROGRAM, &object->build_id, object->path,
						watcher_of(machine) };
	struct dstrace_error problem = DSTRACE_ERROR_INIT;
	bool exact = digest_is_set(&object->proof.digest);
	int root = sysroot_of(machine), archived = open_kept(file, part, 0, object, machine);

	if (!archived || (exact && open_cached(file, part, object, machine)) ||
	    !open_at_path(file, part, root, object, machine, &problem) ||
	    (!exact && open_cached(file, part, object, machine)))
		return 0;
	if (has_id(object) &&
	    ((root != OUR_ROOT && !open_at_path(file, part, OUR_ROOT, object, machine, NULL)) ||
	     !try_part(file, part, finder_open_perfs(object, "elf", part), object) ||
	     !try_part(file, part, server_fetch(&request, part), object)))
		return 0;
	if (archived == -EBADMSG)
		return dstrace_fail(
			error, -EBADMSG,
			"the archive's copy of %s is damaged. %s; copy the archive again.",
			object->path, consequence(machine));
	return dstrace_fail(error, problem.code, "%s", problem.message);
}

int object_file_find(struct object_file *file, struct part *part, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error)
{
	struct stat status;
	int err;

	*file = (struct object_file){ 0 };
	err = search(file, part, object, machine, error);
	if (!err && !part->offset && !fstat(part->fd, &status))
		file->linked = status.st_mtim;
	file->unproven =
		!err && !has_id(object) && machine->finder && machine->finder->recorded.tv_sec;
	return err;
}

/* Takes over @memory, which may be NULL. */
static bool try_vdso(struct object_file *file, void *memory, size_t size, const struct build_id *id)
{
	file->memory = memory;
	file->elf = memory ? binary_open_image(memory, size) : NULL;
	if (file->elf && id->size && has_build_id(file->elf, id))
		return true;
	object_file_close(file);
	return false;
}

static int open_vdso(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error)
{
	struct part part;
	size_t size;
	void *copy;

	*file = (struct object_file){ 0 };
	for (size_t i = 0; i < machine->vdso_images.count; i++) {
		const struct bytes *saved = &machine->vdso_images.at[i];

		/* libelf may write to it. */
		copy = malloc(saved->size);
		if (copy && try_vdso(file, memcpy(copy, saved->at, saved->size), saved->size,
				     &object->build_id))
			return 0;
	}
	/* perf puts no image in its file, but it may have recorded on this kernel. */
	copy = binary_copy_vdso(&size);
	if (try_vdso(file, copy, size, &object->build_id))
		return 0;
	if (object->build_id.size &&
	    (!try_part(file, &part,
		       finder_open_kept(machine->finder, 0, object, MEMBER_PROGRAM, &part),
		       object) ||
	     !try_part(file, &part, finder_open_perfs(object, "vdso", &part), object))) {
		part_close(&part);
		return 0;
	}
	return dstrace_fail(error, -ESTALE, "the recording has no copy of its %s. %s.",
			    object->path, consequence(machine));
}

int object_file_open(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error)
{
	struct part part;
	int err;

	if (object->kind == OBJECT_VDSO)
		return open_vdso(file, object, machine, error);
	err = object_file_find(file, &part, object, machine, error);
	if (!err)
		part_close(&part);
	return err;
}

void object_file_close(struct object_file *file)
{
	if (file->memory)
		elf_end(file->elf);
	free(file->memory);
	part_unmap(&file->mapped);
	*file = (struct object_file){ 0 };
}

/* perf's cache has the debug file, and the program as it may have been before it was stripped. */
static const char *const perfs_debug_files[] = { "debug", "elf" };

static int open_kept_member(const struct debug_search *search, unsigned int place,
			    const char *member, struct part *part)
{
	if (place < KEPT_PLACES)
		return finder_open_kept(search->store, place, search->entry, member, part);
	*part = (struct part){ .fd = -1 };
	return strcmp(member, MEMBER_DEBUG) != 0
		       ? -ENOENT
		       : finder_open_perfs(search->entry, perfs_debug_files[place - KEPT_PLACES],
					   part);
}

struct debug_search object_debug_search(const struct object_file *file, const struct object *object,
					const struct machine *machine)
{
	struct debug_search search = { .root = sysroot_of(machine),
				       .linked = file->linked,
				       .watcher = *watcher_of(machine),
				       .warn = watcher_of(machine)->warn,
				       .warn_context = watcher_of(machine)->context,
				       .open_kept = open_kept_member,
				       .kept_places = KEPT_PLACES + ARRAY_SIZE(perfs_debug_files),
				       .store = machine->finder,
				       .entry = object };

	(void)snprintf(search.path, sizeof(search.path), "%s", object->path);
	return search;
}
