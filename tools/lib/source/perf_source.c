// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A helper process, the follower, holds the perf events. This is the recorder's end of the link to
 * it.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "follower/pmu.h"
#include "source/inbox.h"
#include "source/perf_source.h"

#define PIPE_SIZE (1 << 20)

/* The source's descriptor is an epoll of @pipe and @event_fd. */
struct follower_link {
	pid_t follower;
	int socket;
	int pipe;     /* -1 once the follower has gone */
	int event_fd; /* readable while the inbox or its rings hold something */
	uint64_t aux_size;
	struct inbox inbox;
};

static int describe(const struct source *source UNUSED, const struct backend *backend,
		    struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	int result = pmu_describe(backend, info);

	return result ? dstrace_fail(error, result, "%s", info->reason) : 0;
}

static int read_messages(const struct source *source)
{
	struct follower_link *link = source->state;
	ssize_t size = link->pipe < 0 ? -EAGAIN : inbox_read(&link->inbox, link->pipe);

	if (size == -EAGAIN || size == -EINTR)
		return 0;
	eventfd_write(link->event_fd, 1);
	if (size > 0)
		return 0;
	epoll_ctl(source->fd, EPOLL_CTL_DEL, link->pipe, NULL);
	close(link->pipe);
	link->pipe = -1;
	return size;
}

/* Each pump ends with a call that finds no new tracer, and then with a wake() for each. */
static int next_tracer(const struct source *source, struct dstrace_ioc_next *next,
		       struct dstrace_error *error)
{
	struct follower_link *link = source->state;
	int id = inbox_deliver(&link->inbox);
	eventfd_t calls;

	if (!id && !link->inbox.blocked)
		id = read_messages(source) ?: inbox_deliver(&link->inbox);
	if (id < 0)
		return dstrace_fail(error, id, "cannot take in the trace: %s", strerror(-id));
	eventfd_read(link->event_fd, &calls);
	if (link->inbox.blocked)
		eventfd_write(link->event_fd, 1);
	*next = link->inbox.next;
	next->id = id;
	if (!id && link->pipe < 0 && !link->inbox.blocked && !inbox_end(&link->inbox))
		return dstrace_fail(error, -EPIPE,
				    "the process dstrace-follow was killed or ran out of memory, "
				    "so the trace ends here");
	return 0;
}

static void *map_region(const struct source *source, uint32_t id, enum dstrace_region region,
			size_t size)
{
	return inbox_map(&((struct follower_link *)source->state)->inbox, id, region, size);
}

static void wake_task(const struct source *source, uint32_t id)
{
	struct follower_link *link = source->state;

	if (inbox_has_news(&link->inbox, id))
		eventfd_write(link->event_fd, 1);
}

static void release_tracer(const struct source *source, uint32_t id)
{
	inbox_release(&((struct follower_link *)source->state)->inbox, id);
}

/* The follower has no more to send than its buffers hold. */
static void end_tracers(const struct source *source)
{
	struct follower_link *link = source->state;

	shutdown(link->socket, SHUT_WR);
	while (link->pipe >= 0) {
		poll(&(struct pollfd){ link->pipe, POLLIN, 0 }, 1, -1);
		read_messages(source);
	}
}

static void close_link(const struct source *source)
{
	struct follower_link *link = source->state;
	int fds[] = { link->socket, link->pipe, link->event_fd, source->fd };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		if (fds[i] >= 0)
			close(fds[i]);
	}
	inbox_free(&link->inbox);
	free(link);
}

/*
 * The follower may be blocked on a full pipe. So with @reads, the pipe is emptied during the wait.
 */
static int ask(const struct source *source, const struct follower_command *command, bool reads,
	       char *why)
{
	struct follower_link *link = source->state;
	struct pollfd watched[] = { { link->socket, POLLIN, 0 }, { -1, POLLIN, 0 } };
	struct follower_reply reply;

	if (send(link->socket, command, sizeof(*command), MSG_NOSIGNAL) < 0)
		return refuse(why, -EPIPE, "the trace has ended");
	while (!watched[0].revents) {
		watched[1].fd = reads ? link->pipe : -1;
		poll(watched, ARRAY_SIZE(watched), -1);
		if (reads)
			read_messages(source);
	}
	if (recv(link->socket, &reply, sizeof(reply), 0) != sizeof(reply))
		return refuse(why, -EPIPE, "the process dstrace-follow has gone");
	memcpy(why, reply.why, sizeof(reply.why));
	return reply.result;
}

