// SPDX-License-Identifier: GPL-2.0
/* The lock guards what follows it. The texts from @written up to @added are the thread's. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scribe.h"

#define TEXTS 8

struct scribe {
	int fd;
	size_t most;
	pthread_t thread;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t added;
	size_t written;
	bool ending;
	int failure;
	size_t sizes[TEXTS];
	char bytes[];
};

int write_all(int fd, const char *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, bytes + done, size - done);

		/* A traced program may have left the shared descriptor non-blocking. */
		if (written >= 0)
			done += written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			return errno;
	}
	return 0;
}

static void *write_texts(void *argument)
{
	struct scribe *scribe = argument;

	pthread_mutex_lock(&scribe->lock);
	while (!scribe->failure && (!scribe->ending || scribe->written < scribe->added)) {
		size_t slot = scribe->written % TEXTS;
		int failure;

		if (scribe->written == scribe->added) {
			pthread_cond_wait(&scribe->changed, &scribe->lock);
			continue;
		}
		pthread_mutex_unlock(&scribe->lock);
		failure = write_all(scribe->fd, scribe->bytes + slot * scribe->most,
				    scribe->sizes[slot]);
		pthread_mutex_lock(&scribe->lock);
		scribe->failure = failure;
		scribe->written++;
		pthread_cond_signal(&scribe->changed);
	}
	pthread_mutex_unlock(&scribe->lock);
	return NULL;
}

/* /dev/null takes no time, and messages must keep their place in what shares a file with them. */
static bool gains_by_thread(int fd)
{
	struct stat file, messages;

	return !fstat(fd, &file) && !S_ISCHR(file.st_mode) &&
	       (fstat(STDERR_FILENO, &messages) || messages.st_dev != file.st_dev ||
		messages.st_ino != file.st_ino);
}

struct scribe *scribe_open(int fd, size_t most)
{
	struct scribe *scribe = gains_by_thread(fd) ? malloc(sizeof(*scribe) + TEXTS * most) : NULL;

	if (!scribe)
		return NULL;
	*scribe = (struct scribe){ .fd = fd,
				   .most = most,
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	if (!pthread_create(&scribe->thread, NULL, write_texts, scribe))
		return scribe;
	free(scribe);
	return NULL;
}

int scribe_add(struct scribe *scribe, const char *bytes, size_t size)
{
	size_t slot = scribe->added % TEXTS;
	int failure;

	pthread_mutex_lock(&scribe->lock);
	while (!scribe->failure && scribe->added - scribe->written == TEXTS)
		pthread_cond_wait(&scribe->changed, &scribe->lock);
	failure = scribe->failure;
	pthread_mutex_unlock(&scribe->lock);
	if (failure)
		return failure;
	memcpy(scribe->bytes + slot * scribe->most, bytes, size);
	scribe->sizes[slot] = size;
	pthread_mutex_lock(&scribe->lock);
	scribe->added++;
	pthread_cond_signal(&scribe->changed);
	pthread_mutex_unlock(&scribe->lock);
	return 0;
}

int scribe_close(struct scribe *scribe)
{
	int failure;

	pthread_mutex_lock(&scribe->lock);
	scribe->ending = true;
	pthread_cond_signal(&scribe->changed);
	pthread_mutex_unlock(&scribe->lock);
	pthread_join(scribe->thread, NULL);
	failure = scribe->failure;
	free(scribe);
	return failure;
}
