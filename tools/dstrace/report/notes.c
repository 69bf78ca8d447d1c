// SPDX-License-Identifier: GPL-2.0
/* A compiler is free to invert a test, so a way is told by where it led, not as true or false. */
#include <stdio.h>

#include "names.h"
#include "notes.h"

#define CALLEE_COLUMNS 36
#define MOST_NOTES     3

/* Whether the programmer may have written a test in @text. Other tests are the compiler's. */
static bool may_decide(const char *text)
{
	static const char *const signs[] = { "if",  "?",     "&&",     "||",	"while",
					     "for", "match", "switch", "assert" };

	for (size_t i = 0; text && i < sizeof(signs) / sizeof(signs[0]); i++) {
		if (strstr(text, signs[i]))
			return true;
	}
	return !text;
}

static bool is_within_line(const struct event *event)
{
	return event->kind == EVENT_CONDITION && places_share_line(event->to, event->other);
}

static void print_way(struct output *out, const char *words, const struct place *from,
		      const struct place *to)
{
	char line[NAME_ROOM];

	if (strcmp(from->file, to->file) != 0)
		put_file_and_line(line, to->file, to->line);
	else
		sprintf(line, "%u", to->line);
	output_printf(out, "%s %s", words, line);
}

static void print_condition(struct output *out, const struct place *from, const struct event *event)
{
	if (is_within_line(event)) {
		output_printf(out, event->jumped ? "jump taken" : "jump not taken");
	} else if (places_share_line(from, event->to)) {
		print_way(out, "not to", from, event->other);
	} else {
		print_way(out, "to", from, event->to);
		if (!places_share_line(from, event->other))
			print_way(out, ", not", from, event->other);
	}
}

static void print_signal(struct printer *printer, const struct event *event)
{
	char name[NAME_ROOM];

	output_printf(&printer->out, "%sSIG%s here", printer->palette->alarm,
		      sigabbrev_np(event->signal) ?: "?");
	if (!event->to->inlined)
		return;
	put_brief_name(name, event->to->inlined, CALLEE_COLUMNS);
	output_printf(&printer->out, ", in %s", name);
}

/* @before is the event that was printed last, or NULL. */
static void print_event(struct printer *printer, const struct place *place,
			const struct event *event, const struct event *before)
{
	bool is_call = event->kind == EVENT_CALL && event->to->location->object;
	bool continues = is_call && before && before->kind == EVENT_CALL;
	struct output *out = &printer->out;
	char name[NAME_ROOM];

	if (before)
		output_printf(out, continues ? ", " : "; ");
	if (event->kind == EVENT_CONDITION) {
		print_condition(out, place, event);
	} else if (event->kind == EVENT_SIGNAL) {
		print_signal(printer, event);
	} else {
		put_brief_location(name, event->to->location, event->address, CALLEE_COLUMNS);
		if (is_call)
			output_printf(out, "%s%s", continues ? "" : "calls ", name);
		else
			output_printf(out, "%s-> %s", printer->palette->alarm, name);
	}
}

void notes_print(struct show *show, const struct step *step, int blanks)
{
	const struct palette *palette = show->printer.palette;
	bool decides = may_decide(place_text(step->place, show));
	const struct event *shown[STEP_EVENTS];
	struct output *out = &show->printer.out;
	size_t count = 0, first;

	for (size_t i = 0; i < step->event_count; i++) {
		if (decides || !is_within_line(&step->events[i]))
			shown[count++] = &step->events[i];
	}
	if (!count)
		return;
	first = count > MOST_NOTES ? count - MOST_NOTES : 0;
	output_printf(out, "%*s%s[%s", blanks, "", palette->note,
		      first || step->lost_events ? "... " : "");
	for (size_t i = first; i < count; i++)
		print_event(&show->printer, step->place, shown[i], i > first ? shown[i - 1] : NULL);
	output_printf(out, "%s%s]%s", palette->plain, palette->note, palette->plain);
}
