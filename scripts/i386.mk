# SPDX-License-Identifier: GPL-2.0
#
# "make i386" builds the programs and libraries for a 32-bit guest into $(B)/i386, against
# Debian's i386 packages in the cache. An i386 machine needs only "make".

# Where the programs are that the build itself runs.
NATIVE := $(B)

# $(call make_i386,TARGETS). -B is where the compiler finds libgcc.
make_i386 = root=$$(scripts/fetch-i386) && $(submake) -s B=$(B)/i386 NATIVE=$(B) \
	CC="$(CC) -m32 --sysroot=$$root -B$$(echo $$root/usr/lib/gcc/i686-linux-gnu/*)" $(1)

.PHONY: i386 i386-tests
i386:
	+$(Q)$(call make_i386,all)

# What the tests run in that guest.
I386_TESTS = $(addprefix $(B)/i386/tests/,$(STEPPED) $(STEPPED:%=steps/%) dawdle sysenter32 \
	crowd plugins poke-bts poke-cpu relay sort threadexec by-thread keep-hooks singlestep \
	meltdown sleepers \
	$(addprefix kselftest/,$(device_tests) ptrace loops.steps migrate.steps))

GUEST_PROGRAMS += i386-tests $(B)/kmod/6.1-686/extra/stamp
i386-tests: $(B)/tests/singlestep $(B)/tests/by-thread
	+$(Q)$(call make_i386,all $(I386_TESTS))
