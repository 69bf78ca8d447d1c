// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/escape.h"
#include "documents.h"
#include "link.h"
#include "memory.h"
#include "registers.h"

/* Whether a terminal and an XML parser can take it as it is. */
static char *escape(const char *text)
{
	char *safe = must(malloc(ESCAPED_SIZE(strlen(text))));

	*escape_for_terminal(safe, text) = '\0';
	return safe;
}

static void put_text(FILE *out, const char *text)
{
	char *safe = escape(text);

	for (const char *at = safe; *at; at++) {
		if (strchr("<>&\"", *at))
			(void)fprintf(out, "&#%d;", *at);
		else
			(void)putc(*at, out);
	}
	free(safe);
}

static void put_features(struct session *session, FILE *out)
{
	registers_describe(session, out);
}

static void put_threads(struct session *session, FILE *out)
{
	const struct program *program = session->program;

	(void)fputs("<threads>", out);
	for_each_in(each, &session->threads) {
		(void)fprintf(out, "<thread id=\"%x\" name=\"", (*each)->id);
		put_text(out, dstrace_thread_name_at(program->trace, (*each)->recorded,
						     program->end - 1));
		(void)fputs("\"/>", out);
	}
	(void)fputs("</threads>", out);
}

/* GDB takes the address of a library's link map for its identity, and never reads there. */
static void put_libraries(struct session *session, FILE *out)
{
	(void)fputs("<library-list-svr4 version=\"1.0\">", out);
	for_each_in(each, &session->modules.all) {
		const struct module *module = *each;
		const GElf_Phdr *dynamic = module_segment(module, PT_DYNAMIC);

		if (!module->listed || module == session->modules.executable)
			continue;
		(void)fputs("<library name=\"", out);
		put_text(out, module->path);
		(void)fprintf(out,
			      "\" lmid=\"0\" lm=\"0x%zx\" l_addr=\"0x%" PRIx64
			      "\" l_ld=\"0x%" PRIx64 "\"/>",
			      (size_t)(each - session->modules.all.at) + 1, module->bias,
			      dynamic ? module->bias + dynamic->p_vaddr : 0);
	}
	(void)fputs("</library-list-svr4>", out);
}

static void put_entry(const struct session *session, FILE *out, uint64_t type, uint64_t value)
{
	size_t word = session->modules.is_32_bit ? 4 : 8;

	(void)fwrite(&type, word, 1, out);
	(void)fwrite(&value, word, 1, out);
}

/* From these GDB learns where the program and the dynamic linker were loaded. */
static void put_auxv(struct session *session, FILE *out)
{
	const struct module *program = session->modules.executable;

	if (program)
		put_entry(session, out, AT_ENTRY, program->bias + program->header.e_entry);
	for_each_in(each, &session->modules.all) {
		if ((*each)->listed && !strncmp(basename((*each)->recorded_path), "ld-", 3))
			put_entry(session, out, AT_BASE, (*each)->bias);
	}
	put_entry(session, out, AT_NULL, 0);
}

static void put_executable(struct session *session, FILE *out)
{
	if (session->modules.executable)
		(void)fputs(session->modules.executable->path, out);
}

static const struct document {
	const char *name;
	void (*put)(struct session *session, FILE *out);
} documents[] = {
	{ "features", put_features },
	{ "threads", put_threads },
	{ "libraries-svr4", put_libraries },
	{ "auxv", put_auxv },
	{ "exec-file", put_executable },
	{ "traceframe-info", memory_describe },
	{ 0 },
};

void documents_offer(FILE *out)
{
	for (const struct document *document = documents; document->name; document++)
		(void)fprintf(out, ";qXfer:%s:read+", document->name);
}

/* The form is NAME:read:ANNEX:OFFSET,LENGTH. */
void documents_read(struct session *session, const char *request, FILE *out)
{
	const struct document *document = documents;
	size_t name_size = strcspn(request, ":"), size, offset, length;
	char *text, *comma;
	FILE *whole;

	while (document->name && (strlen(document->name) != name_size ||
				  strncmp(document->name, request, name_size) != 0))
		document++;
	if (!document->name || strncmp(request + name_size, ":read:", strlen(":read:")) != 0)
		return;
	whole = must(open_memstream(&text, &size));
	document->put(session, whole);
	(void)fclose(whole);
	offset = strtoul(strrchr(request, ':') + 1, &comma, 16);
	offset = MIN(offset, size);
	length = *comma ? strtoul(comma + 1, NULL, 16) : 0;
	length = MIN(length, MIN(size - offset, PACKET_MAX / 2 - 1));
	(void)putc(offset + length < size ? 'm' : 'l', out);
	(void)fwrite(text + offset, 1, length, out);
	free(text);
}
