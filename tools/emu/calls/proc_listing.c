// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guest.h"
#include "base/libc.h"
#include "cache/zones.h"
#include "calls/proc_listing.h"
#include "calls/waits.h"

#define LISTINGS   8
#define QUEUE_SIZE (4 * PAGE)
/* Where read() would go on. */
#define OWN_POSITION UINT64_MAX

struct progress {
	uint64_t taken;	 /* from the kernel */
	uint64_t given;	 /* to the program */
	size_t ready;	 /* the queue has whole lines so far, all for the program */
	size_t size;	 /* and then the start of another */
	bool hiding;	 /* in smaps, further lines follow that of a mapping */
	bool past_image; /* so the process is traced */
};

static struct listing {
	bool open;
	bool own;
	enum figures figures;
	pid_t id;
	int fd;
	dev_t device;
	ino_t inode;
	struct progress at;
} listings[LISTINGS];

static char queues[LISTINGS][QUEUE_SIZE];

static struct listing *find(int fd)
{
	for (unsigned int i = 0; i < LISTINGS; i++) {
		if (listings[i].open && listings[i].fd == fd)
			return &listings[i];
	}
	return NULL;
}

static bool is_still_open(struct listing *listing)
{
	struct stat file;

	listing->open = listing->open && !sys(fstat, listing->fd, &file) &&
			file.st_dev == listing->device && file.st_ino == listing->inode;
	return listing->open;
}

void listing_opened(int fd, bool own, enum figures figures, pid_t id)
{
	struct listing *place;
	struct stat file;

	if (sys(fstat, fd, &file))
		return;
	lock(&space.lock);
	place = find(fd);
	for (unsigned int i = 0; !place && i < LISTINGS; i++)
		place = is_still_open(&listings[i]) ? NULL : &listings[i];
	if (place)
		*place = (struct listing){
			true, own, figures, id, fd, file.st_dev, file.st_ino, {}
		};
	unlock(&space.lock);
}

static bool is_ours(struct listing *listing, uint64_t address)
{
	if (listing->own)
		return guest_word(address) != address || overlaps_ours(address, address + 1);
	listing->at.past_image |= address == space.image;
	return listing->at.past_image &&
	       address - space.image < POOL_DISTANCE + pool_size(space.pool);
}

static char *sift_line(struct listing *listing, char *to, const char *line, const char *end)
{
	const char *after = line;
	uint64_t address = parse_number(&after, 16);

	if (listing->figures)
		return figures_mend(to, line, end, listing->figures, listing->id);
	if (after > line)
		listing->at.hiding = is_ours(listing, address);
	return listing->at.hiding ? to : mempcpy(to, line, end - line);
}

static void sift(struct listing *listing, char *queue)
{
	static char raw[QUEUE_SIZE];
	struct progress *at = &listing->at;
	char *to = queue + at->ready, *raw_end = mempcpy(raw, to, at->size - at->ready);
	const char *line = raw;

	*raw_end = '\0';
	for (const char *end; (end = strchr(line, '\n')); line = end + 1)
		to = sift_line(listing, to, line, end + 1);
	at->ready = to - queue;
	at->size = (char *)mempcpy(to, line, raw_end - line) - queue;
}

static long refill(struct listing *listing, char *queue, size_t wanted, bool positioned)
{
	struct progress *at = &listing->at;

	while (at->ready < wanted) {
		char *end = queue + at->size;
		long got;

		/* So long a path goes through as it is. */
		if (at->size + 2 * PAGE >= QUEUE_SIZE) {
			at->ready = at->size;
			break;
		}
		got = positioned ? sys(pread64, listing->fd, end, PAGE, at->taken)
				 : sys(read, listing->fd, end, PAGE);
		if (got <= 0)
			return at->ready ? 0 : got;
		at->taken += got;
		at->size += got;
		sift(listing, queue);
	}
	return 0;
}

static void drop(struct listing *listing, char *queue, size_t size)
{
	struct progress *at = &listing->at;

	at->given += size;
	at->ready -= size;
	at->size -= size;
	memmove(queue, queue + size, at->size);
}

