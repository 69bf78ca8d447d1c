# SPDX-License-Identifier: GPL-2.0
#
# What judges the translator of -b emu.

EMU_TESTS := $(B)/tests/emu
emu_test_programs := $(addprefix $(EMU_TESTS)/,sequences subject subject32)

$(EMU_TESTS)/sequences: private LDLIBS += -lZydis
$(EMU_TESTS)/sequences: $(call objects,tests/oracle/branch.c \
		$(filter-out %/subject.c,$(wildcard tests/emu/sequences/*.c)))
	$(link)

$(EMU_TESTS)/subject $(EMU_TESTS)/subject32: tests/emu/sequences/subject.c tests/emu/sequences/board.h
	$(call build-workload,-static $(if $(filter %32,$@),-m32))

# One program, as each C library and way of linking makes it.
behaviours := $(addprefix $(EMU_TESTS)/behaviour,64 32 -static -static32)
behaviours += $(if $(shell command -v musl-gcc),$(EMU_TESTS)/behaviour-musl)
emu_test_programs += $(behaviours)

# A static one cannot load libraries, as races.c does.
is_static = $(findstring -static,$(@F))
$(EMU_TESTS)/behaviour-musl: private CC := musl-gcc
$(behaviours): tests/emu/behaviour/main.c $(wildcard tests/emu/behaviour/*.[ch])
	$(call build-workload,-pthread -msse2 -mno-red-zone -fno-omit-frame-pointer -z now \
		$(if $(filter %32,$@),-m32 -idirafter /usr/include/x86_64-linux-gnu) \
		$(if $(is_static),-static) \
		$(filter-out $< $(if $(is_static),%/races.c),$(filter %.c,$^)))

sanitized := $(addprefix $(EMU_TESTS)/sanitized-,address thread undefined)
emu_test_programs += $(sanitized) $(EMU_TESTS)/exceptions

$(sanitized): $(EMU_TESTS)/sanitized-%: tests/emu/programs/sanitized.c
	$(call build-workload,-fsanitize=$*)

$(EMU_TESTS)/exceptions: tests/emu/programs/exceptions.cc
	$(call say,CXX,$@)
	@mkdir -p $(@D)
	$(Q)$(CXX) -std=gnu++17 -Wall -Wextra -Werror -O1 -g -fnon-call-exceptions $< -o $@

emu_test_programs += $(EMU_TESTS)/corners
$(EMU_TESTS)/corners: tests/emu/corners/corners.c
	$(call build-workload,-pthread)

TEST_PROGRAMS += $(emu_test_programs)

.PHONY: test-emu
test-emu:
	@scripts/install-packages build test suites
	+@$(submake) all $(B)/tests/singlestep $(B)/tests/by-thread
	@tests/emu/all-suites $(T)
