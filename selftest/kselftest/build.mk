# SPDX-License-Identifier: GPL-2.0
#
# Tests of the kernel interfaces. They need the module, so tests/run starts them in a guest.

KSELFTEST := $(B)/tests/kselftest
device_tests := device tracing permission

# $(call build-kselftest,FLAGS)
define build-kselftest
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(USER_CPPFLAGS) $(HARNESS_CPPFLAGS) $(USER_CFLAGS) $(1) $(LDFLAGS) \
		$(filter %.c %.a,$^) $(LDLIBS) -o $@
endef

kselftests := $(addprefix $(KSELFTEST)/,$(device_tests) $(device_tests:=32) \
	files pt pebs pmu ptrace ptrace_preloaded stress sleep isolation allocations)
$(kselftests): $(wildcard selftest/kselftest/*.h) include/uapi/linux/dstrace.h \
	| $(KERNEL_TOOLS)/kselftest_harness.h

$(addprefix $(KSELFTEST)/,$(device_tests) files pt pebs pmu isolation allocations): \
	$(KSELFTEST)/%: selftest/kselftest/%.c
	$(call build-kselftest)

$(addprefix $(KSELFTEST)/,$(device_tests:=32)): $(KSELFTEST)/%32: selftest/kselftest/%.c
	$(call build-kselftest,-m32)

$(KSELFTEST)/ptrace: selftest/kselftest/ptrace.c $(B)/lib/libdstrace.a
	$(call build-kselftest)

$(KSELFTEST)/isolation: private LDLIBS += -lipt

# Static, for a guest that has lost the host's files in a suspend.
$(KSELFTEST)/stress: $(wildcard selftest/kselftest/stress*.c)
	$(call build-kselftest,-pthread -static)

$(KSELFTEST)/sleep: selftest/kselftest/sleep.c
	$(call build-kselftest,-static)

$(KSELFTEST)/ptrace_preloaded: selftest/kselftest/ptrace.c
	$(call build-kselftest,-DPRELOADED)

# The branches of a workload, as "0xFROM 0xTO". Stepping is ten times faster on the host.
$(KSELFTEST)/%.steps: $(B)/tests/% $(NATIVE)/tests/singlestep
	$(call say,STEP,$@)
	@mkdir -p $(@D)
	$(Q)$(NATIVE)/tests/singlestep -o $@ -- $< && sed -i 's/^[0-9]* //' $@

TEST_PROGRAMS += $(kselftests) $(KSELFTEST)/loops.steps $(KSELFTEST)/migrate.steps
