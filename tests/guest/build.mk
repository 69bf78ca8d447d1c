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

# The examples as a user builds them: against an installed copy, through pkg-config.
STAGE := $(B)/tests/stage
installed_clients := $(addprefix $(B)/tests/installed/,region fuzz feedback)
TEST_PROGRAMS += $(installed_clients)

$(STAGE)/stamp: $(B)/lib/libdstrace.so.1 $(B)/man/man1/dstrace.1 $(wildcard packaging/*) | installable
	$(call say,STAGE,$(@D))
	$(Q)rm -rf $(@D)
	+$(Q)$(MAKE) -s -o installable install DESTDIR=$(@D) PREFIX=/usr/local
	@touch $@

$(B)/tests/installed/region $(B)/tests/installed/fuzz: $(B)/tests/installed/%: examples/%.c
$(B)/tests/installed/feedback: tests/guest/feedback.c
$(installed_clients): $(STAGE)/stamp
	$(call say,CC,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE $(WARNINGS) -O1 -g $(filter %.c,$^) -o $@ -Wl,-z,now \
		-Wl,-rpath,'$$ORIGIN/../stage/usr/local/lib' $$(PKG_CONFIG_SYSROOT_DIR=$(STAGE) \
		PKG_CONFIG_LIBDIR=$(STAGE)/usr/local/lib/pkgconfig pkg-config --cflags --libs dstrace)

SEED := 1
LIFETIMES := 100000

.PHONY: stress
stress:
	@scripts/install-packages $(TEST_PACKAGES)
	+@$(submake) test-programs
	@perl -pe 's/\@SEED@/$(SEED)/; s/(\d+)%/int($$1 * $(LIFETIMES) \/ 100)/e' tests/guest/stress-boots \
		>$(B)/stress-boots
	@tests/run -v -b $(B)/stress-boots $(foreach pattern,$(T),'$(pattern)')
