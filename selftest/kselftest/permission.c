// SPDX-License-Identifier: GPL-2.0
/* Who may trace what, and with how much memory. */
#include <pthread.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "harness.h"
#include "reader.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define SMALL  DSTRACE_MIN_RING_SIZE
#define PLENTY (1024 * KIB)

static long try_task(int device, pid_t tid)
{
	struct dstrace_ioc_attach request = plain_request(0, SMALL);

	request.tid = tid;
	return try_attach(device, request);
}

TEST(only_the_group_opens_the_device)
{
	MUST(!setresgid(ORDINARY_UID, ORDINARY_UID, ORDINARY_UID));
	become_ordinary(PLENTY);
	EXPECT_EQ(-EACCES, RESULT(open("/dev/dstrace", O_RDWR)));
}

TEST(a_user_traces_itself_but_not_the_kernel_or_a_cpu)
{
	struct dstrace_ioc_selftest selftest = { .size = sizeof(selftest) };
	struct dstrace_ioc_attach request = plain_request(0, SMALL);
	struct tracer tracer;

	become_ordinary(PLENTY);
	tracer = new_tracer(request);
	trace_climb(&tracer, 0, 20);
	EXPECT_STEPS(unread_steps(&tracer), 0, 20);

	EXPECT_EQ(-EACCES, RESULT(ioctl(tracer.device, DSTRACE_IOC_SELFTEST, &selftest)));
	EXPECT_EQ(-EACCES, try_attach(tracer.device, plain_request(DSTRACE_F_KERNEL, SMALL)));
	request.tid = -1;
	request.cpu = 0;
	EXPECT_EQ(-EACCES, try_attach(tracer.device, request));
	request.unit = DSTRACE_UNIT_NONE;
	EXPECT_EQ(-EACCES, try_attach(tracer.device, request));
}

TEST(another_task_must_be_ptraced_first)
{
	int device = open_device();
	pid_t child;

	EXPECT_EQ(-EPERM, try_task(device, getppid()));
	become_ordinary(PLENTY);
	child = fork_sleeper();
	EXPECT_EQ(-EPERM, try_task(device, getppid()));
	EXPECT_EQ(-EPERM, try_task(device, child));
	seize_and_stop(child);
	EXPECT_LT(0, try_task(device, child));
}

TEST(a_task_that_is_not_dumpable_needs_root)
{
	int device = open_device();

	MUST(!prctl(PR_SET_DUMPABLE, 0));
	EXPECT_LT(0, try_task(device, 0));
	MUST(!ioctl(device, DSTRACE_IOC_RELEASE, DSTRACE_ALL));
	become_ordinary(PLENTY);
	MUST(!prctl(PR_SET_DUMPABLE, 0));
	EXPECT_EQ(-EPERM, try_task(device, 0));
}

static void arm_kprobes(bool armed)
{
	write_file("/sys/kernel/debug/kprobes/enabled", armed ? "1" : "0");
}

/* Returns a descriptor of it, for fexecve(). */
static int make_setuid_copy(const char *workload, uid_t owner)
{
	char path[] = "/dev/shm/setuid-XXXXXX";
	int original = open(beside_me(workload), O_RDONLY), copy = mkstemp(path);

	MUST(sendfile(copy, original, NULL, INT_MAX) > 0);
	MUST(!fchown(copy, owner, 0) && !fchmod(copy, 04755) && !close(copy));
	copy = open(path, O_RDONLY);
	MUST(copy >= 0 && !unlink(path));
	return copy;
}

static _Noreturn void execute(int program)
{
	fexecve(program, (char *[]){ "setuid", NULL }, environ);
	_exit(1);
}

/* Returns the tracer of a child that has run a setuid copy of a workload. */
static struct tracer trace_setuid_exec(bool with_kprobes)
{
	struct tracer parent =
		new_tracer(plain_request(DSTRACE_F_FOLLOW | DSTRACE_F_START, PLENTY));
	int program = make_setuid_copy("../loops", ORDINARY_UID);
	pid_t child = fork();

	if (!child) {
		climb(0, 10);
		/* No earlier, or the child would be refused its tracer. */
		if (!with_kprobes)
			arm_kprobes(false);
		execute(program);
	}
	MUST(wait_for(child) == 0);
	return next_tracer(parent.device);
}

TEST(a_setuid_exec_ends_the_trace_before_its_mappings)
{
	struct tracer tracer = trace_setuid_exec(true);

	EXPECT_STEPS(unread_steps(&tracer), 0, 10);
	EXPECT_EQ(DSTRACE_END_PRIVILEGED, end_reason(&tracer));
	tracer.control->log.tail = 0;
	EXPECT_EQ(NULL, take_log(&tracer, DSTRACE_LOG_MAP));
}

