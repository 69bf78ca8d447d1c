// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "model/finder.h"

void finder_open(struct finder *finder)
{
	*finder = (struct finder){ .sysroot = OUR_ROOT };
	for (enum cache_place place = 0; place < CACHE_PLACES; place++)
		cache_open(&finder->caches[place], place);
}

void finder_close(struct finder *finder)
{
	for (enum cache_place place = 0; place < CACHE_PLACES; place++)
		cache_close(&finder->caches[place]);
	if (finder->sysroot != OUR_ROOT)
		close(finder->sysroot);
	archive_close(&finder->archive);
	for (size_t i = 0; i < finder->jit_parts.count; i++)
		free(finder->jit_parts.at[i].bytes.at);
	free(finder->jit_parts.at);
}

void object_key(const struct object *object, char key[FILE_KEY_SIZE])
{
	struct file_id id = { object->build_id, object->proof.digest };

	if (!id.build_id.size && !digest_is_set(&id.digest)) {
		id.digest = digest_of(object->path, strlen(object->path));
		for (size_t i = 0; i < sizeof(object->proof.inode); i++)
			id.digest.bytes[i] ^= object->proof.inode >> 8 * i;
	}
	file_id_key(&id, key);
}

int finder_open_kept(const struct finder *finder, unsigned int place, const struct object *object,
		     const char *member, struct part *part)
{
	char key[FILE_KEY_SIZE];

	*part = (struct part){ .fd = -1 };
	if (!finder)
		return -ENOENT;
	object_key(object, key);
	if (!place)
		return archive_open_member(&finder->archive, key, member, part);
	/* perf and dstrace 0.1 record no digest. */
	if (object->build_id.size && !digest_is_set(&object->proof.digest))
		key[FILE_KEY_BUILD_ID] = '\0';
	return cache_open_member(&finder->caches[place - 1], key, member, part);
}

void finder_remove_kept(const struct finder *finder, unsigned int place,
			const struct object *object)
{
	char key[FILE_KEY_SIZE], name[PATH_MAX];

	object_key(object, key);
	(void)snprintf(name, sizeof(name), "%s/" MEMBER_PROGRAM, key);
	if (place)
		unlinkat(finder->caches[place - 1].fd, name, 0);
}

int finder_open_perfs(const struct object *object, const char *name, struct part *part)
{
	/* perf may have recorded no size, so try those of SHA-1, MD5 and xxHash. */
	const uint8_t sizes[] = { object->build_id.size, 16, 8 };
	const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
	char digits[FILE_KEY_SIZE], path[PATH_MAX];
	int err = -ENOENT;

	*part = (struct part){ .fd = -1 };
	for (size_t i = 0; err && sizes[0] && (chosen || home) && i < sizeof(sizes); i++) {
		format_hex(digits, object->build_id.bytes, sizes[i]);
		(void)snprintf(path, sizeof(path), "%s%s/.build-id/%.2s/%s/%s", chosen ?: home,
			       chosen ? "" : "/.debug", digits, digits + 2, name);
		err = part_open(part, OUR_ROOT, path, NULL);
	}
	return err;
}
