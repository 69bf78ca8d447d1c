// SPDX-License-Identifier: GPL-2.0
/*
 * A round of random calls on one descriptor, from one or two threads, while a tracee
 * forks, execs and dies. Any refusal that is documented will do.
 */
#include <pthread.h>
#include <sys/socket.h>

#include "stress.h"

#define MOST_ACTS  150
#define MOST_VIEWS 6

struct view {
	struct tracer tracer; /* its control page is NULL if there is none */
	bool scribbled;
};

struct monkey {
	struct dice dice;
	int device;
	bool ordinary;
	bool log_overwrites;
	enum dstrace_unit unit; /* mostly */
	pid_t tracee;
	uint32_t newest; /* id */
	struct view views[MOST_VIEWS];
};

static void *climb_a_little(void *argument)
{
	climb(0, 50);
	return argument;
}

static void run_generated_code(void)
{
	char *code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(code != MAP_FAILED);
	*code = *rungs;
	((void (*)(void))(uintptr_t)code)();
	munmap(code, PAGE);
}

static void exec_something(void)
{
	execl(beside_me("../onebranch"), "onebranch", NULL);
	err(1, "cannot run onebranch");
}

static _Noreturn void be_tracee(struct dice dice)
{
	pthread_t thread;

	while (!one_in(&dice, 60)) {
		climb(0, below(&dice, 1200));
		if (one_in(&dice, 4))
			migrate(&dice, 0);
		if (one_in(&dice, 10))
			run_generated_code();
		if (one_in(&dice, 12) && !pthread_create(&thread, NULL, climb_a_little, NULL))
			pthread_detach(thread);
		if (one_in(&dice, 30) && !fork())
			break;
		usleep(below(&dice, 10000));
	}
	if (one_in(&dice, 3))
		exec_something();
	_exit(0);
}

static void replace_tracee(struct monkey *monkey)
{
	struct dice dice = new_dice(below(&monkey->dice, INT_MAX));

	if (monkey->tracee)
		kill(monkey->tracee, SIGKILL);
	monkey->tracee = fork();
	MUST(monkey->tracee >= 0);
	if (!monkey->tracee)
		be_tracee(dice);
	ptrace(PTRACE_SEIZE, monkey->tracee, NULL, NULL);
}

/* It is never reaped here, so its id stays its own. */
static void tend_tracee(struct monkey *monkey)
{
	static const enum __ptrace_request requests[] = {
		PTRACE_CONT,   PTRACE_CONT,  PTRACE_CONT,	PTRACE_INTERRUPT,
		PTRACE_DETACH, PTRACE_SEIZE, PTRACE_SINGLESTEP,
	};

	if (monkey->tracee)
		ptrace(requests[below(&monkey->dice, ARRAY_SIZE(requests))], monkey->tracee, NULL,
		       NULL);
}

static uint32_t maybe(struct monkey *monkey, unsigned int odds, uint32_t value)
{
	return one_in(&monkey->dice, odds) ? value : 0;
}

static void choose_target(struct monkey *monkey, struct dstrace_ioc_attach *request)
{
	if (!monkey->ordinary && one_in(&monkey->dice, 2)) {
		request->tid = -1;
		request->cpu = (int)below(&monkey->dice, 2);
		return;
	}
	request->tid = (pid_t)maybe(monkey, 2, monkey->tracee);
	request->flags |= maybe(monkey, 2, DSTRACE_F_LOSSLESS);
	request->flags |= maybe(monkey, 8, DSTRACE_F_START_ON_EXEC);
	request->flags |=
		maybe(monkey, 2, DSTRACE_F_FOLLOW) ?: maybe(monkey, 3, DSTRACE_F_WHILE_PTRACED);
	if (!(request->flags & (DSTRACE_F_LOSSLESS | DSTRACE_F_FOLLOW | DSTRACE_F_OVERWRITE_DATA)))
		request->signal = maybe(monkey, 2, SIGURG);
}

static struct dstrace_ioc_attach random_request(struct monkey *monkey)
{
	struct dice *dice = &monkey->dice;
	struct dstrace_ioc_attach request = plain_request(0, (4 + 4 * below(dice, 6)) * PAGE);

