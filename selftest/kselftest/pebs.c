// SPDX-License-Identifier: GPL-2.0
/* PEBS through the device, alone and beside BTS on one task. */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <linux/perf_event.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define PERIOD 100
#define ROUNDS 5000
#define RING   (1024 * KIB)

/* A round of spin() is 2 instructions, and the hardware samples one in PERIOD + 1. */
#define SAMPLES (2 * ROUNDS / (PERIOD + 1))

void spin(unsigned long rounds) __attribute__((visibility("hidden")));
__asm__(".pushsection .text; spin: dec %rdi; jnz spin; ret; .popsection");

#define SPIN_SIZE 6

static struct tracer new_sampler_with_period(uint32_t flags, uint32_t size, uint32_t period)
{
	struct dstrace_ioc_attach request = plain_request(flags, size);

	request.unit = DSTRACE_UNIT_PEBS;
	request.event = info_of(DSTRACE_UNIT_PEBS).pebs_events[DSTRACE_EVENT_INSTRUCTIONS];
	request.sample_period = period;
	return new_tracer(request);
}

static struct tracer new_sampler(uint32_t flags, uint32_t size)
{
	return new_sampler_with_period(flags, size, PERIOD);
}

/* The second field of every format is an instruction's address, as is the first of BTS. */
static unsigned int take_in_spin(const struct tracer *tracer)
{
	bool pebs = tracer->about.unit == DSTRACE_UNIT_PEBS;
	size_t size = pebs ? info_of(DSTRACE_UNIT_PEBS).record_size : RECORD;
	volatile struct dstrace_ring_state *ring = &tracer->control->data;
	unsigned int count = 0;

	command(tracer, DSTRACE_IOC_FLUSH);
	for (uint64_t head = ring->head; ring->tail < head; ring->tail += size) {
		const struct dstrace_bts_record *record = record_at(tracer, ring->tail);

		MUST((int64_t)record->to >= 0);
		if (pebs)
			count += record->to - (uintptr_t)spin < SPIN_SIZE;
		else
			count += record->to == (uintptr_t)spin &&
				 record->from - record->to < SPIN_SIZE;
	}
	return count;
}

static bool is_about(unsigned int count, unsigned int wanted)
{
	if (count + 2 >= wanted && count <= wanted + 2)
		return true;
	warnx("%u samples, not %u", count, wanted);
	return false;
}

static void stop_one_then_the_other(struct __test_metadata *_metadata, bool bts_first,
				    unsigned long how)
{
	struct tracer bts = new_tracer(plain_request(0, RING)), pebs = new_sampler(0, RING);

	command(&bts, DSTRACE_IOC_START);
	command(&pebs, DSTRACE_IOC_START);
	spin(ROUNDS);
	command(bts_first ? &bts : &pebs, how);
	spin(ROUNDS);
	command(bts_first ? &pebs : &bts, DSTRACE_IOC_STOP);
	spin(ROUNDS);
	EXPECT_EQ((bts_first ? 1 : 2) * (ROUNDS - 1), take_in_spin(&bts));
	EXPECT_TRUE(is_about(take_in_spin(&pebs), (bts_first ? 2 : 1) * SAMPLES));
	EXPECT_EQ(NULL, take_log(&bts, DSTRACE_LOG_GAP));
	EXPECT_EQ(NULL, take_log(&pebs, DSTRACE_LOG_GAP));
}

TEST(bts_ends_first)
{
	stop_one_then_the_other(_metadata, true, DSTRACE_IOC_END);
}

TEST(pebs_ends_first)
{
	stop_one_then_the_other(_metadata, false, DSTRACE_IOC_END);
}

TEST(pebs_stops_first)
{
	stop_one_then_the_other(_metadata, false, DSTRACE_IOC_STOP);
}

TEST(a_stopped_sampler_passes_over_its_records)
{
	struct tracer pebs = new_sampler(0, RING);

	for (int i = 0; i < 2; i++) {
		spin(ROUNDS);
		command(&pebs, DSTRACE_IOC_START);
		spin(ROUNDS);
		command(&pebs, DSTRACE_IOC_STOP);
		EXPECT_TRUE(is_about(take_in_spin(&pebs), SAMPLES));
	}
}

