# SPDX-License-Identifier: GPL-2.0
#
# Each tools/bench/TOPIC.sh prints its figures, and fails if one misses its target.
# "make bench T=TOPIC" runs one. OUTSIDE=FOLDER and LIBXDC=FILE are for the topic "outside".

bench_topics := $(or $(T),$(basename $(notdir $(wildcard tools/bench/*.sh))))
BENCH_PROGRAMS += $(addprefix $(B)/tests/,loops singlestep events compose)
bench_objects = $(call objects,$(patsubst %,tools/bench/%.c,$(1)))

$(B)/bench/naps: $(call bench_objects,naps)
$(B)/bench/in-place: $(call bench_objects,in-place)
$(B)/bench/pt-edges: $(call bench_objects,pt-edges libipt)
$(B)/bench/pages-to-core: $(call bench_objects,outside/pages-to-core outside/input)
$(B)/bench/run-libipt: $(call bench_objects,outside/run-libipt outside/input libipt)
$(B)/bench/run-libxdc: $(call bench_objects,outside/run-libxdc outside/input outside/xdc)
$(B)/bench/libipt-share: $(call bench_objects,outside/libipt-share)
$(B)/bench/time-feedback: $(call bench_objects,$(addprefix outside/,time-feedback input replay xdc))

bench_with_library := $(addprefix $(B)/bench/,pt-edges libipt-share time-feedback)
bench_own := $(bench_with_library) \
	$(addprefix $(B)/bench/,naps in-place pages-to-core run-libipt run-libxdc)
BENCH_PROGRAMS += $(bench_own)

$(B)/obj/tools/bench/%.o: USER_CPPFLAGS += -iquote tools/lib
$(bench_with_library) $(B)/bench/run-libipt: $(B)/lib/libdstrace.a
$(bench_with_library): private LDLIBS += $(LIBDSTRACE_LIBS)
$(B)/bench/run-libipt: private LDLIBS += -lipt
$(B)/bench/libipt-share: private LDFLAGS += -Wl,--wrap=pt_flow_begin
$(B)/bench/time-feedback: private LDFLAGS += -Wl,--wrap=dl_iterate_phdr
$(bench_own):
	$(link)

.PHONY: bench
bench:
	@scripts/install-packages build vm bench
	+@$(submake) all $(BENCH_PROGRAMS)
	@status=0; for topic in $(bench_topics); do \
		test -x tools/bench/$$topic.sh || { echo "There is no tools/bench/$$topic.sh." >&2; exit 2; }; \
		start=$$(date +%s); echo "== $$topic"; tools/bench/$$topic.sh || status=1; \
		echo "($$topic took $$(($$(date +%s) - start)) s)"; \
	done; exit $$status
