// SPDX-License-Identifier: GPL-2.0
/*
 * Hands a descriptor's reader the files that traced tasks map. A path in the log is not enough: by
 * the time it is read, the file may be replaced, or the task and its mount namespace gone.
 *
 * The probe that sees a mapping can take a reference to the file, but not to a path. Holding the
 * file would also keep its locks and its write access. So task work trades it for a path, before
 * the task can notice.
 *
 * The reader gets O_PATH descriptors, and so has to open them with its own permissions.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/hash.h>
#include <linux/kref.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "core/base/compat.h"
#include "core/base/task_work.h"
#include "core/device/file_queue.h"

#define QUEUE_SIZE	256
#define INODE_HASH_BITS	9

/* One state of one file. It has no padding. */
struct file_version {
	u64 inode;
	u64 size;
	s64 modified;
	u32 device;
	u32 generation;
};

struct queued_file {
	struct dstrace_task_work work;
	struct dstrace_file_queue *queue;	/* until the work has run */
	struct file_version version;
	bool is_recent;		/* a write could still leave the version as it is */
	u64 time;
	struct file *file;	/* these three are under the mutex, once the entry is queued */
	struct path path;
	struct path root;
};

struct dstrace_file_queue {
	struct kref kref;		/* the session, and each pending work */
	struct mutex mutex;
	wait_queue_head_t *reader;	/* under the mutex; NULL once closed */
	raw_spinlock_t lock;		/* for the rest */
	unsigned int head, tail;
	u64 dropped_time;
	unsigned int newest[1 << INODE_HASH_BITS];	/* the index of an entry, by its inode */
	struct queued_file entries[QUEUE_SIZE];	/* those that were read stay, as a memory */
};

struct dstrace_file_queue *dstrace_file_queue_create(wait_queue_head_t *reader)
{
	struct dstrace_file_queue *queue = kvzalloc(sizeof(*queue), GFP_KERNEL_ACCOUNT);

	if (!queue)
		return NULL;
	kref_init(&queue->kref);
	mutex_init(&queue->mutex);
	raw_spin_lock_init(&queue->lock);
	queue->reader = reader;
	return queue;
}

static void free_queue(struct kref *kref)
{
	kvfree(container_of(kref, struct dstrace_file_queue, kref));
}

static void trade_file_for_path(struct queued_file *entry)
{
	if (!entry->file)
		return;
	entry->path = *file_user_path(entry->file);
	path_get(&entry->path);
	fput(entry->file);
	entry->file = NULL;
}

static void finish_in_task(struct dstrace_task_work *work)
{
	struct queued_file *entry = container_of(work, struct queued_file, work);
	struct dstrace_file_queue *queue = entry->queue;

	mutex_lock(&queue->mutex);
	if (entry->file && current->fs)
		get_fs_root(current->fs, &entry->root);
	trade_file_for_path(entry);
	if (queue->reader)
		wake_up_interruptible_all(queue->reader);
	mutex_unlock(&queue->mutex);

	raw_spin_lock_irq(&queue->lock);
	entry->queue = NULL;
	raw_spin_unlock_irq(&queue->lock);
	kref_put(&queue->kref, free_queue);
}

/* Every program maps libc again. Only the newest entry of an inode counts, as for the reader. */
static bool is_known(const struct dstrace_file_queue *queue, const struct file_version *version)
{
	unsigned int index = queue->newest[hash_64(version->inode, INODE_HASH_BITS)];
	const struct queued_file *entry = &queue->entries[index % QUEUE_SIZE];

	return !memcmp(&entry->version, version, sizeof(*version)) &&
	       (!entry->is_recent || index - queue->tail < queue->head - queue->tail);
}

