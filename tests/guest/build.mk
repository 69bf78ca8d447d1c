# SPDX-License-Identifier: GPL-2.0
#
# Single-stepping is slow, and slower in the guest, so it is done once, here.

STEPPED := loops calls corners signals migrate threads forkexec wildjump sigkill onebranch nullcall \
	stages unwind jit loops32 calls32 corners32 signals32 wildjump32

TEST_PROGRAMS += $(STEPPED:%=$(B)/tests/steps/%)

guest_tools := $(B)/tests/by-thread $(B)/tests/keep-hooks
TEST_PROGRAMS += $(guest_tools)

$(guest_tools): private LDFLAGS += -static
$(guest_tools): $(B)/tests/%: $(B)/obj/tests/guest/%.o
	$(link)

# Some are meant to die: 137 is SIGKILL, and 139 SIGSEGV.
$(B)/tests/steps/%: $(B)/tests/% $(NATIVE)/tests/singlestep $(NATIVE)/tests/by-thread
	$(call say,STEP,$<)
	@mkdir -p $(@D)
	$(Q)ulimit -c 0; $(NATIVE)/tests/singlestep -o $@.raw -- $< </dev/zero >/dev/null; \
		case $$? in 0 | 137 | 139) $(NATIVE)/tests/by-thread <$@.raw >$@ ;; *) false ;; esac
