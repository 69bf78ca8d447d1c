// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/* The requests of /dev/dstrace, with messages for what goes wrong. */
#include <cpuid.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <dstrace/device.h>

#include "base/caller.h"
#include "source/device.h"

#define DEVICE_IN_SYS  "/sys/class/misc/dstrace"
#define CPUID_1_EDX_DS (1U << 21)
#define CPUID_1_ECX_VM (1U << 31)
#define KTAP_SIZE      65536

/* Saves someone from building a module that could not help. */
static const char *why_loading_is_futile(void)
{
	unsigned int eax, ebx, ecx, edx;

	__cpuid(0, eax, ebx, ecx, edx);
	if (ebx != signature_INTEL_ebx)
		return "this CPU is not Intel's";
	__cpuid(1, eax, ebx, ecx, edx);
	if (edx & CPUID_1_EDX_DS)
		return NULL;
	return ecx & CPUID_1_ECX_VM ? "this is a virtual machine with no Debug Store"
				    : "this CPU has no Debug Store";
}

static int explain_missing_device(struct dstrace_error *error)
{
	const char *futile = why_loading_is_futile();

	if (access(DEVICE_IN_SYS, F_OK) == 0)
		return dstrace_fail(error, -ENODEV,
				    "the dstrace module is loaded, but " DEVICE " is missing; "
				    "in a container, pass the device in");
	if (futile)
		return dstrace_fail(
			error, -ENODEV,
			"the dstrace module is not loaded, and would find no tracing "
			"hardware: %s. Try -b emu, or the virtual CPU: dstrace-vm -- dstrace ...",
			futile);
	return dstrace_fail(error, -ENODEV,
			    "the dstrace module is not loaded; build it with 'make module' "
			    "and load it with 'sudo insmod build/kmod/host/dstrace.ko', or, if "
			    "dstrace-dkms is installed, with 'sudo modprobe dstrace'");
}

int device_open(struct dstrace_error *error)
{
	int device = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (device >= 0)
		return device;
	if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
		return explain_missing_device(error);
	if (errno == EACCES || errno == EPERM)
		return dstrace_fail(
			error, -EACCES,
			"no permission to use " DEVICE "; join the group dstrace "
			"('sudo adduser $USER dstrace', then log in again) or run as root");
	return dstrace_fail(error, -errno, "cannot open " DEVICE ": %s", strerror(errno));
}

int device_info(int device, enum dstrace_unit unit, struct dstrace_ioc_info *info,
		struct dstrace_error *error)
{
	*info = (struct dstrace_ioc_info){ .size = sizeof(*info), .unit = unit };
	if (ioctl(device, DSTRACE_IOC_INFO, info))
		return dstrace_fail(error, -errno,
				    DEVICE " does not answer (%s); load the module of this version",
				    strerror(errno));
	return 0;
}

int device_query(enum dstrace_unit unit, struct dstrace_ioc_info *info, struct dstrace_error *error)
{
	int device = device_open(error), result;

	if (device < 0)
		return device;
	result = device_info(device, unit, info, error);
	close(device);
	return result;
}

int dstrace_get_machine(struct dstrace_machine *machine, struct dstrace_error *error)
{
	struct dstrace_ioc_info info;
	int result = check_room(machine, sizeof(size_t), error)
			     ?: device_query(DSTRACE_UNIT_NONE, &info, error);

	if (result)
		return result;

	struct dstrace_machine ours = {
		.family = info.family,
		.model = info.model,
		.stepping = info.stepping,
		.pti = info.flags & DSTRACE_INFO_PTI,
	};

	snprintf(ours.generation, sizeof(ours.generation), "%s", info.generation);
	give_struct(machine, &ours, sizeof(ours));
	return 0;
}

int dstrace_get_missing_hook(unsigned int index, struct dstrace_missing_hook *hook,
			     struct dstrace_error *error)
{
	struct dstrace_ioc_missing_hook request = { .size = sizeof(request), .index = index };
	struct dstrace_missing_hook ours = {};
	int device = check_room(hook, sizeof(size_t), error) ?: device_open(error), code;

	if (device < 0)
		return device;
	code = ioctl(device, DSTRACE_IOC_MISSING_HOOK, &request) ? errno : 0;
	close(device);
	if (code)
		return dstrace_fail(error, -code, "the module names no missing hook %u: %s", index,
				    strerror(code));
	snprintf(ours.name, sizeof(ours.name), "%s", request.name);
	snprintf(ours.needed_for, sizeof(ours.needed_for), "%s", request.needed_for);
	give_struct(hook, &ours, sizeof(ours));
	return 0;
}

static int request_selftest(int device, struct dstrace_selftest_result *result,
			    struct dstrace_error *error)
{
	struct dstrace_ioc_selftest request = {
		.size = sizeof(request),
		.text_size = KTAP_SIZE,
		.text = (uintptr_t)result->ktap,
	};

	if (ioctl(device, DSTRACE_IOC_SELFTEST, &request) == 0) {
		result->passed = request.passed;
		result->failed = request.failed;
		result->skipped = request.skipped;
		return 0;
	}
	if (errno == EACCES)
		return dstrace_fail(error, -EACCES,
				    "ds_selftest traces the kernel, so it needs CAP_PERFMON and no "
				    "lockdown; run it as root");
	return dstrace_fail(error, -errno, "cannot run ds_selftest: %s", strerror(errno));
}

int dstrace_run_selftest(struct dstrace_selftest_result *result, struct dstrace_error *error)
{
	struct dstrace_selftest_result ours = {};
	int code = check_room(result, offsetofend(struct dstrace_selftest_result, ktap), error);
	int device = code ?: device_open(error);

	if (device < 0)
		return device;
	ours.ktap = calloc(1, KTAP_SIZE);
	code = ours.ktap ? request_selftest(device, &ours, error) : dstrace_no_memory(error);
	close(device);
	if (code)
		free(ours.ktap);
	else
		give_struct(result, &ours, sizeof(ours));
	return code;
}