	request.unit = one_in(dice, 4) ? below(dice, NR_UNITS) : monkey->unit;
	request.flags |= monkey->log_overwrites ? DSTRACE_F_OVERWRITE_LOG : 0;
	request.flags |= monkey->ordinary ? 0 : maybe(monkey, 8, DSTRACE_F_KERNEL);
	request.flags |= DSTRACE_F_START - maybe(monkey, 4, DSTRACE_F_START);
	request.flags |= maybe(monkey, 3, DSTRACE_F_OVERWRITE_DATA);
	request.flags |= maybe(monkey, 2, DSTRACE_F_SWITCHES);
	request.flags |= maybe(monkey, 4, DSTRACE_F_DATA_MAPS);
	request.flags |= maybe(monkey, 30, DSTRACE_F_SAVE_CODE);
	request.period_us = maybe(monkey, 3, 4 * DSTRACE_MIN_PERIOD_US);
	request.watermark = maybe(monkey, 4, below(dice, request.data_size));
	choose_target(monkey, &request);
	if (request.unit == DSTRACE_UNIT_PT) {
		request.chunk_order = below(dice, 3);
		request.pt_options = maybe(monkey, 2, DSTRACE_PT_TSC);
	} else if (request.unit == DSTRACE_UNIT_PEBS) {
		request.event = units[request.unit].pebs_events[below(dice, DSTRACE_NR_EVENTS)];
		request.sample_period = 128 << below(dice, 6);
	}
	if (one_in(dice, 8)) {
		request.ranges[0].start = (uintptr_t)rungs + below(dice, RUNGS);
		request.ranges[0].size = 1 + below(dice, RUNGS);
		request.ranges[0].flags = maybe(monkey, 2, DSTRACE_RANGE_STOP);
		request.range_count = 1;
	}
	return request;
}

static void submit(struct monkey *monkey, struct dstrace_ioc_attach *request)
{
	static const int documented[] = { EINVAL,     EPERM,  EACCES, ESRCH,	  ENODEV,
					  EOPNOTSUPP, EEXIST, EDQUOT, EADDRINUSE, EBUSY,
					  E2BIG,      EBADF,  ENOSPC };

	if (!ioctl(monkey->device, DSTRACE_IOC_ATTACH, request)) {
		count(&totals->lifetimes[request->unit]);
		monkey->newest = request->id;
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(documented); i++) {
		if (errno == documented[i])
			return;
	}
	err(1, "unit %u was refused in an undocumented way", request->unit);
}

static void attach(struct monkey *monkey)
{
	struct dstrace_ioc_attach request = random_request(monkey);

	submit(monkey, &request);
}

/* Not as root, who could ask for all memory, nor in the fields that would harm the caller. */
static void attach_garbled(struct monkey *monkey)
{
	union {
		struct dstrace_ioc_attach request;
		uint8_t bytes[PAGE];
	} garbled = { .bytes = { 0 } };

	garbled.request = random_request(monkey);
	for (unsigned int flips = 1 + below(&monkey->dice, 3); flips--;)
		garbled.bytes[below(&monkey->dice, sizeof(garbled.request) + 8)] ^=
			1 << below(&monkey->dice, 8);
	garbled.request.refusal = 0;
	garbled.request.signal = 0;
	garbled.request.flags &= ~DSTRACE_F_OVERWRITE_LOG;
	if (monkey->ordinary)
		submit(monkey, &garbled.request);
}

static uint32_t some_id(struct monkey *monkey)
{
	return one_in(&monkey->dice, 3) ? DSTRACE_ALL : monkey->newest - below(&monkey->dice, 3);
}

static void control(struct monkey *monkey)
{
	unsigned int choices = DSTRACE_IOC_RELEASE - DSTRACE_IOC_START + 1;
	unsigned long what = DSTRACE_IOC_START + below(&monkey->dice, choices);

	MUST(!ioctl(monkey->device, what, some_id(monkey)) || errno == ENOENT);
}

static void renew(struct monkey *monkey)
{
	ioctl(monkey->device, DSTRACE_IOC_RELEASE, some_id(monkey));
	attach(monkey);
}

static void inquire(struct monkey *monkey)
{
	char page[PAGE];
	struct dstrace_ioc_status status = { .size = sizeof(status), .id = some_id(monkey) };
	struct dstrace_ioc_code code = { .size = sizeof(code), .page = (uintptr_t)page };

	MUST(!ioctl(monkey->device, DSTRACE_IOC_STATUS, &status) || errno == ENOENT);
	MUST(!ioctl(monkey->device, DSTRACE_IOC_CODE, &code));
	readable(monkey->device, 0);
}

static struct view *some_view(struct monkey *monkey)
{
	return &monkey->views[below(&monkey->dice, MOST_VIEWS)];
}

static void forget(struct view *view)
{
	if (view->tracer.control)
		unmap_tracer(&view->tracer);
	*view = (struct view){};
}

