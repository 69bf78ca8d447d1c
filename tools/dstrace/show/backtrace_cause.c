// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#include "backtrace_cause.h"

static const struct memory_words {
	const char *name;
	const char *phrase; /* follows the address */
} memories[] = {
	[DSTRACE_MEMORY_UNKNOWN] = { "unknown", "could not be accessed" },
	[DSTRACE_MEMORY_NULL] = { "null", "is in the null page" },
	[DSTRACE_MEMORY_UNMAPPED] = { "unmapped", "is unmapped" },
	[DSTRACE_MEMORY_STACK_GUARD] = { "stack-guard", "is a stack's guard (stack overflow)" },
	[DSTRACE_MEMORY_NO_ACCESS] = { "no-access", "is mapped with no access" },
	[DSTRACE_MEMORY_READ_ONLY] = { "read-only", "is read-only" },
	[DSTRACE_MEMORY_NOT_EXECUTABLE] = { "not-executable", "is not executable" },
	[DSTRACE_MEMORY_PAST_FILE_END] = { "past-file-end", "is past the end of a mapped file" },
	[DSTRACE_MEMORY_NOT_CANONICAL] = { "not-canonical", "is not canonical (a wild pointer)" },
};

static const struct memory_words *words_for(enum dstrace_memory memory)
{
	return &memories[memory < sizeof(memories) / sizeof(memories[0]) ? memory : 0];
}

const char *cause_memory_name(enum dstrace_memory memory)
{
	return words_for(memory)->name;
}

char *cause_signal_name(char name[SIGNAL_NAME_ROOM], int signal)
{
	if (sigabbrev_np(signal))
		snprintf(name, SIGNAL_NAME_ROOM, "SIG%s", sigabbrev_np(signal));
	else
		snprintf(name, SIGNAL_NAME_ROOM, "signal %d", signal);
	return name;
}

void cause_explain(char *text, size_t size, const struct dstrace_moment *moment)
{
	bool of_memory = moment->signal == SIGSEGV || moment->signal == SIGBUS;

	*text = '\0';
	/* That no code is mapped there has been said. */
	if (moment->memory == DSTRACE_MEMORY_UNMAPPED &&
	    moment->address == moment->registers[DSTRACE_REG_IP])
		return;
	if (of_memory && moment->has_address)
		snprintf(text, size, ": address 0x%" PRIx64 " %s", moment->address,
			 words_for(moment->memory)->phrase);
	else if (of_memory && moment->code == SI_KERNEL)
		snprintf(text, size, ": a protection fault, as from a wild or misaligned pointer");
	else if (moment->signal == SIGFPE && moment->code == FPE_INTDIV)
		snprintf(text, size, ": an integer division by zero, or one that overflows");
}

static void print_place(struct output *out, const struct dstrace_location *location)
{
	if (!location->object) {
		output_printf(out, ", where no code is mapped");
		return;
	}
	output_printf(out, " in ");
	print_name(out, offset_base(location) ?: location->object, escape_for_terminal);
	if (location->function)
		output_printf(out, "+%#" PRIx64, location->function_offset);
	if (location->function && location->file) {
		output_printf(out, " at ");
		print_name(out, basename(location->file), escape_for_terminal);
		output_printf(out, ":%u", location->line);
	}
}

void cause_print(struct printer *printer, const struct dstrace_moment *fault,
		 const struct dstrace_moment *last)
{
	const struct dstrace_moment *moment = fault ?: last;
	uint64_t ip = moment->registers[DSTRACE_REG_IP];
	const struct dstrace_location *location =
		dstrace_symbols_find(printer->labels.symbols, moment->space, ip);
	char name[SIGNAL_NAME_ROOM], explanation[128];
	struct output *out = &printer->out;

	output_printf(out, "%s %s at 0x%" PRIx64, fault ? "took" : "was killed by",
		      cause_signal_name(name, moment->signal), ip);
	if (location)
		print_place(out, location);
	cause_explain(explanation, sizeof(explanation), moment);
	output_printf(out, "%s", explanation);
	if (fault && last && last->kind == DSTRACE_MOMENT_FATAL)
		output_printf(out, "; in the handler it was killed by %s",
			      cause_signal_name(name, last->signal));
	output_printf(out, "\n");
}
