# SPDX-License-Identifier: GPL-2.0
#
# make          the programs and libraries, in build/
# make i386     the same for the virtual CPU's 32-bit guest, in build/i386/
# make module   dstrace.ko for the running kernel, or for KDIR=<its headers>
# make demo     trace a crash on the virtual CPU
# make test     every test, or with T=PATTERN some (see tests/run)
# make check    the quick ones, for use between commits
# make hwtest   test the tracing hardware of this machine, after asking
# make test-debug, make stress, make fuzz   the long checks of docs/security.md
# make test-emu       other projects' suites, traced with -b emu and natively
# make test-matrix    stacks and names, with each compiler, linker and language
# make test-distros   the README's commands, in fresh roots of Debian 13 and sid
# make lint     style and static checks
# make bench    the figures of docs/performance.md
# make install  into PREFIX; "make deb" builds Debian packages (see docs/install.md)

B := build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes -Wformat=2
USER_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude/uapi -Itools/lib/include
USER_CFLAGS = -std=gnu11 $(WARNINGS) $(CFLAGS)

# Empty on i386, which gets neither the translator nor the virtual CPU.
IS_64_BIT := $(filter __x86_64__,$(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null))

# Each build.mk adds what it makes to one of these.
PROGRAMS :=
TEST_PROGRAMS :=
# Modules and 32-bit programs for the tests' other guests, which "make check" does without.
GUEST_PROGRAMS :=

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all check-programs test-programs demo test check test-distros lint clean

ifdef V
say = @:
else
say = @printf '  %-6s %s\n' $(1) $(2)
Q := @
endif

# Names the libraries that are missing, where the compiler would name a header.
$(B)/libraries-found:
	$(Q)CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' CFLAGS='$(CFLAGS)' scripts/install-packages --check build
	@mkdir -p $(@D) && touch $@

define compile
	$(call say,CC,$<)
	@mkdir -p $(@D)
	$(Q)$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -MMD -MP -c $< -o $@
endef

$(B)/obj/%.o: %.c | $(B)/libraries-found
	$(compile)

# The recipe of a program or a shared object.
define link
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(USER_CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) -o $@
endef

objects = $(patsubst %.c,$(B)/obj/%.o,$(1))

include $(filter-out scripts/lint.mk, \
	$(sort $(wildcard scripts/*.mk tools/*/build.mk tests/*/build.mk selftest/*/build.mk))) \
	examples/build.mk abi/build.mk man/build.mk packaging/build.mk scripts/lint.mk
-include $(shell find $(B)/obj -name '*.d' 2>/dev/null)

all: $(PROGRAMS)
check-programs: all $(TEST_PROGRAMS) $(B)/kmod/6.1/dstrace.ko
test-programs: check-programs $(GUEST_PROGRAMS)

# For targets that install packages first. It uses every core, unless -j says otherwise.
submake = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc))

TEST_PACKAGES := build vm deb test

demo:
	@scripts/install-packages build vm demo
	+@$(submake) -s say=@: all $(B)/kmod/6.12/dstrace.ko
	@scripts/demo

test:
	@scripts/install-packages $(TEST_PACKAGES)
	+@$(submake) test-programs
	@tests/run $(foreach pattern,$(T),'$(pattern)')

check:
	@scripts/install-packages $(TEST_PACKAGES)
	+@$(submake) check-programs
	@tests/run '^guest/quick/' '^host/' '^unit/'

test-distros:
	@scripts/install-packages distros
	@$(if $(T),TESTS='$(T)') scripts/test-distros $(SUITES)

lint:
	@scripts/install-packages build vm lint
	+@$(submake) --keep-going --output-sync lint-checks
	@echo "No check complains."

clean:
	rm -rf $(B)
