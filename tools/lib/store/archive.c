// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "store/archive.h"

int archive_open(struct archive *archive, int fd, uint64_t *size)
{
	struct part whole = { .fd = fd, .size = *size };
	uint64_t end = *size - sizeof(struct archive_footer);
	struct archive_member member;
	struct archive_footer footer;

	if (part_read(&whole, end, &footer, sizeof(footer)) ||
	    memcmp(footer.magic, ARCHIVE_MAGIC, sizeof(footer.magic)) != 0 ||
	    footer.recording_size > end ||
	    footer.members > (end - footer.recording_size) / sizeof(member))
		return 0;
	*size = footer.recording_size;
	if (!footer.members)
		return 0;
	archive->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (archive->fd < 0)
		return -errno;
	for (uint64_t at = end - footer.members * sizeof(member); at < end; at += sizeof(member)) {
		int err = part_read(&whole, at, &member, sizeof(member));

		member.name[sizeof(member.name) - 1] = '\0';
		if (err || !array_add(&archive->members, member)) {
			if (!archive->members.count)
				close(archive->fd);
			return err ?: -ENOMEM;
		}
	}
	return 0;
}

static const struct archive_member *find(const struct archive_member *members, size_t count,
					 const char *key, const char *member)
{
	char name[sizeof(members->name)];

	(void)snprintf(name, sizeof(name), "%s/%s", key, member);
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(members[i].name, name))
			return &members[i];
	}
	return NULL;
}

int archive_open_member(const struct archive *archive, const char *key, const char *member,
			struct part *part)
{
	const struct archive_member *found =
		find(archive->members.at, archive->members.count, key, member);
	struct digest digest;

	*part = (struct part){ .fd = -1 };
	if (!found)
		return -ENOENT;
	if (found->offset % ARCHIVE_ALIGNMENT ||
	    digest_of_part(&(struct part){ archive->fd, found->offset, found->size }, &digest) ||
	    !digest_equal(&digest, &found->digest))
		return -EBADMSG;
	*part = (struct part){ fcntl(archive->fd, F_DUPFD_CLOEXEC, 0), found->offset, found->size };
	return part->fd < 0 ? -errno : 0;
}

void archive_close(struct archive *archive)
{
	if (archive->members.count)
		close(archive->fd);
	free(archive->members.at);
	*archive = (struct archive){ 0 };
}

static void put(struct archive_writer *writer, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size && !writer->failure;) {
		ssize_t wrote = TEMP_FAILURE_RETRY(
			write(writer->fd, (const char *)bytes + done, size - done));

		if (wrote <= 0)
			writer->failure = wrote ? -errno : -ENOSPC;
		else
			done += wrote;
	}
	writer->written += size;
}

void archive_put_recording(struct archive_writer *writer, const void *bytes, size_t size)
{
	put(writer, bytes, size);
	writer->recording_size = writer->written;
}

bool archive_has(const struct archive_writer *writer, const char *key, const char *member)
{
	return find(writer->members.at, writer->members.count, key, member);
}

void archive_put(struct archive_writer *writer, const char *key, const char *member,
		 const struct part *part)
{
	struct archive_member entry = { .size = part->size };
	char buffer[16 * ARCHIVE_ALIGNMENT] = { 0 };

	put(writer, buffer, -writer->written % ARCHIVE_ALIGNMENT);
	entry.offset = writer->written;
	(void)snprintf(entry.name, sizeof(entry.name), "%s/%s", key, member);
	writer->failure = writer->failure ?: digest_of_part(part, &entry.digest);
	for (uint64_t at = 0; at < part->size && !writer->failure; at += sizeof(buffer)) {
		size_t size = MIN(part->size - at, sizeof(buffer));

		writer->failure = part_read(part, at, buffer, size);
		put(writer, buffer, size);
	}
	if (!writer->failure && !array_add(&writer->members, entry))
		writer->failure = -ENOMEM;
}

int archive_finish(struct archive_writer *writer)
{
	struct archive_footer footer = { .recording_size = writer->recording_size,
					 .members = writer->members.count };

	memcpy(footer.magic, ARCHIVE_MAGIC, sizeof(footer.magic));
	put(writer, writer->members.at, writer->members.count * sizeof(*writer->members.at));
	put(writer, &footer, sizeof(footer));
	free(writer->members.at);
	return writer->failure;
}