/* With interrupts off, in the task that maps @file, before the mapping is logged. */
void dstrace_file_queue_add(struct dstrace_file_queue *queue, struct file *file)
{
	struct inode *inode = file_inode(file);
	struct timespec64 modified = inode_get_mtime(inode);
	struct file_version version = {
		.inode		= inode->i_ino,
		.size		= i_size_read(inode),
		.modified	= timespec64_to_ns(&modified),
		.device		= inode->i_sb->s_dev,
		.generation	= inode->i_generation,
	};
	u64 now = ktime_get_mono_fast_ns();
	struct queued_file *entry;

	raw_spin_lock(&queue->lock);
	if (is_known(queue, &version))
		goto unlock;
	entry = &queue->entries[queue->head % QUEUE_SIZE];
	if (queue->head - queue->tail == QUEUE_SIZE || entry->queue)
		goto drop;
	entry->work.run = finish_in_task;
	if (!dstrace_task_work_add(current, &entry->work))
		goto drop;
	kref_get(&queue->kref);
	entry->queue = queue;
	entry->version = version;
	entry->is_recent = abs(ktime_get_real_seconds() - modified.tv_sec) <= 2;
	entry->time = now;
	entry->file = get_file(file);
	queue->newest[hash_64(version.inode, INODE_HASH_BITS)] = queue->head;
	WRITE_ONCE(queue->head, queue->head + 1);
	goto unlock;
drop:
	queue->dropped_time = now;
unlock:
	raw_spin_unlock(&queue->lock);
}

bool dstrace_file_queue_is_empty(const struct dstrace_file_queue *queue)
{
	return !queue || READ_ONCE(queue->head) == READ_ONCE(queue->tail);
}

/* With the mutex held, like the next. Returns NULL if there is none. */
static struct queued_file *peek(struct dstrace_file_queue *queue, u64 *dropped_time)
{
	bool is_empty;

	raw_spin_lock_irq(&queue->lock);
	is_empty = dstrace_file_queue_is_empty(queue);
	*dropped_time = queue->dropped_time;
	raw_spin_unlock_irq(&queue->lock);
	return is_empty ? NULL : &queue->entries[queue->tail % QUEUE_SIZE];
}

static void pop(struct dstrace_file_queue *queue, struct queued_file *entry)
{
	trade_file_for_path(entry);
	path_put(&entry->path);
	path_put(&entry->root);
	entry->root = (struct path) {};

	raw_spin_lock_irq(&queue->lock);
	WRITE_ONCE(queue->tail, queue->tail + 1);
	raw_spin_unlock_irq(&queue->lock);
}

/* Reserves a descriptor, or leaves @fd at -1. */
static struct file *open_path(const struct path *path, s32 *fd)
{
	struct file *file;
	int unused;

	if (!path->dentry)
		return NULL;
	unused = get_unused_fd_flags(O_CLOEXEC);
	if (unused < 0)
		return NULL;
	file = dentry_open(path, O_PATH, current_cred());
	if (IS_ERR(file)) {
		put_unused_fd(unused);
		return NULL;
	}
	*fd = unused;
	return file;
}

static void install_or_drop(struct file *file, int fd, bool install)
{
	if (file && install) {
		fd_install(fd, file);
	} else if (file) {
		put_unused_fd(fd);
		fput(file);
	}
}

/* Fills @request and copies it to @to, since no descriptor may be installed unless that works. */
int dstrace_file_queue_take(struct dstrace_file_queue *queue, struct dstrace_ioc_file *request,
			    void __user *to)
{
	struct file *file = NULL, *root = NULL;
	struct queued_file *entry;
	bool copied;

	*request = (struct dstrace_ioc_file) { .size = request->size, .fd = -1, .root = -1 };
	if (queue) {
		mutex_lock(&queue->mutex);
		entry = peek(queue, &request->dropped_time);
		if (entry) {
			trade_file_for_path(entry);
			file = open_path(&entry->path, &request->fd);
			root = open_path(&entry->root, &request->root);
			request->major = MAJOR(entry->version.device);
			request->minor = MINOR(entry->version.device);
			request->inode = entry->version.inode;
			request->file_size = entry->version.size;
			request->modified = entry->version.modified;
			request->time = entry->time;
			pop(queue, entry);
		}
		mutex_unlock(&queue->mutex);
	}
	copied = !copy_to_user(to, request, sizeof(*request));
	install_or_drop(file, request->fd, copied);
	install_or_drop(root, request->root, copied);
	return copied ? 0 : -EFAULT;
}

/* Once no tracer is left to add to it. @queue may be NULL. */
void dstrace_file_queue_close(struct dstrace_file_queue *queue)
{
	struct queued_file *entry;
	u64 unused;

	if (!queue)
		return;
	mutex_lock(&queue->mutex);
	queue->reader = NULL;
	while ((entry = peek(queue, &unused)))
		pop(queue, entry);
	mutex_unlock(&queue->mutex);
	kref_put(&queue->kref, free_queue);
}