/* To stop the other event, perf turns PEBS off and then drains. */
TEST(another_counters_records_stay_out)
{
	struct tracer pebs = new_sampler_with_period(DSTRACE_F_START, RING, 1 << 30);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = info_of(DSTRACE_UNIT_PEBS).pebs_events[DSTRACE_EVENT_BRANCHES],
		.sample_period = 256,
		.precise_ip = 1,
		.exclude_kernel = 1,
	};
	int other = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	ASSERT_GE(other, 0);
	spin(ROUNDS);
	ASSERT_EQ(0, ioctl(other, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_EQ(0, take_in_spin(&pebs));
	EXPECT_EQ(NULL, take_log(&pebs, DSTRACE_LOG_GAP));
}

static struct tracer new_kernel_sampler(uint32_t size)
{
	struct dstrace_ioc_attach request = plain_request(DSTRACE_F_KERNEL, size);

	move_to(0);
	request.tid = -1;
	request.cpu = 0;
	request.unit = DSTRACE_UNIT_PEBS;
	request.event = info_of(DSTRACE_UNIT_PEBS).pebs_events[DSTRACE_EVENT_INSTRUCTIONS];
	request.sample_period = 3 * PERIOD;
	return new_tracer(request);
}

/* With several interrupts. tests/modules/auditor.c knows whether every sample is accounted for. */
TEST(a_cpu_is_sampled_in_the_kernel_too)
{
	struct dstrace_ioc_info info = info_of(DSTRACE_UNIT_PEBS);
	struct tracer pebs = new_kernel_sampler(RING);
	const struct dstrace_log_reason *gap;
	uint64_t samples;

	command(&pebs, DSTRACE_IOC_START);
	spin(50 * ROUNDS);
	command(&pebs, DSTRACE_IOC_END);
	command(&pebs, DSTRACE_IOC_RELEASE);
	/* A late interrupt loses a batch, and the log has its size. */
	samples = pebs.control->data.head / info.record_size;
	while ((gap = take_log(&pebs, DSTRACE_LOG_GAP)))
		samples += gap->value;
	EXPECT_GT(samples, 50 * SAMPLES / 3);
}

/* Those of one reason become one gap, which has no count if any of them had none. */
TEST(gaps_that_find_the_log_full_are_logged_at_the_end)
{
	struct tracer pebs = new_kernel_sampler(DSTRACE_MIN_RING_SIZE);
	volatile struct dstrace_ring_state *log = &pebs.control->log;
	const struct dstrace_log_reason *gap;
	uint64_t lost = 0;

	command(&pebs, DSTRACE_IOC_START);
	while (log->head < pebs.about.log_size * 3 / 4 - 2 * sizeof(*gap)) {
		spin(ROUNDS / 10);
		command(&pebs, DSTRACE_IOC_FLUSH);
	}
	for (int i = 0; i < 20; i++) {
		spin(20 * ROUNDS);
		for (int j = 0; j < 20; j++)
			command(&pebs, DSTRACE_IOC_FLUSH);
	}
	command(&pebs, DSTRACE_IOC_END);
	command(&pebs, DSTRACE_IOC_RELEASE);
	while ((gap = take_log(&pebs, DSTRACE_LOG_GAP)))
		lost = gap->reason == DSTRACE_GAP_RING_FULL ? gap->value : lost;
	EXPECT_GT(lost, 100 * SAMPLES / 3);
}

/* The path of the last mapping in the log that covers @address, or NULL. */
static const char *logged_at(const struct tracer *tracer, const void *address)
{
	const struct dstrace_log_map *map;
	const char *path = NULL;

	tracer->control->log.tail = 0;
	while ((map = take_log(tracer, DSTRACE_LOG_MAP)))
		path = (uintptr_t)address - map->start < map->length ? map->path : path;
	return path;
}

TEST(moved_data_is_logged_at_both_places)
{
	struct tracer pebs = new_sampler(DSTRACE_F_DATA_MAPS, RING);
	int file = open(beside_me("../loops"), O_RDONLY);
	char *old = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
	char *new = mmap(NULL, 3 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(mremap(old, PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, new) == new);
	EXPECT_STREQ(DSTRACE_PATH_UNMAPPED, logged_at(&pebs, old));
	EXPECT_STREQ("loops", basename(logged_at(&pebs, new + PAGE)));
	EXPECT_STREQ("", logged_at(&pebs, new + 2 * PAGE));
}

TEST(data_mappings_are_logged_only_on_request)
{
	struct tracer bts = new_tracer(plain_request(0, RING)),
		      pebs = new_sampler(DSTRACE_F_DATA_MAPS, RING);
	uintptr_t page = (uintptr_t)mmap(NULL, PAGE, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct dstrace_log_map *map;

	do
		map = expect_log(&pebs, DSTRACE_LOG_MAP);
	while (map->start != page);
	EXPECT_EQ(PROT_READ, map->prot);
	EXPECT_EQ(NULL, take_log(&bts, DSTRACE_LOG_MAP));
}

TEST(a_sampler_that_waits_for_an_exec_can_be_started_before)
{
	struct tracer pebs = new_sampler(DSTRACE_F_START_ON_EXEC, RING);

	spin(ROUNDS);
	command(&pebs, DSTRACE_IOC_START);
	spin(ROUNDS);
	EXPECT_TRUE(is_about(take_in_spin(&pebs), SAMPLES));
}

/* Its samples reach the ring only as it leaves the CPU, never at an interrupt of its own. */
TEST(a_lossless_child_that_often_sleeps_waits_for_its_reader)
{
	uint32_t flags = DSTRACE_F_FOLLOW | DSTRACE_F_START | DSTRACE_F_LOSSLESS;
	struct tracer parent = new_sampler(flags, 128 * KIB), pebs;
	pid_t child = fork();

	if (!child) {
		for (int i = 0; i < 40; i++) {
			spin(ROUNDS / 2);
			switch_out();
		}
		_exit(0);
	}
	command(&parent, DSTRACE_IOC_RELEASE);
	MUST(readable(parent.device, -1));
	pebs = next_tracer(parent.device);
	wait_until_paused(&pebs);
	EXPECT_EQ(0, pebs.control->ended);
	EXPECT_EQ(NULL, take_log(&pebs, DSTRACE_LOG_GAP));
	kill(child, SIGKILL);
}

static atomic_bool rival_is_ready, rival_is_wanted, rival_has_come;

/* By an interrupt, perf reschedules the main thread's events, and empties the buffer for that. */
static void *add_a_rival_event(void *nothing)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_HARDWARE };

	move_to(1);
	rival_is_ready = true;
	while (!rival_is_wanted)
		continue;
	MUST(!close(syscall(SYS_perf_event_open, &attr, getpid(), -1, -1, 0)));
	rival_has_come = true;
	return nothing;
}

/* It has no name any more, but a path of 2,000 folders. */
static int open_deep_file(void)
{
	char top[] = "/dev/shm/dstrace.XXXXXX";
	int fd;

	MUST(mkdtemp(top) && !chdir(top));
	for (int i = 0; i < 2000; i++)
		MUST(!mkdir("a", 0700) && !chdir("a"));
	fd = open(".", O_TMPFILE | O_RDWR, 0600);
	for (int i = 0; i < 2000; i++)
		MUST(!chdir("..") && !rmdir("a"));
	MUST(fd >= 0 && !chdir("/") && !rmdir(top));
	return fd;
}

/* Our kprobe for a new mapping spends long on such a path. */
TEST(samples_survive_a_drain_by_perf_inside_a_kprobe)
{
	int deep = open_deep_file();
	void *at = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE, deep, 0);
	struct tracer pebs;
	pthread_t rival;

	move_to(0);
	pebs = new_sampler(DSTRACE_F_START, 4 * RING);
	for (int try = 0; try < 8; try++) {
		rival_is_ready = rival_is_wanted = rival_has_come = false;
		MUST(!pthread_create(&rival, NULL, add_a_rival_event, NULL));
		while (!rival_is_ready)
			switch_out();
		spin(ROUNDS);
		rival_is_wanted = true;
		while (!rival_has_come) {
			MUST(mmap(at, PAGE, PROT_EXEC, MAP_PRIVATE | MAP_FIXED, deep, 0) == at);
			/* The paths would fill the log. */
			pebs.control->log.tail = pebs.control->log.head;
		}
		MUST(!pthread_join(rival, NULL));
		EXPECT_TRUE(is_about(take_in_spin(&pebs), SAMPLES));
	}
}

