// SPDX-License-Identifier: GPL-2.0
/* What an ordinary user must not find in the rings, of each unit that the CPU has. */
#include <intel-pt.h>
#include <sys/socket.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define RING	 (2048 * KIB)
#define LOCKABLE (8 * RING)
#define SWITCHES 100

struct findings {
	unsigned long addresses;
	unsigned long in_kernel;
	unsigned long in_rungs;
};

#define for_each_unit(unit)                                                                    \
	for (enum dstrace_unit unit = DSTRACE_UNIT_BTS; (unit) <= DSTRACE_UNIT_PEBS; (unit)++) \
		if (info_of(unit).state == DSTRACE_STATE_READY)

static struct tracer tracer_of(enum dstrace_unit unit)
{
	struct dstrace_ioc_attach request =
		plain_request(DSTRACE_F_SWITCHES | DSTRACE_F_DATA_MAPS, RING);

	request.unit = unit;
	request.log_size = 16 * PAGE;
	if (unit == DSTRACE_UNIT_PEBS) {
		request.event = info_of(unit).pebs_events[DSTRACE_EVENT_INSTRUCTIONS];
		request.sample_period = 128;
	}
	return new_tracer(request);
}

/* Errors and other small negative numbers are the user's own. */
static void note(struct findings *found, uint64_t value)
{
	found->addresses++;
	found->in_kernel += value >> 47 == 0x1ffff && value < 0xffffffffff000000;
	found->in_rungs += value - (uintptr_t)rungs < RUNGS;
}

static void search_words(struct findings *found, const char *bytes, size_t size)
{
	for (const uint64_t *word = (const void *)bytes; size; size -= sizeof(*word))
		note(found, *word++);
}

static uint64_t expand(uint64_t last, const struct pt_packet_ip *packet)
{
	static const uint64_t kept[] = { [pt_ipc_suppressed] = ~0ULL,
					 [pt_ipc_update_16] = ~0ULL << 16,
					 [pt_ipc_update_32] = ~0ULL << 32,
					 [pt_ipc_update_48] = ~0ULL << 48,
					 [pt_ipc_full] = 0 };

	if (packet->ipc == pt_ipc_sext_48)
		return (int64_t)(packet->ip << 16) >> 16;
	return (last & kept[packet->ipc]) | (packet->ip & ~kept[packet->ipc]);
}

static void search_packets(struct findings *found, const char *bytes, size_t size)
{
	struct pt_config config = { .size = sizeof(config),
				    .begin = (uint8_t *)bytes,
				    .end = (uint8_t *)bytes + size };
	struct pt_packet_decoder *decoder = pt_pkt_alloc_decoder(&config);
	struct pt_packet packet;
	uint64_t ip = 0;
	int status;

	MUST(decoder && !pt_pkt_sync_set(decoder, 0));
	while ((status = pt_pkt_next(decoder, &packet, sizeof(packet))) > 0) {
		if (packet.type == ppt_psb)
			ip = 0;
		/* These have physical addresses. */
		found->in_kernel += packet.type == ppt_pip || packet.type == ppt_vmcs;
		if (packet.type == ppt_tip || packet.type == ppt_tip_pge ||
		    packet.type == ppt_tip_pgd || packet.type == ppt_fup)
			note(found, ip = expand(ip, &packet.payload.ip));
	}
	MUST(status == -pte_eos);
	pt_pkt_free_decoder(decoder);
}

/* Ends the trace. */
static struct findings search(const struct tracer *tracer)
{
	struct findings found = {};

	command(tracer, DSTRACE_IOC_RELEASE);
	(tracer->about.unit == DSTRACE_UNIT_PT ? search_packets : search_words)(
		&found, tracer->data, tracer->control->data.head);
	MUST(found.addresses >= SWITCHES);
	search_words(&found, tracer->log, tracer->about.log_size);
	search_words(&found, (const char *)tracer->control, PAGE);
	return found;
}

static void return_at_once(int signal)
{
	(void)signal;
}

static void spin(void)
{
	for (volatile int i = 0; i < 100; i++)
		continue;
}

TEST(no_kernel_address)
{
	become_ordinary(LOCKABLE);
	MUST(signal(SIGUSR1, return_at_once) != SIG_ERR);
	for_each_unit(unit) {
		struct tracer tracer = tracer_of(unit);
		struct findings found;

		command(&tracer, DSTRACE_IOC_START);
		for (int i = 0; i < SWITCHES; i++) {
			char *page =
				mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

			*page = 1;
			MUST(!raise(SIGUSR1));
			climb(0, 50);
			usleep(1);
		}
		found = search(&tracer);
		EXPECT_EQ(0, found.in_kernel) TH_LOG("unit %d", unit);
		/* So the search of the next test can succeed. */
		EXPECT_LT(0, found.in_rungs) TH_LOG("unit %d", unit);
	}
}

/* It shares the CPU, and climbs whenever it is asked to. */
static int start_neighbour(void)
{
	pid_t parent = getpid();
	int ends[2];
	char byte;

	move_to(0);
	MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (fork())
		return ends[0];
	die_with(parent);
	while (read(ends[1], &byte, 1) == 1) {
		climb(0, 200);
		MUST(write(ends[1], &byte, 1) == 1);
	}
	_exit(0);
}

TEST(no_branch_of_the_task_that_runs_next)
{
	int neighbour = start_neighbour();
	char byte = 0;

	become_ordinary(LOCKABLE);
	for_each_unit(unit) {
		struct tracer tracer = tracer_of(unit);
		struct findings found;

		command(&tracer, DSTRACE_IOC_START);
		for (int i = 0; i < SWITCHES; i++) {
			MUST(write(neighbour, &byte, 1) == 1 && read(neighbour, &byte, 1) == 1);
			spin();
		}
		found = search(&tracer);
		EXPECT_EQ(0, found.in_rungs) TH_LOG("unit %d", unit);
	}
}

static bool is_zero(const volatile void *start, size_t from, size_t to)
{
	const char *bytes = (const char *)start + from;

	return !*bytes && !memcmp(bytes, bytes + 1, to - from - 1);
}

/* The pages that were freed last are the first to be used again. */
static void free_dirty_pages(void)
{
	char *pages = mmap(NULL, 2 * RING, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(pages != MAP_FAILED);
	memset(pages, 0xa5, 2 * RING);
	munmap(pages, 2 * RING);
}

TEST(no_stale_contents_of_pages)
{
	become_ordinary(LOCKABLE);
	for_each_unit(unit) {
		struct tracer tracer;

		free_dirty_pages();
		tracer = tracer_of(unit);
		command(&tracer, DSTRACE_IOC_RELEASE);
		EXPECT_TRUE(is_zero(tracer.data, 0, RING));
		EXPECT_TRUE(is_zero(tracer.log, tracer.control->log.head, tracer.about.log_size));
		EXPECT_TRUE(is_zero(tracer.control, sizeof(*tracer.control), PAGE));
	}
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

/* With no tracer kept, since on some CPUs BTS excludes PT. */
TEST_HARNESS_MAIN
