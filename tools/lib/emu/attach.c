// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/attach.h"
#include "emu/attach_check.h"
#include "emu/attach_enter.h"
#include "emu/attach_undo.h"
#include "emu/tracer.h"

/* The image, the zones and the threads. The kernel finds another place for the pool if need be. */
#define ROOM_FOR_TRANSLATOR (16 * IMAGE_ALIGNMENT)

#define NAP_US	       200
#define MOST_NAPS      10000
#define SWEEP_ATTEMPTS 8

struct joining {
	struct attachments *attachments;
	struct entering entering;
	struct image image;
	char *why;
};

static bool is_listed(const id_list *pids, pid_t pid)
{
	for (size_t i = 0; i < pids->count; i++) {
		if (pids->at[i] == pid)
			return true;
	}
	return false;
}

static int link_image(struct joining *joining, uint64_t base)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct image image;
	int result = image_build(&image, base, joining->attachments->pool, &error);

	if (result) {
		(void)snprintf(joining->why, DSTRACE_TEXT_SIZE, "%.*s", DSTRACE_TEXT_SIZE - 1,
			       error.message);
		return result;
	}
	if (joining->image.bytes)
		image_free(&joining->image);
	joining->image = image;
	joining->attachments->door = image_symbol(&image, "emu_door") - base;
	return 0;
}

static int take_survey(struct survey *survey, const struct freeze *freeze,
		       const struct attachments *attachments)
{
	return survey_take(survey, freeze->threads.at[0].tid, freeze->memory, attachments->door);
}

/* The first mapping of a pool begins with its header. See pool_has_recorder(). */
static bool has_live_recorder(const struct freeze *freeze, const struct survey *survey)
{
	uint32_t holder;

	for (size_t i = survey->pools.count; i--;) {
		uint64_t start = survey->pools.at[i].start;

		if ((!i || survey->pools.at[i - 1].end != start) &&
		    !memory_read(freeze->memory, start + offsetof(struct pool, recorder), &holder,
				 sizeof(holder)) &&
		    (holder & FUTEX_TID_MASK))
			return true;
	}
	return false;
}

/* What a recorder that was killed has left. */
static int clear_away(struct freeze *freeze, struct survey *survey, struct joining *joining)
{
	int result;

	if (has_live_recorder(freeze, survey)) {
		joining->entering.why = "another dstrace is emulating it; end that one first";
		return -EBUSY;
	}
	if (!survey->images.count)
		return 0;
	result = undo_translation(freeze, survey, NULL) ?: undo_mappings(freeze, survey);
	if (result && result != -EBUSY)
		return result;
	survey_free(survey);
	return take_survey(survey, freeze, joining->attachments);
}

static int place_image(struct joining *joining, const struct survey *survey)
{
	uint64_t base = joining->attachments->base;

	while (base && !survey_is_free(survey, base, ROOM_FOR_TRANSLATOR))
		base -= IMAGE_ALIGNMENT;
	if (!base) {
		joining->entering.why = "it has no room for the translator in its address space";
		return -ENOMEM;
	}
	return base == joining->image.base ? 0 : link_image(joining, base);
}

/* Until its exec, the child of a vfork has its parent's memory. */
static bool shares_memory(pid_t pid)
{
	return !syscall(SYS_kcmp, pid, (pid_t)read_status_number(pid, "PPid:"), KCMP_VM, 0L, 0L);
}

static int join_frozen(struct freeze *freeze, void *context)
{
	struct joining *joining = context;
	struct entering *entering = &joining->entering;
	struct survey survey;
	int result;

	if (shares_memory(freeze->pid))
		return -EAGAIN;
	result = take_survey(&survey, freeze, joining->attachments)
			 ?: clear_away(freeze, &survey, joining);
	if (!result) {
		entering->why = check_process(freeze, &survey, &entering->may_use_socket,
					      joining->why, DSTRACE_TEXT_SIZE);
		result = entering->why ? -EOPNOTSUPP : place_image(joining, &survey);
	}
	result = result ?: enter_process(freeze, &survey, entering);
	survey_free(&survey);
	return result;
}

/* That of the process has gone once its first thread has. */
static pid_t find_live_thread(pid_t pid)
{
	id_list tids = {};
	pid_t found = pid;

	if (thread_is_dead(pid))
		list_threads(pid, &tids);
	for (size_t i = 0; i < tids.count && thread_is_dead(found); i++)
		found = tids.at[i];
	free(tids.at);
	return found;
}

/* A thread that is settling waits with timeouts, and a stop then would lose its sleep's deadline.
 */
