# SPDX-License-Identifier: GPL-2.0

ifneq ($(KBUILD_EXTMOD),)
CONFIG_DSTRACE := m
endif
obj-$(CONFIG_DSTRACE) += dstrace.o

# In a kernel tree before 6.10, $(src) is relative to $(srctree).
dstrace_root := $(if $(wildcard $(src)/core/base/compat.h),$(src),$(srctree)/$(src))
ccflags-y += -I$(dstrace_root) -I$(dstrace_root)/include -I$(dstrace_root)/include/uapi
ccflags-y += '-Dpr_fmt(fmt)="dstrace: " fmt'

# A value of enum dstrace_unit that has no backend must not compile.
CFLAGS_core/module.o += -Werror=switch
# For TRACE_INCLUDE_PATH.
CFLAGS_core/percpu/tracepoints.o += -I$(dstrace_root)/core/percpu

# One assignment for each folder: the makefiles and scripts find the folders here.
dstrace-y += $(addprefix core/, generation.o log_only.o module.o request.o)
dstrace-y += $(addprefix core/base/, \
	abilities.o backend.o perf_events.o pmu_exclusion.o probes.o refusal.o ring.o task_work.o)
dstrace-y += $(addprefix core/percpu/, \
	interrupt.o log.o pmi.o resident.o tracepoints.o tracer.o unit.o visit.o)
dstrace-y += $(addprefix core/hooks/, \
	code_pages.o code_scan.o code_views.o code_watch.o code_windows.o code_writes.o cpu.o \
	groups.o jit_code.o kernel_text.o kprobe_check.o mapping_log.o mappings.o pause.o \
	ranges.o sideband.o task.o)
dstrace-y += $(addprefix core/handle/, control.o lifecycle.o)
dstrace-y += $(addprefix core/device/, \
	attach.o attach_args.o code_queue.o device.o file_queue.o follow.o moments.o \
	new_task.o quota.o references.o ring_sink.o rings.o session.o stack_copy.o triggers.o)
dstrace-y += $(addprefix ds/, api.o area.o buffer.o private_area.o)
dstrace-y += $(addprefix selftest/, capture.o ds_selftest.o ladder.o)
dstrace-y += $(addprefix bts/, \
	api.o bts.o debugctl.o guest.o meltdown.o perf_sharing.o records.o selftest.o \
	selftest_api.o)
dstrace-y += $(addprefix bts/oops/, history.o record.o report.o)
dstrace-y += $(addprefix bts/pmu/, aux_output.o pmu.o)
dstrace-y += $(addprefix pebs/, adaptive.o api.o counter.o pebs.o records.o selftest.o)
dstrace-y += $(addprefix pt/, \
	caps.o guest.o output.o pt.o selftest.o selftest_frames.o settings.o topa.o)
