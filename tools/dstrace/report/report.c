// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses what fits on one screen. Threads that ended alike are a group, and share a chapter. When
 * there are too many groups, the later ones get a line each: the first crash is the likeliest
 * cause.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "chapter.h"
#include "common/input.h"
#include "hang/hang.h"
#include "show/backtrace.h"
#include "show/show.h"
#include "verdict.h"

/* Of a screen of 40, the rest is for the program's own complaint and for our warnings. */
#define REPORT_LINES	32
#define BYSTANDER_LINES 10
#define FAILURE_LINES	4

struct group {
	struct ending first;
	struct ending *latest;
	const struct place *last; /* of its steps, or NULL */
};

struct report {
	struct show *show;
	struct endings endings;
	struct story story;
	const struct dstrace_thread *told; /* whose story has been read */
	struct group *groups;
	size_t group_count;
};

static bool read_story(struct report *report, const struct ending *ending)
{
	report->told = ending->thread;
	return story_read(&report->story, ending);
}

static bool is_alike(const struct group *group, const struct ending *ending,
		     const struct place *last)
{
	return last && group->last && group->first.kind == ending->kind &&
	       group->first.signal == ending->signal &&
	       (last->file ? places_share_line(group->last, last) : group->last == last);
}

static void join_group(struct report *report, struct ending *ending, const struct place *last)
{
	struct group *group = report->groups, *end = group + report->group_count;

	while (group < end && !is_alike(group, ending, last))
		group++;
	if (group == end) {
		*group = (struct group){ .first = *ending, .last = last };
		report->group_count++;
		ending = &group->first;
	} else {
		group->latest->likewise = ending;
	}
	group->latest = ending;
}

/* Drops the endings that the trace does not bear out, and groups the others. */
static void find_groups(struct report *report)
{
	struct endings *endings = &report->endings;
	size_t kept = 0;

	for (size_t i = 0; i < endings->count; i++) {
		const struct ending *ending = &endings->at[i];
		const struct step *last;

		if (!read_story(report, ending))
			continue;
		story_choose(&report->story, 1, SCOPE_OWN);
		last = story_last_step(&report->story);
		endings->at[kept] = *ending;
		join_group(report, &endings->at[kept++], last ? last->place : NULL);
	}
	endings->count = kept;
}

static size_t verdict_lines(const struct group *group)
{
	return group->first.likewise ? 2 : 1;
}

static size_t print_chapter(struct report *report, const struct ending *ending, size_t lines)
{
	if (report->told != ending->thread)
		read_story(report, ending);
	return chapter_print(&report->story, ending, lines);
}

/* After a chapter, the lines above tell where the thread was, and the cause is what is missing. */
static void print_verdict(struct report *report, const struct group *group, bool has_chapter)
{
	const struct ending *ending = &group->first;

	if (!has_chapter || !ending->signal || !backtrace_print_cause(report->show, ending->thread))
		verdict_print_ending(report->show, ending, group->last);
	verdict_print_likewise(report->show, ending->likewise);
}

static void print_groups(struct report *report, size_t lines)
{
	size_t named = 0, chapters;

	/* Room for a chapter comes before the last verdicts. */
	while (named < report->group_count &&
	       lines >= SHORTEST_CHAPTER + 1 + verdict_lines(&report->groups[named]))
		lines -= verdict_lines(&report->groups[named++]);
	lines -= named < report->group_count;
	chapters = MIN(named, lines / SHORTEST_CHAPTER);
	if (report->group_count == 1 && dstrace_trace_info(report->show->trace)->threads > 1) {
		lines -= chapter_print_bystanders(&report->story, &report->endings,
						  report->groups->first.thread, BYSTANDER_LINES);
		report->told = report->story.tail.item.thread;
	}
	for (size_t i = 0; i < named; i++) {
		size_t share = i < chapters ? MAX(lines / (chapters - i), SHORTEST_CHAPTER) : 0;
		size_t used = share ? print_chapter(report, &report->groups[i].first, share) : 0;

		lines -= MIN(lines, used);
		print_verdict(report, &report->groups[i], share);
	}
	if (named < report->group_count)
		output_printf(
			&report->show->printer.out,
			"dstrace: ... and crashes in %zu more places; 'dstrace show --stack' has every thread\n",
			report->group_count - named);
}

/* The thread that called exit(), or else the first. */
static void read_failure(struct report *report, struct ending *ending)
{
	const struct dstrace_thread *first = ending->thread;

	if (read_story(report, ending))
		return;
	for (size_t i = 0; (ending->thread = dstrace_trace_thread(report->show->trace, i)); i++) {
		if (ending->thread != first && ending->thread->pid == first->pid &&
		    read_story(report, ending))
			return;
	}
	ending->thread = first;
}

/* No task crashed, but the command did not succeed. */
static void print_failure(struct report *report, size_t lines)
{
	const struct endings *endings = &report->endings;
	struct ending ending = {
		.kind = !endings->has_status	       ? ENDING_UNKNOWN
			: WIFSIGNALED(endings->status) ? ENDING_KILLED
						       : ENDING_FAILURE,
		.thread = endings->command,
	};

	if (ending.kind == ENDING_FAILURE)
		read_failure(report, &ending);
	print_chapter(report, &ending, lines - MIN(endings->failure_count, FAILURE_LINES));
	verdict_print_failures(report->show, endings, FAILURE_LINES);
}

static bool has_ending_in(const struct endings *endings, pid_t pid)
{
	for (size_t i = 0; i < endings->count; i++) {
		if (endings->at[i].thread->pid == pid)
			return true;
	}
	return false;
}

static void print_report(struct report *report)
{
	const struct endings *endings = &report->endings;
	pid_t command = endings->command->pid;
	bool is_explained;

	find_groups(report);
	is_explained = has_ending_in(endings, command);
	if (report->group_count)
		print_groups(report, REPORT_LINES - !is_explained);
	else if (endings->was_interrupted && hang_print(report->show, 0))
		return;
	else if (!endings->has_status || endings->status)
		print_failure(report, REPORT_LINES - 1);
	if (!is_explained)
		verdict_print_command(report->show, endings);
}

static void view(struct show *show, void *witness)
{
	struct report report = { .show = show, .story.show = show };
	struct group *groups;

	endings_find(&report.endings, show->trace, witness);
	report.groups = groups = calloc(report.endings.count + 1, sizeof(*report.groups));
	if (!groups || report.endings.no_memory)
		show->printer.out.failure = ENOMEM;
	else if (report.endings.command)
		print_report(&report);
	else
		input_explain_nothing(show->trace, false);
	free(groups);
	story_free(&report.story);
	endings_free(&report.endings);
}

int report_print(struct dstrace_trace *trace, const struct witness *witness, int fd)
{
	const struct show_options options = {
		.format = show_format_default(),
		.view = view,
		.view_context = (void *)witness,
	};

	return show_trace(trace, &options, fd);
}
