# SPDX-License-Identifier: GPL-2.0
#
# Workloads to trace. The bare ones are static and use no libc, so they take the
# same branches at the same addresses on the host and in the guest.

BARE_PROGRAMS := loops calls corners signals migrate threads forkexec wildjump sigkill onebranch \
	nullcall stages dawdle events ptwrite unwind jit wideswap remap become
BARE_PROGRAMS_32 := loops32 calls32 corners32 signals32 wildjump32 sysenter32 wideswap32
LIBC_PROGRAMS := sort antics poke-bts poke-cpu poke-pt relay crowd threadexec plugins places \
	crash-kernel watchful meltdown sleepers waiter unpace movecode rename skewed rewrite attachee chatty \
	bpf-names

TEST_PROGRAMS += $(addprefix $(B)/tests/,$(BARE_PROGRAMS) $(BARE_PROGRAMS_32) $(LIBC_PROGRAMS))

# Calls made from inline assembly would overwrite a red zone.
BARE_FLAGS := -ffreestanding -nostdlib -static -fno-pie -no-pie -fno-stack-protector -mno-red-zone

# Not with CFLAGS: coverage or a sanitizer would change the branches.
define build-workload
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O1 -g $(1) $< -o $@
endef

$(addprefix $(B)/tests/,$(BARE_PROGRAMS)): $(B)/tests/%: tests/programs/%.c tests/programs/bare.h
	$(call build-workload,$(BARE_FLAGS))

$(addprefix $(B)/tests/,$(BARE_PROGRAMS_32)): $(B)/tests/%32: tests/programs/%.c tests/programs/bare.h
	$(call build-workload,$(BARE_FLAGS) -m32)

$(addprefix $(B)/tests/,$(LIBC_PROGRAMS)): $(B)/tests/%: tests/programs/%.c
	$(call build-workload,-fPIE -pie)

$(addprefix $(B)/tests/poke-,bts cpu pt): tests/programs/poke.h

# A judge of the virtual CPU's packets.
TEST_PROGRAMS += $(B)/tests/libipt-branches
$(B)/tests/libipt-branches: private LDLIBS += -lipt
$(B)/tests/libipt-branches: $(call objects,tests/programs/libipt-branches.c)
	$(link)

# Unoptimised, so that each line has its own code.
PLAIN_PROGRAMS := $(addprefix $(B)/tests/,movetext covered parting debugged stuck)
TEST_PROGRAMS += $(PLAIN_PROGRAMS)

$(PLAIN_PROGRAMS): $(B)/tests/%: tests/programs/%.c
	$(call build-workload,-O0 -fPIE -pie)

# With no frame pointers.
TEST_PROGRAMS += $(B)/tests/lapse $(B)/tests/lapse32
$(B)/tests/lapse $(B)/tests/lapse32: tests/programs/lapse.c
	$(call build-workload,-O2 -fPIE -pie $(if $(filter %32,$@),-m32))

# At addresses that fit in the 32 bits of a CPUID subleaf, or of a guest.
HYPERVISORS := $(addprefix $(B)/tests/,hypervisor kvm-guest)
TEST_PROGRAMS += $(HYPERVISORS)
$(HYPERVISORS): $(B)/tests/%: tests/programs/%.c
	$(call build-workload,-fno-pie -no-pie)

TEST_PROGRAMS += $(B)/tests/named-jit $(B)/tests/stages-split
$(B)/tests/named-jit: tests/programs/named-jit.c
	$(call build-workload,-fPIE -pie)

# Stripped, with its names in stages-split.debug.
$(B)/tests/stages-split: $(B)/tests/stages
	$(call say,STRIP,$@)
	$(Q)objcopy --only-keep-debug $< $@.debug
	$(Q)objcopy --strip-all --add-gnu-debuglink=$@.debug $< $@

TEST_PROGRAMS += $(B)/tests/execstack
$(B)/tests/execstack: tests/programs/execstack.c
	$(call build-workload,-z execstack)

# Programs that look at their own process, or restrict it, for each way of loading one.
SELF_AWARE := $(addprefix $(B)/tests/,introspect confined)
TEST_PROGRAMS += $(SELF_AWARE) $(SELF_AWARE:=32) $(B)/tests/introspect-static $(B)/tests/introspect-lone
$(SELF_AWARE): $(B)/tests/%: tests/programs/%.c
	$(call build-workload,-fPIE -pie)
$(SELF_AWARE:=32): $(B)/tests/%32: tests/programs/%.c
	$(call build-workload,-m32 -fPIE -pie)
$(B)/tests/introspect-static: tests/programs/introspect.c
	$(call build-workload,-static -z execstack)
$(B)/tests/introspect-lone: tests/programs/introspect.c
	$(call build-workload,-fPIE -static-pie -z max-page-size=0x200000)

# For the tests of moments. Bound at once, so that no lazy binding comes among their branches.
MOMENT_TOOLS := $(addprefix $(B)/tests/,list-moments look)
TEST_PROGRAMS += $(MOMENT_TOOLS) $(B)/tests/mishaps $(B)/tests/mishaps32
$(B)/tests/mishaps: tests/programs/mishaps.c
	$(call build-workload,-fPIE -pie -z now)
$(B)/tests/mishaps32: tests/programs/mishaps.c
	$(call build-workload,-m32 -fPIE -pie -z now)
$(MOMENT_TOOLS): private LDLIBS += $(LIBDSTRACE_LIBS)
$(MOMENT_TOOLS): $(B)/tests/%: $(B)/obj/tests/programs/%.o $(B)/lib/libdstrace.a
	$(link)
TEST_PROGRAMS += $(B)/tests/attachee32
$(B)/tests/attachee32: tests/programs/attachee.c
	$(call build-workload,-m32)

TEST_PROGRAMS += $(B)/tests/die-at-ptrace.so
$(B)/tests/die-at-ptrace.so: tests/programs/die-at-ptrace.c
	$(call build-workload,-fPIC -shared)

TEST_PROGRAMS += $(addprefix $(B)/tests/replayed,-O0 -O2 -32)
$(B)/tests/replayed-O%: tests/programs/replayed.c
	$(call build-workload,-O$* -fPIE -pie)
$(B)/tests/replayed-32: tests/programs/replayed.c
	$(call build-workload,-O0 -m32 -fPIE -pie)

TEST_PROGRAMS += $(B)/tests/rounds $(B)/tests/rounds32
$(B)/tests/rounds: tests/programs/rounds.c
	$(call build-workload,-fno-pie -no-pie -fcf-protection=none)
$(B)/tests/rounds32: tests/programs/rounds.c
	$(call build-workload,-m32 -fno-pie -no-pie -fcf-protection=none)
