/* SPDX-License-Identifier: GPL-2.0 */
/* The ptrace BTS interface as Linux 2.6.33 had it, without our header, and a tracee for it. */
#ifndef KSELFTEST_DEBUGGER_H
#define KSELFTEST_DEBUGGER_H

#include "harness.h"

enum {
	CONFIG = 40,
	STATUS,
	SIZE,
	GET,
	CLEAR,
	DRAIN
};
enum {
	TRACE = 1,
	SCHED = 2,
	SIGNAL = 4,
	ALLOC = 8
};
enum {
	INVALID,
	BRANCH,
	ARRIVES,
	DEPARTS
};

struct config {
	uint32_t size, flags, signal, bts_size;
};

/* An arrival or a departure has its clock in @from and its pid in @to. */
struct record {
	uint64_t qualifier, from, to;
};

#ifdef PRELOADED
#define ptrace_bts ptrace
#else
long ptrace_bts(int request, pid_t pid, void *addr, void *data);
#endif

static inline long bts(int request, pid_t tracee, void *addr, unsigned long data)
{
	return RESULT(ptrace_bts(request, tracee, addr, (void *)data));
}

static inline long configure(pid_t tracee, uint32_t size, uint32_t flags, uint32_t signal)
{
	return bts(CONFIG, tracee, &(struct config){ size, flags, signal, 0 }, 16);
}

/* A tracee that is stopped at the first instruction of the workload "loops". */
static inline pid_t start_loops(void)
{
	pid_t tracee = fork();

	if (!tracee) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		execl(beside_me("../loops"), "loops", NULL);
		_exit(1);
	}
	MUST(WIFSTOPPED(wait_for(tracee)));
	MUST(!ptrace(PTRACE_SETOPTIONS, tracee, NULL, PTRACE_O_EXITKILL | PTRACE_O_TRACEEXIT));
	return tracee;
}

/* Returns the signal that stops it next, which is SIGTRAP just before it exits. */
static inline int resume(pid_t tracee)
{
	int status;

	MUST(!ptrace(PTRACE_CONT, tracee, NULL, NULL));
	status = wait_for(tracee);
	MUST(WIFSTOPPED(status));
	return WSTOPSIG(status);
}

#define MAX_RECORDS 20000

struct records {
	size_t count;
	struct record at[MAX_RECORDS];
};

static inline long drain_more(pid_t tracee, struct records *records)
{
	long count = bts(DRAIN, tracee, records->at + records->count,
			 (MAX_RECORDS - records->count) * sizeof(struct record));

	MUST(count >= 0);
	records->count += count;
	return count;
}

/*
 * How many branches there are, if they are the last that single-stepping sees of
 * "loops"; else -1. @all is how many it sees.
 */
static inline long match_steps(const struct records *records, long *all)
{
	static struct record steps[MAX_RECORDS];
	FILE *file = fopen(beside_me("loops.steps"), "re");
	long left = 0;
	char line[64];

	MUST(file);
	for (char *rest; left < MAX_RECORDS && fgets(line, sizeof(line), file); left++) {
		steps[left].from = strtoull(line, &rest, 16);
		steps[left].to = strtoull(rest, NULL, 16);
	}
	(void)fclose(file);
	*all = left;

	for (size_t i = records->count; i--;) {
		const struct record *record = &records->at[i];

		if (record->qualifier > BRANCH ||
		    (record->qualifier == BRANCH && (!record->from || !record->to)))
			continue;
		if (!left-- || record->from != steps[left].from || record->to != steps[left].to)
			return -1;
	}
	return *all - left;
}

#endif
