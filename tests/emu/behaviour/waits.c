// SPDX-License-Identifier: GPL-2.0
/* System calls that wait for a signal, or that one interrupts. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <time.h>

#include "case.h"

static volatile int handled;
static int ends[2];

HANDLER(tell_masks)
{
	printf("  signal %d under %#llx, back to %#llx\n", signal,
	       (unsigned long long)blocked_now(),
	       (unsigned long long)bits_of(&((ucontext_t *)context)->uc_sigmask));
	handled++;
}

static void wait_under_masks(int signal)
{
	sigset_t others = set_of(SIGILL);
	struct epoll_event event;
	uint64_t before;

	catch_signal(signal, tell_masks, SA_RESTART);
	change_mask(SIG_BLOCK, signal);
	before = blocked_now();
	handled = 0;
	raise(signal);
	EXPECT(sigsuspend(&others) && errno == EINTR && handled == 1);
	raise(signal);
	EXPECT(ppoll(NULL, 0, NULL, &others) && errno == EINTR && handled == 2);
	raise(signal);
	EXPECT(pselect(0, NULL, NULL, NULL, NULL, &others) && errno == EINTR && handled == 3);
	raise(signal);
	EXPECT(epoll_pwait(epoll_create1(0), &event, 1, -1, &others) && errno == EINTR);
	EXPECT(handled == 4 && blocked_now() == before);
}

CASE(waiting_under_a_mask)
{
	wait_under_masks(SIGUSR1);
}

CASE(waiting_for_a_faults_signal_under_a_mask)
{
	wait_under_masks(SIGBUS);
}

static void take_with_no_handler(int signal)
{
	sigset_t set = set_of(signal), pending;
	struct signalfd_siginfo record;
	siginfo_t info;

	change_mask(SIG_BLOCK, signal);
	kill(getpid(), signal);
	EXPECT(!sigpending(&pending) && bits_of(&pending) == bits_of(&set));
	EXPECT(sigwaitinfo(&set, &info) == signal && info.si_pid == getpid());
	EXPECT(sigtimedwait(&set, &info, &(struct timespec){ 0 }) < 0 && errno == EAGAIN);
	raise(signal);
	EXPECT(read(signalfd(-1, &set, SFD_NONBLOCK), &record, sizeof(record)) > 0);
	SHOW(record.ssi_code);
	raise(signal);
	sigaction(signal, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
	EXPECT(!sigpending(&pending) && !bits_of(&pending));
}

CASE(taking_a_signal)
{
	take_with_no_handler(SIGUSR1);
}

CASE(taking_a_faults_signal)
{
	take_with_no_handler(SIGSEGV);
}

THREAD(wait_for_segv)
{
	sigset_t set = set_of(SIGSEGV);

	EXPECT(sigwaitinfo(&set, NULL) == SIGSEGV);
	return NULL;
}

CASE(faults_signal_for_whichever_thread_wants_it)
{
	change_mask(SIG_BLOCK, SIGSEGV);
	kill(getpid(), SIGSEGV);
	join(start_thread(wait_for_segv, NULL));
}

HANDLER(feed_the_reader)
{
	if (++handled == 10)
		EXPECT(write(ends[1], "x", 1) == 1);
}

CASE(restarted_call)
{
	char byte;

	EXPECT(!pipe(ends));
	catch_signal(SIGALRM, feed_the_reader, SA_RESTART);
	tick(500);
	EXPECT(read(ends[0], &byte, 1) == 1 && handled >= 10);
}

HANDLER(count)
{
	handled++;
}

CASE(interrupted_calls)
{
	struct timespec left;
	char byte;

	EXPECT(!pipe(ends));
	catch_signal(SIGALRM, count, 0);
	tick(500);
	EXPECT(read(ends[0], &byte, 1) < 0 && errno == EINTR && handled);
	catch_signal(SIGALRM, count, SA_RESTART);
	EXPECT(nanosleep(&(struct timespec){ .tv_sec = 9000 }, &left) && errno == EINTR);
	EXPECT(left.tv_sec > 8000);
	EXPECT(pause() && errno == EINTR);
}

/* If a signal that came just before the call were held back, the read would wait for ever. */
HANDLER(feed_at_once)
{
	EXPECT(write(ends[1], "x", 1) == 1);
}

