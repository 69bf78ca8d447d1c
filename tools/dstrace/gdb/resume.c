// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>

#include "resume.h"

/* In GDB's numbering. With none, it stops whatever command it is running. */
#define NO_SIGNAL	 0
#define SIGNAL_INTERRUPT 2
#define SIGNAL_TRAP	 5

static bool has(const addresses_t *addresses, uint64_t wanted)
{
	for_each_in(address, addresses) {
		if (*address == wanted)
			return true;
	}
	return false;
}

static bool is_interrupted(void *link)
{
	return link_has_input(link);
}

char *resume_describe_end(const struct thread *thread)
{
	const struct dstrace_moment *moment = thread->moment;
	const struct program *program = thread->runs->modules->program;

	if (moment && moment->signal && moment->has_address)
		return must_print("Thread %d ends with %s at address 0x%" PRIx64 ".", thread->id,
				  program_signal_name(moment->signal), moment->address);
	if (moment && moment->signal)
		return must_print("Thread %d ends with %s.", thread->id,
				  program_signal_name(moment->signal));
	if (program->end != UINT64_MAX)
		return must_print(
			"This is the last that is known of thread %d before the exec. 'dstrace gdb --list' shows what ran next.",
			thread->id);
	return must_print(
		thread->ends_exactly
			? "The recording of thread %d ends here."
			: "The recording of thread %d ends with the branch to here; it may have run further.",
		thread->id);
}

static void tell_edge(struct server *server, const struct journey *journey)
{
	const struct thread *thread = journey->thread;
	struct link *link = &server->link;
	char *end;

	if (journey->loss) {
		link_say(link, "The recording of thread %d %s a gap (%s): %s.", thread->id,
			 journey->direction == FORWARD ? "ends in" : "begins with",
			 dstrace_loss_name(journey->loss),
			 dstrace_loss_info(journey->loss)->explanation);
	} else if (journey->direction == FORWARD) {
		end = resume_describe_end(thread);
		link_say(link, "%s", end);
		free(end);
	} else if (thread->recorded->overwritten) {
		link_say(link, "The flight recorder kept nothing earlier of thread %d.",
			 thread->id);
	}
	if (server->command == COMMAND_CONTINUE && !journey->single_step && server->users.count &&
	    server->session->threads.count > 1)
		link_say(link, "Only this thread has moved. Another may reach a breakpoint.");
}

static void tell(struct server *server, const struct journey *journey, enum arrival arrival)
{
	struct link *link = &server->link;

	if (arrival == ARRIVED_EDGE)
		tell_edge(server, journey);
	else if (arrival == ARRIVED_AT_GAP)
		link_say(link, "Stopped at a gap in the recording (%s): %s. Go on to cross it.",
			 journey->loss ? dstrace_loss_name(journey->loss) : "range",
			 journey->loss ? dstrace_loss_info(journey->loss)->explanation
				       : "code outside the traced range ran");
	else if (arrival == ARRIVED_PAST_GAP)
		link_say(link, "This is the other side of the gap.");
	else if (arrival == ARRIVED_STEP_UNSURE)
		link_say(link,
			 "The code here is not at hand, so this step goes to the next branch.");
	else if (arrival == ARRIVED_STEP_SIGNAL)
		link_say(link,
			 "A signal came before the next branch; the trace does not say where.");
	else if (arrival == ARRIVED_RETURNED)
		link_say(link, "Value returned is <unavailable>.");
	else if (arrival == ARRIVED_UNWOUND)
		link_say(link, "A longjmp, an exception or a switch of stacks has left the call.");
}

static void put_stop(const struct journey *journey, enum arrival arrival, FILE *out)
{
	const char *reason = "";
	int signal = SIGNAL_TRAP;

	if (arrival == ARRIVED_BREAKPOINT)
		reason = "swbreak:;";
	else if (arrival == ARRIVED_EDGE)
		reason = journey->direction == FORWARD ? "replaylog:end;" : "replaylog:begin;";
	else if (arrival == ARRIVED_NEW_MODULES)
		reason = "library:;";
	else if (arrival == ARRIVED_INTERRUPTED)
		signal = SIGNAL_INTERRUPT;
	else if (arrival == ARRIVED_AT_GAP || arrival == ARRIVED_PAST_GAP ||
		 arrival == ARRIVED_UNWOUND || arrival == ARRIVED_RETURNED)
		signal = NO_SIGNAL;
	(void)fprintf(out, "T%02x%sthread:%x;", signal, reason, journey->thread->id);
}

/*
 * At the end of "finish", GDB would take an unavailable register for 0 and show that as the value.
 * It shows none if the stop is not for its breakpoint.
 */
static bool hides_value(const struct server *server, const struct journey *journey)
{
	return server->command == COMMAND_FINISH_VALUE && journey->direction == FORWARD &&
	       thread_depth(journey->thread) < server->finished_depth;
}

void resume(struct server *server, enum direction direction, bool single_step, FILE *out)
{
	bool stepping = server->command != COMMAND_CONTINUE;
	struct journey journey = {
		.thread = server->moving,
		.direction = direction,
		.single_step = single_step,
		.stays_in_call = stepping && direction == FORWARD,
		.over_leaps = server->command == COMMAND_NEXT && direction == BACKWARD,
		.deepest = server->command >= COMMAND_FINISH ? server->finished_depth
							     : thread_depth(server->moving),
		.is_interrupted = is_interrupted,
		.context = &server->link,
	};
	enum arrival arrival;

	for_each_in(address, &server->breakpoints) {
		bool users = has(&server->users, *address);

		if (users || !has(&server->useless, *address))
			list_add(&journey.breakpoints,
				 (struct breakpoint){ *address, stepping && !users });
	}
	server->session->threads_moved -= !thread_is_at_end(journey.thread);
	arrival = travel(&journey);
	server->session->threads_moved += !thread_is_at_end(journey.thread);
	server->shown = journey.thread;
	if (arrival <= ARRIVED_BREAKPOINT && hides_value(server, &journey))
		arrival = ARRIVED_RETURNED;
	if (server->script.in < 0 && !server->has_moved)
		link_say(
			&server->link,
			"GDB has no frames from here on unless you source dstrace-replay.py, which is installed in share/dstrace.");
	server->has_moved = true;
	tell(server, &journey, arrival);
	put_stop(&journey, arrival, out);
	free(journey.breakpoints.at);
}