static void wait_until_settled(pid_t pid, uint64_t awaited)
{
	pid_t tid = find_live_thread(pid);
	int memory = open_memory(tid, O_RDONLY);
	uint32_t count;

	for (int naps = 0; naps < MOST_NAPS; naps++) {
		if (memory_read(memory, awaited, &count, sizeof(count)) || !count ||
		    thread_is_stopped(tid))
			break;
		usleep(NAP_US);
	}
	if (memory >= 0)
		close(memory);
}

static void explain(const struct joining *joining, int result)
{
	const char *why = joining->entering.why;

	if (!why && result == -EAGAIN)
		why = "one of its threads does not stop, or it is in a vfork; try again later";
	if (why != joining->why && (why || !joining->why[0]))
		(void)snprintf(joining->why, DSTRACE_TEXT_SIZE, "%s", why ?: strerror(-result));
}

int attach_process(struct attachments *attachments, pid_t tid, char why[DSTRACE_TEXT_SIZE])
{
	struct joining joining = { .attachments = attachments, .why = why };
	pid_t pid = read_status_number(tid, "Tgid:");
	int result;

	if (pid < 0 || is_listed(&attachments->pids, pid))
		return pid < 0 ? -ESRCH : -EEXIST;
	why[0] = '\0';
	joining.entering = (struct entering){ .pool = attachments->pool,
					      .pool_fd = attachments->pool_fd,
					      .image = &joining.image };
	result = link_image(&joining, attachments->base);
	if (result)
		return result;
	if (array_add(&attachments->pids, pid)) {
		result = freeze_process(pid, join_frozen, &joining);
		attachments->pids.count -= result != 0;
	} else {
		result = -ENOMEM;
	}
	image_free(&joining.image);
	if (result)
		explain(&joining, result);
	else
		wait_until_settled(pid, joining.entering.awaited);
	return result;
}

/* The id may have gone to another process, which must not be disturbed. */
static bool has_our_image(const struct attachments *attachments, pid_t pid)
{
	pid_t tid = find_live_thread(pid);
	int memory = open_memory(tid, O_RDONLY);
	struct survey survey;
	bool found = false;

	if (memory < 0)
		return false;
	survey_take(&survey, tid, memory, attachments->door);
	for (size_t i = 0; i < survey.images.count; i++)
		found |= survey.images.at[i].facts.pool_inode == attachments->pool->inode;
	survey_free(&survey);
	close(memory);
	return found;
}

static void close_pool(struct pool *pool)
{
	shared_store(&pool->closed, true);
	for (uint32_t i = 0; i < shared_load(&pool->used); i++)
		shared_wake(&pool_tracer(pool, i)->control.waiting);
}

/* The pool closes only now, so that the first process leaves under our eyes. */
static int detach_frozen(struct freeze *freeze, void *context)
{
	const struct attachments *attachments = context;
	struct survey survey;
	int result = take_survey(&survey, freeze, attachments);

	close_pool(attachments->pool);
	result = result ?: undo_translation(freeze, &survey, attachments->pool) ?: undo_mappings(freeze, &survey);
	survey_free(&survey);
	return result;
}

static void detach_process(struct attachments *attachments, pid_t pid)
{
	int result =
		has_our_image(attachments, pid) ? freeze_once(pid, detach_frozen, attachments) : 0;

	/* Whatever keeps a thread from stopping may be waiting for us to read its rings. */
	close_pool(attachments->pool);
	if (result == -EAGAIN)
		result = freeze_process(pid, detach_frozen, attachments);
	for (int i = 0; i < SWEEP_ATTEMPTS && result == -EBUSY; i++) {
		usleep(NAP_US << i);
		result = has_our_image(attachments, pid)
				 ? freeze_process(pid, detach_frozen, attachments)
				 : 0;
	}
}

/* A tracer that has been freed still tells whose it was. */
static void list_children(struct attachments *attachments)
{
	for (uint32_t i = 0; i < shared_load(&attachments->pool->used); i++) {
		pid_t pid = pool_tracer(attachments->pool, i)->pid;

		if (pid > 0 && !is_listed(&attachments->pids, pid))
			array_add(&attachments->pids, pid);
	}
}

void detach_all(struct attachments *attachments)
{
	if (attachments->pids.count)
		shared_store(&attachments->pool->detaching, true);
	for (size_t i = 0; i < attachments->pids.count; i++) {
		detach_process(attachments, attachments->pids.at[i]);
		list_children(attachments);
	}
	if (attachments->pids.count)
		shared_store(&attachments->pool->detaching, false);
	free(attachments->pids.at);
	attachments->pids = (id_list){};
}
