# SPDX-License-Identifier: GPL-2.0
#
# Programs with ordinary bugs, for the report of dstrace run. Each is built as NAME-O0 and NAME-O2.

corpus_sources := $(wildcard tests/corpus/*.c tests/corpus/*.cc) \
	$(if $(shell command -v rustc),$(wildcard tests/corpus/*.rs))
corpus_programs := $(foreach level,0 2, \
	$(patsubst tests/corpus/%,$(B)/tests/corpus/%-O$(level),$(basename $(corpus_sources))))
TEST_PROGRAMS += $(corpus_programs)

.PHONY: corpus
corpus: $(corpus_programs)

# Hardened as distributions do it. The compiler would warn of some of the bugs.
CORPUS_FLAGS := -g -w -pthread -fstack-protector-strong -U_FORTIFY_SOURCE
$(B)/tests/corpus/%-O2: private CORPUS_FLAGS += -D_FORTIFY_SOURCE=2
$(B)/tests/corpus/borrow-%: private CORPUS_RUSTFLAGS := -C panic=abort

# $(call corpus_rule,LEVEL,SUFFIX,COMMAND)
define corpus_rule
$(B)/tests/corpus/%-O$(1): tests/corpus/%.$(2)
	$$(call say,CC,$$@)
	@mkdir -p $$(@D)
	$$(Q)$(3) $$< -o $$@
endef

$(foreach level,0 2, \
	$(eval $(call corpus_rule,$(level),c,$$(CC) -O$(level) $$(CORPUS_FLAGS))) \
	$(eval $(call corpus_rule,$(level),cc,$$(CXX) -O$(level) $$(CORPUS_FLAGS))) \
	$(eval $(call corpus_rule,$(level),rs,rustc -g -C opt-level=$(level) $$(CORPUS_RUSTFLAGS))))