CASE(signal_just_before_a_call)
{
	struct itimerspec soon = { 0 };
	timer_t timer;
	char byte;

	EXPECT(!pipe(ends) && !timer_create(CLOCK_MONOTONIC, NULL, &timer));
	catch_signal(SIGALRM, feed_at_once, SA_RESTART);
	for (int i = 1; i < 2000; i++) {
		soon.it_value.tv_nsec = 10 * i;
		EXPECT(!timer_settime(timer, 0, &soon, NULL) && read(ends[0], &byte, 1) == 1);
	}
}

/* Neither a stop nor a signal that is ignored or blocked may end a wait. */
CASE(signals_that_interrupt_nothing)
{
	pid_t child;
	int status;

	EXPECT(!pipe(ends));
	signal(SIGBUS, SIG_IGN);
	change_mask(SIG_BLOCK, SIGFPE);
	child = fork();
	if (!child)
		_exit(poll(&(struct pollfd){ .fd = ends[0], .events = POLLIN }, 1, 9000000) != 1);
	for (int i = 0; i < 5; i++) {
		usleep(1000);
		kill(child, SIGBUS);
		kill(child, SIGFPE);
		kill(child, SIGSTOP);
		EXPECT(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
		kill(child, SIGCONT);
	}
	EXPECT(write(ends[1], "x", 1) == 1 && !status_of(child));
}

/* Nor may one that comes while another is on its way. */
CASE(ignored_signals_in_a_burst)
{
	char byte;

	EXPECT(!pipe(ends));
	signal(SIGBUS, SIG_IGN);
	for (int round = 0; round < 10; round++) {
		struct pollfd readable = { .fd = ends[0], .events = POLLIN };
		pid_t child = fork();

		if (!child)
			_exit(poll(&readable, 1, 9000000) != 1);
		usleep(3000);
		for (int i = 0; i < 1000; i++)
			kill(child, SIGBUS);
		EXPECT(write(ends[1], "x", 1) == 1 && !status_of(child));
		EXPECT(read(ends[0], &byte, 1) == 1);
	}
}

static struct itimerspec once_after(struct timespec start, long nanoseconds)
{
	nanoseconds += start.tv_nsec;
	return (struct itimerspec){ .it_value = { start.tv_sec + nanoseconds / 1000000000,
						  nanoseconds % 1000000000 } };
}

/* Two at once make the translator begin the call anew. A third comes at each point of that. */
CASE(ignored_signal_just_after_two)
{
	const int signals[] = { SIGBUS, SIGSEGV, SIGFPE };
	struct pollfd over = { .fd = timerfd_create(CLOCK_MONOTONIC, 0), .events = POLLIN };
	timer_t timers[COUNT(signals)];

	for (size_t i = 0; i < COUNT(signals); i++) {
		struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = signals[i] };

		signal(signals[i], SIG_IGN);
		EXPECT(!timer_create(CLOCK_MONOTONIC, &event, &timers[i]));
	}
	for (long delay = 0; delay < 40000; delay += 8) {
		struct itimerspec both, third;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC, &now);
		both = once_after(now, 30000);
		third = once_after(both.it_value, delay);
		for (size_t i = 0; i < COUNT(timers); i++)
			EXPECT(!timer_settime(timers[i], TIMER_ABSTIME, i < 2 ? &both : &third,
					      NULL));
		EXPECT(!timerfd_settime(over.fd, TFD_TIMER_ABSTIME, &third, NULL));
		EXPECT(poll(&over, 1, 9000000) == 1);
	}
}

HANDLER(tell_of_the_child)
{
	printf("  code %d, status %d\n", info->si_code, info->si_status);
}

CASE(death_of_a_child)
{
	sigset_t others = set_of(SIGHUP);

	catch_signal(SIGCHLD, tell_of_the_child, SA_NOCLDWAIT);
	change_mask(SIG_BLOCK, SIGCHLD);
	EXPECT(!pipe(ends) && !close(ends[0]));
	signal(SIGPIPE, SIG_DFL);
	if (!fork())
		_exit(write(ends[1], "x", 1));
	sigsuspend(&others);
	EXPECT(wait(NULL) < 0 && errno == ECHILD);
}
