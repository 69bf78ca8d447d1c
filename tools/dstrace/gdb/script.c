// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "history/folder.h"
#include "memory.h"
#include "registers.h"
#include "resume.h"
#include "script.h"
#include "sources.h"

#define FEWEST_CALLERS 8
#define MOST_CALLERS   2048

static uint64_t take_number(char **text)
{
	uint64_t number = strtoull(*text, text, 16);

	*text += **text != '\0';
	return number;
}

/* Numbers, each before a ",", up to a ":". */
static void take_addresses(char **text, addresses_t *addresses)
{
	addresses->count = 0;
	while (**text && **text != ':')
		list_add(addresses, take_number(text));
	*text += **text != '\0';
}

static void put_line(FILE *out, char *line)
{
	link_put_hex(out, line, strlen(line));
	link_put_hex(out, "\n", 1);
	free(line);
}

/* Gives the text for the start of a session. */
static void greet(struct server *server, char *request, FILE *out)
{
	const struct session *session = server->session;

	(void)request;
	if (session->programs > 1)
		put_line(out,
			 must_print("This is process %d, one of %zu programs in the recording. "
				    "'dstrace gdb --list' shows them.",
				    session->program->pid, session->programs));
	put_line(out, resume_describe_end(session->first));
}

/* Gives the address at which the program starts, or 0. */
static void tell_entry(struct server *server, char *request, FILE *out)
{
	const struct module *program = server->session->modules.executable;

	(void)request;
	(void)fprintf(out, "%" PRIx64, program ? program->bias + program->header.e_entry : 0);
}

/* Gives the threads that have registers just now. */
static void tell_data(struct server *server, char *request, FILE *out)
{
	const struct session *session = server->session;

	(void)request;
	(void)fprintf(out, "%d", session_shows_data(session));
	for_each_in(thread, &session->threads) {
		if (session_shows_data(session) && registers_are_known(session, *thread))
			(void)fprintf(out, ",%x", (*thread)->id);
	}
}

static const struct frame *find_frame(const struct thread *thread, uint64_t level)
{
	const struct frame *frame = thread_top(thread, thread->index);

	while (level-- && frame->kind != FRAME_UNKNOWN && frame->address)
		frame = frame->outer;
	return frame;
}

/*
 * THREAD:LEVEL:PATIENT gives the stack address of that frame, and where it and the next few return
 * to, with an "s" for a signal. A "?" ends them if no more is known, or a "~" if no more is read.
 */
static void tell_callers(struct server *server, char *request, FILE *out)
{
	struct thread *thread = session_thread(server->session, take_number(&request));
	uint64_t level = take_number(&request), count = MIN(FEWEST_CALLERS + level, MOST_CALLERS);
	const struct frame *frame = thread ? find_frame(thread, level) : NULL;
	int64_t depth;

	if (!frame)
		return;
	if (take_number(&request) && !frame->address && !frame->outer && !thread->is_whole) {
		thread_read_whole(thread);
		frame = find_frame(thread, level);
	}
	depth = thread_depth(thread);
	(void)fprintf(
		out, "%" PRIx64,
		(uint64_t)(server->session->modules.is_32_bit ? FRAME_BASE_32 : FRAME_BASE_64) -
			(depth % (FRAME_REACH / FRAME_SIZE / 2) - level) * FRAME_SIZE);
	for (; count && frame->address; count--, frame = frame->outer)
		(void)fprintf(out, ",%s%" PRIx64, frame->kind == FRAME_SIGNAL ? "s" : "",
			      frame->address);
	if (count)
		(void)fputs(thread->is_whole || frame->outer ? ",?" : ",~", out);
}

/* THREAD:ADDRESS,... are the return addresses on its stack at the last moment. */
static void take_real_callers(struct server *server, char *request, FILE *out)
{
	struct thread *thread = session_thread(server->session, take_number(&request));

	(void)out;
	if (!thread)
		return;
	/* Where it lacks a file, GDB guesses at callers. */
	while (*request) {
		const struct dstrace_space *space = program_view(server->session->program, 0).space;
		uint64_t address = take_number(&request);

		if (!modules_find(&server->session->modules, space, address))
			break;
		list_add(&thread->real_callers, address);
	}
	thread_add_real_callers(thread);
}

/* THREAD:SELECTED-LEVEL:COMMAND:USERS:USELESS */
static void take_command(struct server *server, char *request, FILE *out)
{
	const struct thread *thread = session_thread(server->session, take_number(&request));

	(void)out;
	if (!thread)
		return;
	server->finished_depth = thread_depth(thread) - (int)take_number(&request);
	server->command = take_number(&request);
	take_addresses(&request, &server->users);
	take_addresses(&request, &server->useless);
}

/* Both paths are in hex. */
static void tell_debug_file(struct server *server, char *request, FILE *out)
{
	size_t size = strlen(request) / 2;
	char *path;

	for (size_t i = 0; i < size; i++)
		request[i] = strtoul((char[]){ request[2 * i], request[2 * i + 1], 0 }, NULL, 16);
	request[size] = '\0';
	path = modules_debug_file(&server->session->modules, request);
	if (path)
		link_put_hex(out, path, strlen(path));
	free(path);
}

/* Gives pairs of paths. One whose first is empty is a root to search under. */
static void tell_sources(struct server *server, char *request, FILE *out)
{
	const char *sysroot = server->session->sysroot;

	(void)request;
	if (sysroot) {
		(void)putc(',', out);
		link_put_hex(out, sysroot, strlen(sysroot));
		(void)putc(',', out);
	}
	sources_restore(&server->session->modules, out);
}

static int open_pipe(const char *name)
{
	char *path = must_print("%s/%s", folder_path(), name);
	int fd = mkfifo(path, 0600) ? -1 : open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		folder_failed();
	free(path);
	return fd;
}

void script_connect(struct server *server, FILE *out)
{
	if (server->script.in < 0) {
		server->script.in = open_pipe("requests");
		server->script.out = open_pipe("answers");
		server->script.no_acks = true;
	}
	link_put_hex(out, folder_path(), strlen(folder_path()));
}

void script_answer(struct server *server, char *request, FILE *out)
{
	static const struct {
		const char *name;
		void (*answer)(struct server *server, char *request, FILE *out);
	} requests[] = {
		{ "greet:", greet },	      { "data:", tell_data },
		{ "callers:", tell_callers }, { "real:", take_real_callers },
		{ "command:", take_command }, { "debug:", tell_debug_file },
		{ "sources:", tell_sources }, { "entry:", tell_entry },
	};

	(void)fprintf(out, "%" PRIx64 ":", take_number(&request));
	for (size_t i = 0; i < sizeof(requests) / sizeof(*requests); i++) {
		size_t length = strlen(requests[i].name);

		if (!strncmp(request, requests[i].name, length))
			requests[i].answer(server, request + length, out);
	}
}
