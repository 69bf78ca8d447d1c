/* SPDX-License-Identifier: GPL-2.0 */
/* The framing of GDB's remote protocol, over a pipe or a socket, which loses nothing. */
#ifndef GDB_LINK_H
#define GDB_LINK_H

#include <stdbool.h>
#include <stdio.h>

#define PACKET_MAX (1 << 16)

struct link {
	int in;
	int out;
	bool no_acks;
	size_t at;
	size_t end;
	char input[4096];
	char packet[PACKET_MAX + 1];
};

/* The next packet, which lasts until the next call. NULL at the end. */
char *link_receive(struct link *link);

/* Whether GDB has sent anything, or has gone. While a thread moves, that can only be Ctrl-C. */
bool link_has_input(struct link *link);

/* One of up to two links that has a packet or has ended. NULL if none has, unless @patient. */
struct link *link_wait(struct link *const links[], size_t count, bool patient);

/* Escapes what has to be. */
void link_send(struct link *link, const char *bytes, size_t size);

/* Has GDB print a line. Only while a thread moves. */
void link_say(struct link *link, const char *format, ...) __attribute__((format(printf, 2, 3)));

void link_put_hex(FILE *out, const void *bytes, size_t size);

#endif