static int attach_child(const struct source *source, const struct dstrace_ioc_attach *request,
			char why[DSTRACE_TEXT_SIZE])
{
	struct follower_command command = { *request, .sender = getpid() };
	int result;

	command.request.tid = getpid();
	/* Under Yama only an ancestor could attach. */
	prctl(PR_SET_PTRACER, ((struct follower_link *)source->state)->follower);
	result = ask(source, &command, false, why);
	prctl(PR_SET_PTRACER, 0);
	return result;
}

static int execute(const struct source *source UNUSED, char *const *argv)
{
	execvp(argv[0], argv);
	return -errno;
}

static int join(const struct source *source, const struct dstrace_ioc_attach *request,
		char why[DSTRACE_TEXT_SIZE])
{
	int result;

	do {
		result = ask(source, &(struct follower_command){ *request, .sender = getpid() },
			     true, why);
	} while (result == -EAGAIN);
	return result;
}

static bool look(const struct source *source, uint32_t id, enum look_request request)
{
	char why[DSTRACE_TEXT_SIZE];

	return request == LOOK_ASK &&
	       !ask(source, &(struct follower_command){ .look = id }, true, why);
}

/* The follower is a grandchild, so that the caller's wait() never meets it. It sends its id. */
static int start_follower(struct follower_link *link, const struct backend *backend, int socket,
			  int pipe)
{
	pid_t child = fork();

	if (!child) {
		pid_t follower = fork();

		if (!follower)
			follower_run(backend, socket, pipe, link->aux_size);
		_exit(send(socket, &follower, sizeof(follower), MSG_NOSIGNAL) < 0);
	}
	if (child < 0)
		return -errno;
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	recv(link->socket, &link->follower, sizeof(link->follower), MSG_DONTWAIT);
	return link->follower > 0 ? 0 : -EAGAIN;
}

static int begin(const struct source *source, const struct backend *backend,
		 const struct dstrace_ioc_attach *request UNUSED, struct dstrace_error *error)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int sockets[2] = { -1, -1 }, ends[2] = { -1, -1 }, result;
	struct follower_link *link = source->state;
	bool failed = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ||
		      pipe2(ends, O_CLOEXEC) || fcntl(ends[0], F_SETFL, O_NONBLOCK) ||
		      epoll_ctl(source->fd, EPOLL_CTL_ADD, ends[0], &readable) ||
		      epoll_ctl(source->fd, EPOLL_CTL_ADD, link->event_fd, &readable);

	link->inbox.record_size = backend->driver->record_size;
	link->socket = sockets[0];
	link->pipe = ends[0];
	result = failed ? -errno : start_follower(link, backend, sockets[1], ends[1]);
	/* A smaller pipe is only slower. */
	fcntl(link->pipe, F_SETPIPE_SZ, PIPE_SIZE);
	close(sockets[1]);
	close(ends[1]);
	return result ? dstrace_fail(error, result,
				     "cannot start a process to follow the tasks: %s",
				     strerror(-result))
		      : 0;
}

static int open_link(struct source *source, struct dstrace_recorder_options *options,
		     struct dstrace_error *error)
{
	struct follower_link *link;
	int result;

	if (options->flags & (DSTRACE_TRACE_KERNEL | DSTRACE_TRACE_PER_CPU))
		return dstrace_fail(error, -EOPNOTSUPP, "tracing %s needs the module",
				    options->flags & DSTRACE_TRACE_KERNEL ? "the kernel" : "a CPU");
	link = malloc(sizeof(*link));
	if (!link)
		return dstrace_no_memory(error);
	*link = (struct follower_link){
		.socket = -1,
		.pipe = -1,
		.event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		/*
		 * A flight recorder's buffer is the inbox's ring, so the AUX buffer can have any
		 * size.
		 */
		.aux_size = options->last ? 0 : options->buffer,
		.inbox.overwrite = options->last,
	};
	*source = (struct source){ .fd = epoll_create1(EPOLL_CLOEXEC), .state = link };
	if (link->event_fd >= 0 && source->fd >= 0)
		return 0;
	result = dstrace_fail(error, -errno, "cannot make a descriptor: %s", strerror(errno));
	close_link(source);
	return result;
}

const struct source_ops perf_source = {
	.open = open_link,
	.describe = describe,
	.close = close_link,
	.attach_child = attach_child,
	.execute = execute,
	.join = join,
	.next = next_tracer,
	.map = map_region,
	.wake = wake_task,
	.release = release_tracer,
	.end = end_tracers,
	.look = look,
	.begin = begin,
};
