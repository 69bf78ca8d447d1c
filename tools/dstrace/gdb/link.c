// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "history/must.h"
#include "link.h"

#define ESCAPE	    '}'
#define ESCAPE_MASK 0x20

/* False at the end. */
static bool fill(struct link *link)
{
	ssize_t count = read(link->in, link->input, sizeof(link->input));

	link->at = 0;
	link->end = count > 0 ? count : 0;
	return link->end;
}

static int next_byte(struct link *link)
{
	return link->at < link->end || fill(link) ? (unsigned char)link->input[link->at++] : EOF;
}

/* If GDB has gone, the next read tells. */
static void write_all(struct link *link, const char *bytes, size_t size)
{
	ssize_t count;

	while (size && (count = write(link->out, bytes, size)) > 0) {
		bytes += count;
		size -= count;
	}
}

char *link_receive(struct link *link)
{
	size_t size = 0;
	int byte;

	while ((byte = next_byte(link)) != '$' && byte != EOF)
		continue;
	while (byte != EOF && (byte = next_byte(link)) != '#') {
		if (size < PACKET_MAX)
			link->packet[size++] = byte;
	}
	link->packet[size] = '\0';
	for (int digit = 0; digit < 2 && byte != EOF; digit++)
		byte = next_byte(link);
	if (byte == EOF)
		return NULL;
	if (!link->no_acks)
		write_all(link, "+", 1);
	return link->packet;
}

bool link_has_input(struct link *link)
{
	struct pollfd wanted = { link->in, POLLIN, 0 };

	return link->at < link->end || poll(&wanted, 1, 0);
}

struct link *link_wait(struct link *const links[], size_t count, bool patient)
{
	struct pollfd wanted[2];

	for (size_t i = 0; i < count; i++) {
		struct link *link = links[i];

		/* Acknowledgements and a late Ctrl-C come between packets. */
		while (link->at < link->end && link->input[link->at] != '$')
			link->at++;
		if (link->at < link->end)
			return link;
		wanted[i] = (struct pollfd){ link->in, POLLIN, 0 };
	}
	if (poll(wanted, count, patient ? -1 : 0) <= 0)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		if (wanted[i].revents && !fill(links[i]))
			return links[i];
	}
	return NULL;
}

void link_send(struct link *link, const char *bytes, size_t size)
{
	char *framed = must(malloc(2 * size + sizeof("$#00"))), *to = framed;
	unsigned char sum = 0;

	*to++ = '$';
	for (size_t i = 0; i < size; i++) {
		bool special = bytes[i] && strchr("$#}*", bytes[i]);

		if (special)
			*to++ = ESCAPE;
		*to++ = special ? bytes[i] ^ ESCAPE_MASK : bytes[i];
	}
	for (const char *at = framed + 1; at < to; at++)
		sum += *at;
	to += sprintf(to, "#%02x", sum);
	write_all(link, framed, to - framed);
	free(framed);
}

void link_put_hex(FILE *out, const void *bytes, size_t size)
{
	for (const unsigned char *byte = bytes; size--; byte++) {
		(void)putc_unlocked("0123456789abcdef"[*byte >> 4], out);
		(void)putc_unlocked("0123456789abcdef"[*byte & 15], out);
	}
}

void link_say(struct link *link, const char *format, ...)
{
	char text[512], *packet;
	va_list arguments;
	size_t size;
	FILE *out = must(open_memstream(&packet, &size));

	va_start(arguments, format);
	(void)vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	(void)putc('O', out);
	link_put_hex(out, text, strlen(text));
	link_put_hex(out, "\n", 1);
	(void)fclose(out);
	link_send(link, packet, size);
	free(packet);
}