/* Returns where a range in the file of a child's new program lies after the exec, or 0. */
static uint64_t range_after_exec(uid_t owner)
{
	struct dstrace_ioc_status status = { .size = sizeof(status) };
	struct dstrace_ioc_attach request = plain_request(0, SMALL);
	int program = make_setuid_copy("../loops", owner), device = open_device();
	pid_t child = fork();

	if (!child) {
		request.unit = DSTRACE_UNIT_NONE;
		request.range_count = 1;
		request.ranges[0] =
			(struct dstrace_ioc_range){ PAGE, 1, DSTRACE_RANGE_IN_FILE, program };
		MUST(try_attach(device, request) > 0);
		execute(program);
	}
	MUST(wait_for(child) == 0);
	status.id = announcement(device).id;
	MUST(!ioctl(device, DSTRACE_IOC_STATUS, &status));
	return status.ranges[0].start;
}

TEST(a_range_does_not_tell_where_a_setuid_program_is)
{
	EXPECT_NE(0, range_after_exec(getuid()));
	EXPECT_EQ(0, range_after_exec(ORDINARY_UID));
}

TEST(a_setuid_exec_ends_the_trace_with_kprobes_disarmed)
{
	struct tracer tracer = trace_setuid_exec(false);

	arm_kprobes(true);
	EXPECT_EQ(DSTRACE_END_PRIVILEGED, end_reason(&tracer));
}

struct attempt {
	int device;
	struct dstrace_ioc_attach request;
	long result;
};

static void *make_attempt(void *argument)
{
	struct attempt *attempt = argument;

	attempt->result = try_attach(attempt->device, attempt->request);
	return NULL;
}

/* The request is slow, for its large ring. Meanwhile its target is let go, and gains privilege. */
TEST(an_attach_that_races_a_setuid_exec_gets_nothing_of_it)
{
	int program = make_setuid_copy("../stages", 0), input[2];

	MUST(!pipe(input) && dup2(input[0], STDIN_FILENO) == STDIN_FILENO);
	become_ordinary(64 * PLENTY);
	for (int try = 0; try < 8; try++) {
		struct attempt attempt = { open_device(),
					   plain_request(DSTRACE_F_START, 32 * PLENTY), 0 };
		pid_t child = fork();
		pthread_t thread;

		if (!child) {
			MUST(!close(STDOUT_FILENO) && !ptrace(PTRACE_TRACEME, 0, NULL, NULL));
			MUST(!raise(SIGSTOP));
			execute(program);
		}
		MUST(WIFSTOPPED(wait_for(child)));
		attempt.request.tid = child;
		MUST(!pthread_create(&thread, NULL, make_attempt, &attempt));
		usleep(1000 << try);
		MUST(!ptrace(PTRACE_DETACH, child, NULL, NULL) && !pthread_join(thread, NULL));
		MUST(write(input[1], "   ", 3) == 3);
		wait_for(child);

		if (attempt.result > 0) {
			struct tracer tracer = next_tracer(attempt.device);

			EXPECT_EQ(DSTRACE_END_PRIVILEGED, end_reason(&tracer));
			unmap_tracer(&tracer);
		} else {
			EXPECT_EQ(-EPERM, attempt.result);
		}
		close(attempt.device);
	}
}

TEST(locked_memory_is_charged_until_the_last_mapping_goes)
{
	struct dstrace_ioc_attach all = plain_request(0, PLENTY - SMALL - PAGE);
	int device = open_device();
	void *control;
	long id;

	become_ordinary(PLENTY);
	EXPECT_EQ(-EDQUOT, try_attach(device, plain_request(0, all.data_size + PAGE)));
	id = try_attach(device, all);
	ASSERT_LT(0, id);
	control = map_region(device, id, DSTRACE_REGION_CONTROL, PAGE, PROT_READ);
	MUST(!ioctl(device, DSTRACE_IOC_RELEASE, id));
	EXPECT_EQ(-EDQUOT, try_task(device, 0));
	munmap(control, PAGE);

	/* A request that fails after the charge returns it too, and so does a close. */
	EXPECT_LT(0, try_task(device, 0));
	EXPECT_EQ(-EEXIST, try_task(device, 0));
	close(device);
	EXPECT_LT(0, try_attach(open_device(), all));
}

TEST(a_child_beyond_the_limit_is_reported_as_missed)
{
	struct dstrace_ioc_next next;
	struct tracer parent;
	pid_t child;

	become_ordinary(PAGE + 2 * SMALL);
	parent = new_tracer(plain_request(DSTRACE_F_FOLLOW, SMALL));
	child = fork();
	if (!child)
		_exit(0);
	EXPECT_EQ(0, wait_for(child));
	next = announcement(parent.device);
	EXPECT_EQ(0, next.id);
	EXPECT_EQ(1, next.missed);
	EXPECT_TRUE(strstr(next.missed_reason, "ulimit -l"));
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

int main(int argc, char **argv)
{
	return run_tests(argc, argv);
}