/* The other thread may release the tracer, or replace the descriptor, meanwhile. */
static void map_next(struct monkey *monkey)
{
	struct view *view = some_view(monkey);
	struct tracer *tracer = &view->tracer;
	int device = dup(monkey->device);
	uint32_t id;

	forget(view);
	tracer->about = announcement(device);
	id = tracer->about.id;
	tracer->control =
		map_region(device, id, DSTRACE_REGION_CONTROL, PAGE, PROT_READ | PROT_WRITE);
	tracer->data = map_region(device, id, DSTRACE_REGION_DATA,
				  2 * (size_t)tracer->about.data_size, PROT_READ);
	tracer->log = map_region(device, id, DSTRACE_REGION_LOG, 2 * (size_t)tracer->about.log_size,
				 PROT_READ);
	if (tracer->control == MAP_FAILED || tracer->data == MAP_FAILED ||
	    tracer->log == MAP_FAILED)
		forget(view);
	close(device);
}

static void read_view(struct monkey *monkey)
{
	const struct view *view = some_view(monkey);
	const struct tracer *tracer = &view->tracer;
	const volatile int64_t *words = (const void *)tracer->data;

	if (!tracer->control)
		return;
	if (monkey->ordinary && tracer->about.unit == DSTRACE_UNIT_BTS) {
		for (size_t i = 0; i < PAGE / sizeof(*words); i++)
			MUST(words[i] >= 0);
	}
	if (!view->scribbled && !monkey->log_overwrites)
		take_log(tracer, 0);
	tracer->control->data.tail = tracer->control->data.head;
	readable(monkey->device, 0);
}

static void scribble(struct monkey *monkey)
{
	struct view *view = some_view(monkey);
	volatile uint64_t *words = (volatile void *)view->tracer.control;

	for (size_t i = 0; words && i < sizeof(*view->tracer.control) / sizeof(*words); i++) {
		if (one_in(&monkey->dice, 3))
			words[i] += (uint64_t)jrand48(monkey->dice.state)
					    << below(&monkey->dice, 40) >>
				    16;
	}
	view->scribbled = true;
}

/* The old one lives on in its mappings, in the tracee, or in a socket that nobody reads. */
static void reopen(struct monkey *monkey)
{
	char room[CMSG_SPACE(sizeof(int))] __attribute__((aligned(8))) = { 0 };
	struct msghdr message = { .msg_control = room, .msg_controllen = sizeof(room) };
	struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
	int device = open_device(), ends[2];

	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &monkey->device, sizeof(int));
	if (one_in(&monkey->dice, 2) && !socketpair(AF_UNIX, SOCK_DGRAM, 0, ends))
		MUST(!sendmsg(ends[0], &message, 0));
	MUST(dup2(device, monkey->device) >= 0 && !close(device));
}

static void move(struct monkey *monkey)
{
	migrate(&monkey->dice, (pid_t)maybe(monkey, 2, monkey->tracee));
}

static void run(struct monkey *monkey)
{
	climb(0, below(&monkey->dice, 1200));
}

/* Enough to fill the rings of any unit, or to go round them. */
static void run_far(struct monkey *monkey)
{
	struct dstrace_ioc_attach request = random_request(monkey);

	request.flags |= DSTRACE_F_START;
	if (request.tid > 0)
		request.tid = 0;
	submit(monkey, &request);
	climb(0, below(&monkey->dice, request.unit == DSTRACE_UNIT_BTS ? 4000 : 30000));
}

static void act(struct monkey *monkey)
{
	static const struct {
		void (*act)(struct monkey *monkey);
		unsigned int percent;
	} acts[] = {
		{ renew, 28 },	{ attach, 8 },	 { attach_garbled, 6 }, { control, 12 },
		{ inquire, 4 }, { map_next, 8 }, { read_view, 8 },	{ scribble, 4 },
		{ run, 7 },	{ move, 5 },	 { tend_tracee, 7 },	{ replace_tracee, 1 },
		{ reopen, 1 },	{ run_far, 1 },
	};
	unsigned int roll = below(&monkey->dice, 100);
	size_t i = 0;

	while (roll >= acts[i].percent)
		roll -= acts[i++].percent;
	acts[i].act(monkey);
}

static void *play(void *argument)
{
	struct monkey *monkey = argument;

	for (unsigned int acts = below(&monkey->dice, MOST_ACTS); acts--;)
		act(monkey);
	return NULL;
}

void monkey_round(struct dice *dice)
{
	static struct monkey first, second;
	pthread_t thread;

	first.device = open_device();
	first.ordinary = !one_in(dice, 5);
	first.log_overwrites = one_in(dice, 4);
	do
		first.unit = 1 + below(dice, NR_UNITS - 1);
	while (units[first.unit].state != DSTRACE_STATE_READY);
	if (first.ordinary)
		become_ordinary(LOCKABLE);
	first.dice = new_dice(below(dice, INT_MAX));
	replace_tracee(&first);
	second = first;
	second.dice = new_dice(below(dice, INT_MAX));
	if (one_in(dice, 2))
		MUST(!pthread_create(&thread, NULL, play, &second));
	play(&first);
	if (one_in(dice, 8))
		exec_something();
}
