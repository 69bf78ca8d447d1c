// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "base/libc.h"
#include "base/thread.h"
#include "cache/footprint.h"
#include "calls/proc_figures.h"
#include "signals/masks.h"

enum figure {
	SIZE,
	DATA,
	BLOCKED,
	IGNORED,
	CAUGHT
};

/* proc(5) numbers the fields of stat from 1, and the name is the second. */
enum {
	STAT_NAME = 2,
	STAT_SIZE = 23,
	STAT_BLOCKED = 32,
	STAT_IGNORED,
	STAT_CAUGHT
};
enum {
	STATM_SIZE = 1,
	STATM_DATA = 6
};

#define STAT_SIGNALS 0x7fffffff
#define SIZE_DIGITS  8
#define MASK_DIGITS  16
#define LIMIT_COLUMN 26
#define LIMIT_WIDTH  21

/* A line that is copied from left to right. */
struct copy {
	char *to;
	const char *from;
	const char *end;
	const struct thread *thread;
};

enum figures figures_in(const char *file_name)
{
	static const char names[][8] = { "", "status", "stat", "statm", "limits" };
	enum figures figures = FIGURES_LIMITS;

	while (figures && strcmp(file_name, names[figures]) != 0)
		figures--;
	return figures;
}

static uint64_t signals_with(const struct process *process, bool handler)
{
	uint64_t mask = 0;

	for (int signal = 1; signal <= SIGNAL_COUNT; signal++) {
		uint64_t own = process->actions[signal - 1].handler;

		if (handler ? own > IGNORE_HANDLER : own == IGNORE_HANDLER)
			mask |= BIT_OF(signal);
	}
	return mask;
}

/* A size is in units of so many bytes. */
static uint64_t mend(const struct copy *copy, enum figure figure, uint64_t value, uint64_t unit)
{
	if (figure == SIZE || figure == DATA)
		return value -
		       MIN(value, footprint_size(figure == SIZE ? LIMIT_SPACE : LIMIT_DATA) / unit);
	if (figure == BLOCKED)
		return value | copy->thread->blocked;
	return signals_with(copy->thread->process, figure == CAUGHT);
}

static bool take_key(struct copy *copy, const char *key, size_t size)
{
	if (strncmp(copy->from, key, strlen(key)) != 0 || copy->from + size > copy->end)
		return false;
	copy->to = mempcpy(copy->to, copy->from, size);
	copy->from += size;
	return true;
}

static void put_blanks(struct copy *copy, long count)
{
	for (; count > 0; count--)
		*copy->to++ = ' ';
}

static void mend_size(struct copy *copy, enum figure figure)
{
	char digits[24];

	while (*copy->from == ' ')
		copy->from++;
	put_number(digits, mend(copy, figure, parse_number(&copy->from, 10), 1024));
	put_blanks(copy, SIZE_DIGITS - (long)strlen(digits));
	copy->to = put_text(copy->to, digits);
}

static void mend_status(struct copy *copy)
{
	static const struct {
		char key[9];
		enum figure figure;
	} rows[] = { { "VmPeak:\t", SIZE },    { "VmSize:\t", SIZE },	 { "VmData:\t", DATA },
		     { "SigBlk:\t", BLOCKED }, { "SigIgn:\t", IGNORED }, { "SigCgt:\t", CAUGHT } };

	for (size_t i = 0; i < sizeof(rows) / sizeof(*rows); i++) {
		enum figure figure = rows[i].figure;

		if (!take_key(copy, rows[i].key, strlen(rows[i].key)))
			continue;
		if (figure == SIZE || figure == DATA)
			mend_size(copy, figure);
		else
			copy->to = put_hex(copy->to,
					   mend(copy, figure, parse_number(&copy->from, 16), 0),
					   MASK_DIGITS);
	}
}

static void take_fields(struct copy *copy, int count)
{
	for (; count && copy->from < copy->end; copy->from++) {
		count -= *copy->from == ' ';
		*copy->to++ = *copy->from;
	}
}

static void mend_field(struct copy *copy, enum figure figure, uint64_t unit, uint64_t mask)
{
	if (copy->from < copy->end)
		copy->to = put_number(
			copy->to, mend(copy, figure, parse_number(&copy->from, 10), unit) & mask);
}

/* The name may have blanks and brackets of its own. */
static void mend_stat(struct copy *copy)
{
	const char *name_end = copy->end;

	while (name_end > copy->from && name_end[-1] != ')')
		name_end--;
	take_key(copy, "", name_end - copy->from);
	take_fields(copy, STAT_SIZE - STAT_NAME);
	mend_field(copy, SIZE, 1, UINT64_MAX);
	take_fields(copy, STAT_BLOCKED - STAT_SIZE);
	for (enum figure figure = BLOCKED; figure <= CAUGHT; figure++) {
		mend_field(copy, figure, 0, STAT_SIGNALS);
		take_fields(copy, 1);
	}
}

static void put_limit(struct copy *copy, uint64_t limit)
{
	char *start = copy->to;

	copy->to = limit == NO_LIMIT ? put_text(start, "unlimited") : put_number(start, limit);
	put_blanks(copy, start + LIMIT_WIDTH - copy->to);
	copy->from += LIMIT_WIDTH;
}

static void mend_limits(struct copy *copy)
{
	const struct own_limits *limits = &copy->thread->process->limits;

	for (enum own_limit_kind kind = 0; limits->kept && kind < LIMIT_KINDS; kind++) {
		if (take_key(copy, kind == LIMIT_SPACE ? "Max address space" : "Max data size",
			     LIMIT_COLUMN)) {
			put_limit(copy, limits->of[kind].soft);
			put_limit(copy, limits->of[kind].hard);
		}
	}
}

char *figures_mend(char *to, const char *line, const char *end, enum figures figures, pid_t id)
{
	struct copy copy = { to, line, end, NULL };

	for_each_thread(thread) {
		if (thread->tid == id)
			copy.thread = thread;
	}
	if (copy.thread && figures == FIGURES_STATUS) {
		mend_status(&copy);
	} else if (copy.thread && figures == FIGURES_STAT) {
		mend_stat(&copy);
	} else if (copy.thread && figures == FIGURES_LIMITS) {
		mend_limits(&copy);
	} else if (figures == FIGURES_STATM) {
		mend_field(&copy, SIZE, PAGE, UINT64_MAX);
		take_fields(&copy, STATM_DATA - STATM_SIZE);
		mend_field(&copy, DATA, PAGE, UINT64_MAX);
	}
	return copy.from < end ? mempcpy(copy.to, copy.from, end - copy.from) : copy.to;
}
