// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "model/object_file.h"
#include "base/error.h"
#include "model/finder.h"

static const char *consequence(const struct machine *machine)
{
	return machine->needs_code ? "Its code is shown as gaps" : "Its code is shown as offsets";
}

static bool has_build_id(Elf *elf, const struct build_id *wanted)
{
	struct build_id id;

	build_id_from_binary(&id, elf);
	return build_id_equal(&id, wanted);
}

static bool is_later(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec != b->tv_sec ? a->tv_sec > b->tv_sec : a->tv_nsec > b->tv_nsec;
}

static int open_file(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error)
{
	const char *gain = machine->needs_code ? "its branches" : "names";
	struct stat status;

	file->elf = binary_open(object->path, &status);
	if (!file->elf)
		return dstrace_fail(error, -errno, "cannot read %s: %s. %s.", object->path,
				    errno == ENOEXEC ? "it is no ELF file" : strerror(errno),
				    consequence(machine));
	if (object->build_id.size && !has_build_id(file->elf, &object->build_id))
		return dstrace_fail(
			error, -ESTALE,
			"%s has changed since it was recorded: its build id differs. %s; put the recorded build back for %s.",
			object->path, consequence(machine), gain);
	if (!object->build_id.size && machine->finder && machine->finder->recorded.tv_sec &&
	    is_later(&status.st_mtim, &machine->finder->recorded))
		return dstrace_fail(
			error, -ESTALE,
			"%s is newer than the recording, which has no build id for it. %s; record again for %s.",
			object->path, consequence(machine), gain);
	return 0;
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
	size_t size;
	void *copy;

	for (size_t i = 0; i < machine->vdso_images.count; i++) {
		const struct bytes *saved = &machine->vdso_images.at[i];

		/* libelf may write to it. */
		copy = malloc(saved->size);
		if (copy && try_vdso(file, memcpy(copy, saved->at, saved->size), saved->size,
				     &object->build_id))
			return 0;
	}
	/* perf saves no image, but it may have recorded on this kernel. */
	copy = binary_copy_vdso(&size);
	if (try_vdso(file, copy, size, &object->build_id))
		return 0;
	return dstrace_fail(error, -ESTALE, "the recording has no copy of its %s. %s.",
			    object->path, consequence(machine));
}

int object_file_open(struct object_file *file, const struct object *object,
		     const struct machine *machine, struct dstrace_error *error)
{
	int err =
		(object->kind == OBJECT_VDSO ? open_vdso : open_file)(file, object, machine, error);

	if (err)
		object_file_close(file);
	return err;
}

void object_file_close(struct object_file *file)
{
	elf_end(file->elf);
	free(file->memory);
	*file = (struct object_file){ 0 };
}
