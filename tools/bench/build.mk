# SPDX-License-Identifier: GPL-2.0
#
# Each tools/bench/TOPIC.sh prints its figures, and fails if one misses its target.
# "make bench T=TOPIC" runs one.

bench_topics := $(or $(T),$(basename $(notdir $(wildcard tools/bench/*.sh))))
BENCH_PROGRAMS += $(B)/bench/naps $(B)/bench/in-place $(B)/tests/loops $(B)/tests/singlestep $(B)/tests/events
BENCH_PROGRAMS += $(B)/tests/compose

$(B)/bench/naps $(B)/bench/in-place: $(B)/bench/%: $(B)/obj/tools/bench/%.o
	$(link)

BENCH_PROGRAMS += $(B)/bench/pt-edges
$(call objects,tools/bench/pt-edges.c): USER_CPPFLAGS += -iquote tools/lib
$(B)/bench/pt-edges: private LDLIBS += $(LIBDSTRACE_LIBS)
$(B)/bench/pt-edges: $(call objects,tools/bench/pt-edges.c) $(B)/lib/libdstrace.a
	$(link)

.PHONY: bench
bench:
	@scripts/install-packages build vm bench
	+@$(submake) all $(BENCH_PROGRAMS)
	@status=0; for topic in $(bench_topics); do \
		test -x tools/bench/$$topic.sh || { echo "There is no tools/bench/$$topic.sh." >&2; exit 2; }; \
		echo "== $$topic"; tools/bench/$$topic.sh || status=1; \
	done; exit $$status