/* As in the kernel, the way to any other position is from the start. */
static void go_to(struct listing *listing, uint64_t position, bool positioned)
{
	char *queue = queues[listing - listings];
	struct progress *at = &listing->at;

	if (position && position == at->given)
		return;
	*at = (struct progress){};
	if (!positioned)
		sys(lseek, listing->fd, 0, SEEK_SET);
	while (at->given < position && !refill(listing, queue, 1, positioned) && at->ready)
		drop(listing, queue, MIN(at->ready, position - at->given));
	at->given = position;
}

/* Like the kernel, it gives a large read the whole lines that fit in a page. */
static long give(struct listing *listing, uint64_t to, size_t room, bool positioned)
{
	char *queue = queues[listing - listings];
	struct progress *at = &listing->at;
	long error = refill(listing, queue, MIN(room, PAGE), positioned);
	size_t size = MIN(at->ready, PAGE);

	if (error)
		return error;
	while (size && queue[size - 1] != '\n')
		size--;
	size = MIN(size ?: at->ready, room);
	if (!guest_write(to, queue, size))
		return -EFAULT;
	drop(listing, queue, size);
	return size;
}

/* False if a copy of the descriptor has moved it, other than back to the start. */
static bool is_in_step(struct listing *listing)
{
	uint64_t real = sys(lseek, listing->fd, 0, SEEK_CUR);

	if (!real)
		listing->at = (struct progress){};
	return real == listing->at.taken;
}

static long read_listing(struct call *call, uint64_t to, size_t room, uint64_t position)
{
	struct call empty = *call;
	struct listing *listing;
	bool goes_on;
	long result;

	lock(&space.lock);
	listing = find(call->args[0]);
	goes_on = listing && is_still_open(listing) &&
		  (position != OWN_POSITION || is_in_step(listing));
	unlock(&space.lock);
	if (!goes_on)
		return call_kernel(call);

	/* For the program's seccomp filters. */
	empty.args[2] = 0;
	result = call_kernel(&empty);
	if (result)
		return result;
	lock(&space.lock);
	if (position != OWN_POSITION)
		go_to(listing, position, true);
	result = give(listing, to, room, position != OWN_POSITION);
	unlock(&space.lock);
	return result;
}

long call_read(struct call *call)
{
	if (!find(call->args[0]))
		return read_without_poke(call);
	return read_listing(call, call->args[1], call->args[2], OWN_POSITION);
}

long call_pread(struct call *call)
{
	uint64_t position = call->args[3] | (call->compat ? call->args[4] << 32 : 0);

	if (!find(call->args[0]) || (int64_t)position < 0)
		return call_kernel(call);
	return read_listing(call, call->args[1], call->args[2], position);
}

/* It fills the first buffer that has any room, since a read may be short. */
long call_readv(struct call *call)
{
	size_t word = call->compat ? sizeof(uint32_t) : sizeof(uint64_t);

	for (size_t i = 0; find(call->args[0]) && i < MIN(call->args[2], IOV_MAX); i++) {
		uint64_t entry = call->args[1] + 2 * i * word, to = 0, room = 0;

		if (!guest_read(&to, entry, word) || !guest_read(&room, entry + word, word))
			break;
		if (room)
			return read_listing(call, to, room, OWN_POSITION);
	}
	return call_kernel(call);
}

/* The new position, or a negative number if the call is for the kernel. */
static int64_t seek(int fd, int64_t offset, unsigned int whence)
{
	struct listing *listing;
	int64_t position = -1;

	if (!find(fd) || whence > SEEK_CUR)
		return -1;
	lock(&space.lock);
	listing = find(fd);
	if (listing && is_still_open(listing) && (whence == SEEK_SET || is_in_step(listing)))
		position = offset + (whence == SEEK_CUR ? listing->at.given : 0);
	if (position >= 0 && !is_in_step(listing))
		listing->at = (struct progress){};
	if (position >= 0)
		go_to(listing, position, false);
	unlock(&space.lock);
	return position;
}

long call_lseek(struct call *call)
{
	int64_t offset = call->compat ? (int32_t)call->args[1] : (int64_t)call->args[1];
	int64_t position = seek(call->args[0], offset, call->args[2]);

	return position < 0 ? call_kernel(call) : position;
}

long call_llseek(struct call *call)
{
	int64_t position = seek(call->args[0], call->args[1] << 32 | call->args[2], call->args[4]);

	if (position < 0)
		return call_kernel(call);
	return guest_write(call->args[3], &position, sizeof(position)) ? 0 : -EFAULT;
}
