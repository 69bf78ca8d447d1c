// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guest.h"
#include "base/libc.h"
#include "cache/zones.h"
#include "calls/proc_maps.h"
#include "calls/waits.h"

#define LISTINGS 8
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
	int fd;
	dev_t device;
	ino_t inode;
	struct progress at;
} listings[LISTINGS];

static char queues[LISTINGS][4 * PAGE];
static unsigned int opened;

static struct listing *find(int fd)
{
	for (unsigned int i = 0; i < MIN(opened, LISTINGS); i++) {
		if (listings[i].open && listings[i].fd == fd)
			return &listings[i];
	}
	return NULL;
}

void listing_opened(int fd, bool own)
{
	struct stat file;

	if (sys(fstat, fd, &file))
		return;
	lock(&space.lock);
	*(find(fd) ?: &listings[opened++ % LISTINGS]) =
		(struct listing){ true, own, fd, file.st_dev, file.st_ino, {} };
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

static void sift(struct listing *listing, char *queue)
{
	struct progress *at = &listing->at;
	const char *line = queue + at->ready;

	queue[at->size] = '\0';
	for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *after = line;
		uint64_t address = parse_number(&after, 16);

		if (after > line)
			at->hiding = is_ours(listing, address);
		if (at->hiding)
			continue;
		memmove(queue + at->ready, line, end + 1 - line);
		at->ready += end + 1 - line;
	}
	at->size = at->ready + (queue + at->size - line);
	memmove(queue + at->ready, line, at->size - at->ready);
}

static long refill(struct listing *listing, char *queue, size_t wanted, bool positioned)
{
	struct progress *at = &listing->at;

	while (at->ready < wanted) {
		char *end = queue + at->size;
		long got;

		/* No line is this long but for a path that the kernel itself would refuse. */
		if (at->size + PAGE >= sizeof(queues[0])) {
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
	at->given += size;
	at->ready -= size;
	at->size -= size;
	memmove(queue, queue + size, at->size);
	return size;
}

/* False if the descriptor is another file by now, or the program has jumped into the middle. */
static bool can_go_on(struct listing *listing, uint64_t position)
{
	uint64_t expected = listing->at.given;
	struct stat file;

	listing->open = !sys(fstat, listing->fd, &file) && file.st_dev == listing->device &&
			file.st_ino == listing->inode;
	if (!listing->open)
		return false;
	if (position == OWN_POSITION) {
		position = sys(lseek, listing->fd, 0, SEEK_CUR);
		expected = listing->at.taken;
	}
	if (!position)
		listing->at = (struct progress){};
	return !position || position == expected;
}

static long read_listing(struct call *call, uint64_t to, size_t room, uint64_t position)
{
	struct call empty = *call;
	struct listing *listing;
	bool goes_on;
	long result;

	lock(&space.lock);
	listing = find(call->args[0]);
	goes_on = listing && can_go_on(listing, position);
	unlock(&space.lock);
	if (!goes_on)
		return call_kernel(call);

	/* For the program's seccomp filters. */
	empty.args[2] = 0;
	result = call_kernel(&empty);
	if (result)
		return result;
	lock(&space.lock);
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

	if (!find(call->args[0]) || position == OWN_POSITION)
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
