# SPDX-License-Identifier: GPL-2.0

ifneq ($(KBUILD_EXTMOD),)
CONFIG_DSTRACE := m
endif
obj-$(CONFIG_DSTRACE) += dstrace.o

# In a kernel tree before 6.10, $(src) is relative to $(srctree).
dstrace_root := $(if $(wildcard $(src)/core/compat.h),$(src),$(srctree)/$(src))
ccflags-y += -I$(dstrace_root) -I$(dstrace_root)/include -I$(dstrace_root)/include/uapi
ccflags-y += '-Dpr_fmt(fmt)="dstrace: " fmt'

dstrace-y := $(addprefix core/, \
	attach.o backend.o canary.o code.o code_queue.o control.o cpu.o device.o follow.o generation.o \
	guard.o hold.o interrupt.o log.o mappings.o module.o none.o pause.o plan.o probes.o \
	quota.o ranges.o resident.o ring.o rings.o rings_memory.o session.o sideband.o task.o \
	tracer.o)
dstrace-y += $(addprefix core/, oops_history.o oops_record.o oops_report.o)
dstrace-y += $(addprefix core/, pmu.o pmu_output.o tracepoints.o)
dstrace-y += $(addprefix ds/, area.o buffer.o own.o tracer.o)
dstrace-y += $(addprefix bts/, api.o bts.o debugctl.o exposure.o perf.o)
dstrace-y += $(addprefix pebs/, adaptive.o api.o counter.o pebs.o records.o)
dstrace-y += $(addprefix pt/, caps.o guest.o output.o pt.o settings.o topa.o)
dstrace-y += $(addprefix selftest/, \
	bts_api.o bts_capture.o capture.o ds_selftest.o ladder.o pebs_cases.o pt_cases.o \
	pt_frames.o)
