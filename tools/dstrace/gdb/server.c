// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "documents.h"
#include "memory.h"
#include "registers.h"
#include "resume.h"
#include "script.h"
#include "server.h"

#define ITEMS_AT_A_TIME 2

/* Moves @text past @prefix, if it begins with that. */
static bool take(char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static const char *read_memory(struct server *server, char *request, FILE *out)
{
	uint64_t address = strtoull(request, &request, 16);
	size_t size = take(&request, ",") ? strtoul(request, NULL, 16) : 0;
	uint8_t bytes[PACKET_MAX / 2];

	size = memory_serve(server->session, server->shown, address, bytes,
			    MIN(size, sizeof(bytes)));
	link_put_hex(out, bytes, size);
	return size ? "" : "E01";
}

/* Only those for code can work. */
static const char *change_breakpoint(struct server *server, char *request, bool insert)
{
	addresses_t *breakpoints = &server->breakpoints;
	uint64_t address;

	if (!take(&request, "0,") && !take(&request, "1,"))
		return "E.A recording holds no data to watch.";
	address = strtoull(request, NULL, 16);
	if (insert)
		list_add(breakpoints, address);
	for (size_t i = 0; !insert && i < breakpoints->count; i++) {
		if (breakpoints->at[i] == address) {
			breakpoints->at[i] = breakpoints->at[--breakpoints->count];
			break;
		}
	}
	return "OK";
}

/* 0 and -1 are any thread. */
static const char *select_thread(struct server *server, const char *request, struct thread **chosen)
{
	long id = strtol(request, NULL, 16);
	struct thread *thread = id > 0 ? session_thread(server->session, id) : server->shown;

	if (!thread)
		return "E01";
	*chosen = thread;
	return "OK";
}

/* The first action is that of the selected thread. */
static const char *resume_forward(struct server *server, const char *actions, FILE *out)
{
	const char *id = actions + strcspn(actions, ":;");

	if (*select_thread(server, *id == ':' ? id + 1 : "0", &server->moving) == 'E')
		return "E01";
	resume(server, FORWARD, *actions == 's' || *actions == 'S', out);
	return "";
}

/*
 * GDB has values <unavailable> only while it looks at a trace frame, of which -1 is none. It
 * refuses to move while the number is 0 or more. With -2 it does both.
 */
static const char *find_trace_frame(const char *request)
{
	return strcmp(request, "ffffffff") != 0 ? "F-2" : "F-1";
}

/* Returns the answer, or the rest of what it has put in @out. */
static const char *answer_query(struct server *server, char *packet, FILE *out)
{
	if (take(&packet, "qSupported")) {
		(void)fprintf(out, "PacketSize=%x", PACKET_MAX);
		documents_offer(out);
		return ";QStartNoAckMode+;swbreak+;hwbreak+;ReverseStep+;ReverseContinue+";
	}
	if (take(&packet, "QStartNoAckMode")) {
		server->link.no_acks = true;
		return "OK";
	}
	if (take(&packet, "qAttached"))
		return "0";
	if (take(&packet, "QTFrame:"))
		return find_trace_frame(packet);
	if (take(&packet, "qXfer:"))
		documents_read(server->session, packet, out);
	else if (!strcmp(packet, "qDstrace"))
		script_connect(server, out);
	else if (!strcmp(packet, "qC"))
		(void)fprintf(out, "QC%x", server->shown->id);
	return "";
}

static const char *answer(struct server *server, char *packet, FILE *out)
{
	struct thread *alive;

	if (take(&packet, "m"))
		return read_memory(server, packet, out);
	if (*packet == 'Z' || *packet == 'z')
		return change_breakpoint(server, packet + 1, *packet == 'Z');
	if (take(&packet, "Hg"))
		return select_thread(server, packet, &server->shown);
	if (take(&packet, "Hc"))
		return select_thread(server, packet, &server->moving);
	if (take(&packet, "T"))
		return select_thread(server, packet, &alive);
	if (take(&packet, "vCont?"))
		return "vCont;c;C;s;S";
	if (take(&packet, "vCont;"))
		return resume_forward(server, packet, out);
	if (*packet && strchr("GMPX", *packet))
		return "E.A recording cannot be changed.";
	if (!strcmp(packet, "bs") || !strcmp(packet, "bc"))
		resume(server, BACKWARD, packet[1] == 's', out);
	else if (!strcmp(packet, "g"))
		registers_put(server->session, server->shown, out);
	else if (!strcmp(packet, "?"))
		(void)fprintf(out, "T05thread:%x;", server->shown->id);
	else
		return answer_query(server, packet, out);
	return "";
}

/* Meanwhile it reads on, so that all of a long trace is usually there when the user needs it. */
static struct link *wait_for_packet(struct server *server)
{
	struct link *links[] = { &server->link, &server->script }, *ready;

	while (!(ready = link_wait(links, 2, server->shown->is_whole))) {
		for (int i = 0; i < ITEMS_AT_A_TIME; i++)
			thread_read_on(server->shown);
	}
	return ready;
}

/* False at the end of the session. */
static bool serve_packet(struct server *server)
{
	struct link *link = wait_for_packet(server);
	char *packet = link_receive(link), *text;
	size_t size;
	FILE *reply;

	if (!packet || *packet == 'k')
		return false;
	if (*packet == 'D' || take(&packet, "vKill")) {
		link_send(link, "OK", strlen("OK"));
		return false;
	}
	reply = must(open_memstream(&text, &size));
	if (link == &server->script)
		script_answer(server, packet, reply);
	else
		(void)fputs(answer(server, packet, reply), reply);
	(void)fclose(reply);
	link_send(link, text, size);
	free(text);
	return true;
}

void server_run(struct session *session, int in, int out)
{
	static struct server server;

	server.session = session;
	server.shown = server.moving = session->first;
	server.link.in = in;
	server.link.out = out;
	server.script.in = server.script.out = -1;
	while (serve_packet(&server))
		continue;
	/* A script that asks on gets an error, not silence. */
	close(server.script.in);
	close(server.script.out);
}
