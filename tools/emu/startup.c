// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "emu/exec.h"
#include "guest.h"
#include "guest_process.h"
#include "maps.h"
#include "signals.h"
#include "startup.h"
#include "stop_ranges.h"
#include "thread.h"

/* QEMU has laid the variables out backwards, and exec_emulator() has hidden some from it. */
static void restore_environment(void)
{
	uint64_t stack = guest_read(GUEST_SP), argc = 0, list;
	size_t word = guest_word_size(), count = 0, size = 0;
	char **variables, *copy, *text;

	copy_from_user(&argc, stack, word);
	list = stack + (argc + 2) * word;
	variables = guest_strings(list);
	for (; variables && variables[count]; count++)
		size += strlen(variables[count]) + 1;
	copy = size ? malloc(size) : NULL;
	if (copy) {
		text = variables[0];
		memcpy(copy, text, size);
		for (size_t i = 0; i < count; i++) {
			uint64_t address = (uintptr_t)text - guest_base;
			char *variable = copy + (variables[count - 1 - i] - variables[0]);

			exec_reveal_variable(variable);
			memcpy((char *)guest_base + list + i * word, &address, word);
			text = stpcpy(text, variable) + 1;
		}
	}
	free(copy);
	free(variables);
}

void process_start(void)
{
	struct emu_tracer *tracer = process.first_tracer;

	process.started = true;
	restore_environment();
	signals_start();
	thread_begin(tracer_resume(process.pool, tracer) ? tracer : NULL);
	maps_log(0, UINT64_MAX);
	thread_resumes_at(guest_read(GUEST_IP));
	/* The first block was translated before any mapping was known. */
	if (stops_hold(guest_read(GUEST_IP)))
		thread_stop();
}
