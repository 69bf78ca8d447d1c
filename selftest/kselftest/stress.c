// SPDX-License-Identifier: GPL-2.0
/*
 * stress SEED LIFETIMES: seeded rounds of use and misuse, three at a time, until that
 * many tracers have lived. The seed fixes what each round does, but not the timing.
 *
 * It fails if a round does, or if locked memory is still charged at the end. What the
 * kernel and the virtual CPU have to say is for dstrace-vm to notice.
 */
#include "stress.h"

#define WORKERS		3
#define TICK_US		250000
#define CYCLE_TICKS	120
#define SPELL_TICKS	10
#define LONGEST_LIFE_US 200000

struct totals *totals;
struct dstrace_ioc_info units[NR_UNITS];

static unsigned long all_lifetimes(void)
{
	unsigned long sum = 0;

	for (size_t unit = 0; unit < NR_UNITS; unit++)
		sum += __atomic_load_n(&totals->lifetimes[unit], __ATOMIC_RELAXED);
	return sum;
}

static void run_round(uint64_t seed)
{
	struct dice dice = new_dice(seed);
	bool doomed = one_in(&dice, 4);
	unsigned int life = below(&dice, LONGEST_LIFE_US);
	pid_t round = fork();
	siginfo_t end;

	MUST(round >= 0);
	setpgid(round, round);
	if (!round) {
		if (one_in(&dice, 6))
			audit_round(&dice);
		else if (one_in(&dice, 16))
			brief_round(&dice);
		else
			monkey_round(&dice);
		_exit(0);
	}
	if (doomed) {
		usleep(life);
		kill(round, SIGKILL);
	}
	MUST(!waitid(P_PID, round, &end, WEXITED | WNOWAIT));
	MUST(!kill(-round, SIGKILL));
	while (waitpid(-1, NULL, __WALL) > 0)
		continue;
	if (end.si_status != (end.si_code == CLD_EXITED ? 0 : SIGKILL))
		errx(1, "round %#llx ended with %d", (unsigned long long)seed, end.si_status);
}

static void work(uint64_t seed, unsigned long wanted)
{
	MUST(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	while (all_lifetimes() < wanted)
		run_round(seed++);
	_exit(0);
}

/* A descriptor in a socket, or in a task that a signal held, is closed by a worker. */
static bool quota_comes_back(void)
{
	struct dstrace_ioc_attach all = plain_request(0, LOCKABLE - DSTRACE_MIN_RING_SIZE - PAGE);
	int device = open_device();

	all.unit = DSTRACE_UNIT_NONE;
	become_ordinary(LOCKABLE);
	for (int try = 0; try < 100 && try_attach(device, all) < 0; try++)
		usleep(100000);
	return announcement(device).id;
}

static void keep(int device, enum dstrace_unit unit)
{
	struct dstrace_ioc_attach request =
		plain_request(DSTRACE_F_SAVE_CODE, DSTRACE_MIN_PT_RING_SIZE);

	request.unit = unit;
	if (unit == DSTRACE_UNIT_PEBS) {
		request.event = units[unit].pebs_events[DSTRACE_EVENT_BRANCHES];
		request.sample_period = DSTRACE_MAX_SAMPLE_PERIOD;
	}
	try_attach(device, request);
}

/*
 * The first tracer of a unit claims it and the last frees it, which would take most of
 * the time. So idle ones are kept, but for short spells in which CPUs can be traced too.
 */
static bool supervise(int device)
{
	bool failed = false;
	pid_t ended;
	int status;

	for (unsigned int tick = 0; (ended = waitpid(-1, &status, WNOHANG)) >= 0; tick++) {
		failed |= ended && status;
		if (tick % CYCLE_TICKS == 0)
			MUST(!ioctl(device, DSTRACE_IOC_RELEASE, DSTRACE_ALL));
		/* In turns, since on some CPUs the first unit excludes another. */
		for (size_t i = 0; tick % CYCLE_TICKS == SPELL_TICKS && i < NR_UNITS; i++)
			keep(device, (tick / CYCLE_TICKS + i) % NR_UNITS);
		usleep(TICK_US);
	}
	return !failed;
}

int main(int argc, char **argv)
{
	int device = open_device();
	bool passed;

	if (argc != 3)
		errx(2, "usage: stress SEED LIFETIMES");
	totals = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	MUST(totals != MAP_FAILED);
	for (size_t unit = 0; unit < NR_UNITS; unit++)
		units[unit] = info_of(unit);

	for (uint64_t worker = 0; worker < WORKERS; worker++) {
		if (!fork())
			work(strtoull(argv[1], NULL, 0) << 32 | worker << 28,
			     strtoul(argv[2], NULL, 0));
	}
	passed = supervise(device);
	printf("lifetimes %lu none %lu bts %lu pt %lu pebs %lu audits %lu\n", all_lifetimes(),
	       totals->lifetimes[DSTRACE_UNIT_NONE], totals->lifetimes[DSTRACE_UNIT_BTS],
	       totals->lifetimes[DSTRACE_UNIT_PT], totals->lifetimes[DSTRACE_UNIT_PEBS],
	       totals->audits);
	if (!quota_comes_back())
		errx(1, "locked memory is still charged");
	return !passed;
}