static uint64_t kernel_address_of(const char *function)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024], *name;

	MUST(symbols);
	while (fgets(line, sizeof(line), symbols)) {
		name = strrchr(line, ' ') + 1;
		if (!strcmp(strsep(&name, "\t\n"), function)) {
			MUST(!fclose(symbols));
			return strtoull(line, NULL, 16);
		}
	}
	errx(1, "the kernel has no %s", function);
}

/*
 * Or each drain could leave more samples than it read, without end. An NMI in a drain
 * lets the counter run again, so most tries decide.
 */
TEST(a_drain_does_not_sample_itself)
{
	uint64_t drain = kernel_address_of("pebs_take");
	struct tracer pebs = new_sampler(DSTRACE_F_KERNEL | DSTRACE_F_OVERWRITE_DATA, RING);
	volatile struct dstrace_ring_state *ring = &pebs.control->data;
	size_t size = info_of(DSTRACE_UNIT_PEBS).record_size;
	int tries = 10, clean = 0;

	for (int try = 0; try < tries; try++) {
		unsigned int in_kernel = 0, in_drain = 0;
		uint64_t at = ring->head;

		command(&pebs, DSTRACE_IOC_START);
		spin(2 * ROUNDS);
		command(&pebs, DSTRACE_IOC_FLUSH);
		command(&pebs, DSTRACE_IOC_STOP);
		for (; at < ring->head; at += size) {
			in_kernel += record_at(&pebs, at)->to >> 63;
			in_drain += record_at(&pebs, at)->to - drain < 128;
		}
		clean += in_kernel && !in_drain;
	}
	EXPECT_GT(clean, tries / 2);
}

TEST(each_reserved_bit_of_an_event_is_refused)
{
	const uint64_t select = 0xff, umask = 0xff00, edge = 1 << 18, invert = 1 << 23;
	struct dstrace_ioc_attach request = plain_request(0, RING);
	int device = open_device();

	request.unit = DSTRACE_UNIT_PEBS;
	request.sample_period = 1000;
	for_each_bit(bit, ~(select | umask | edge | invert | 0xff000000)) {
		request.event = info_of(request.unit).pebs_events[DSTRACE_EVENT_BRANCHES] | bit;
		EXPECT_EQ(-EINVAL, try_attach(device, request));
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
