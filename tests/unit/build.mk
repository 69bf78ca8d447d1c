# SPDX-License-Identifier: GPL-2.0

unit_sources := $(filter-out %/positions_test.c,$(wildcard tests/unit/*_test.c))
unit_tests := $(patsubst tests/unit/%.c,$(B)/tests/unit/%,$(unit_sources))

$(eval $(call uses_harness,$(call objects,$(unit_sources))))
$(call objects,$(unit_sources)): USER_CPPFLAGS += -iquote tools/lib

# Some files of the module are pure, and build against a few lines of shim.
$(call objects,core/base/ring.c pt/topa.c pebs/records.c \
	$(addprefix tests/unit/,generation_test.c ring_test.c topa_test.c pebs_test.c)): \
	USER_CPPFLAGS += -iquote . -Itests/unit/shim -Iinclude
$(B)/tests/unit/pebs_test: $(call objects,pebs/records.c)
$(B)/tests/unit/ring_test: $(call objects,core/base/ring.c)
$(B)/tests/unit/topa_test: $(call objects,pt/topa.c)

$(B)/tests/unit/pt_relay_test: private LDLIBS += -Wl,--wrap=pthread_create,--wrap=pthread_join
$(unit_tests): private LDLIBS += $(LIBDSTRACE_LIBS)
$(unit_tests): $(B)/tests/unit/%: $(B)/obj/tests/unit/%.o $(B)/lib/libdstrace.a
	$(link)

$(B)/tests/unit/positions_test: tests/unit/positions_test.c tools/lib/live/rings.c \
	tools/lib/base/error.c tools/lib/live/rings.h | $(KERNEL_TOOLS)/kselftest_harness.h
	$(call build-kselftest,-m32 -pthread -iquote tools/lib)

TEST_PROGRAMS += $(unit_tests) $(B)/tests/unit/positions_test
