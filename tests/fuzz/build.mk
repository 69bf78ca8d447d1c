# SPDX-License-Identifier: GPL-2.0
#
# Each target is built twice: for libFuzzer, and with replay.c for the tests of its findings.

fuzz_targets := recording pt pebs jit_map
fuzzers := $(addprefix $(B)/tests/fuzz/,$(fuzz_targets))
FUZZ_MAIN := $(call objects,tests/fuzz/replay.c)
FUZZ_CFLAGS := -O1 -g -w -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
	-DARENA_BLOCK_SIZE=0

$(call objects,$(fuzz_targets:%=tests/fuzz/%.c)): USER_CPPFLAGS += -iquote tools/lib
$(call objects,tests/fuzz/pebs.c): USER_CPPFLAGS += -iquote . -Itests/unit/shim
$(B)/tests/fuzz/pebs: $(call objects,pebs/records.c)
$(B)/tests/fuzz/recording: $(call objects,tests/fuzz/large_blocks.c)
$(B)/tests/fuzz/recording: private LDLIBS += -Wl,--wrap=calloc,--wrap=free

$(fuzzers): private LDLIBS += $(LIBDSTRACE_LIBS)
$(fuzzers): $(B)/tests/fuzz/%: $(B)/obj/tests/fuzz/%.o $(FUZZ_MAIN) $(B)/lib/libdstrace.a
	$(link)

TEST_PROGRAMS += $(fuzzers)

.PHONY: fuzz
fuzz:
	@scripts/install-packages build fuzz
	+@$(submake) $(B)/tests/compose
	+@$(submake) B=$(B)/fuzz CC=clang CFLAGS='$(FUZZ_CFLAGS)' LDFLAGS=-fsanitize=fuzzer FUZZ_MAIN= \
		$(addprefix $(B)/fuzz/tests/fuzz/,$(or $(T),$(fuzz_targets)))
	@tests/fuzz/run $(or $(MINUTES),20) $(or $(T),$(fuzz_targets))
