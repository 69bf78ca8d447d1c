# SPDX-License-Identifier: GPL-2.0
#
# Each check of each file is a target of its own, such as lint/tidy/tools/dstrace/main.c.

lint_files := $(shell find . \( -path ./$(B) -o -path ./.git \) -prune -o -type f -printf '%P\n')
lint_c := $(filter-out %.mod.c,$(filter %.c %.h,$(lint_files)))

kernel_c := $(filter $(MODULE_SOURCES) examples/kernel/% packaging/dkms/% tests/modules/%,$(lint_c))
user_c := $(filter-out $(kernel_c),$(lint_c))
# $(call scripts_in,LANGUAGE REGEX)
scripts_in = $(shell awk 'FNR == 1 && /^\043!.*($(1))/ { print FILENAME } { nextfile }' $(lint_files))
shell_files = $(sort $(filter %.sh %.bash,$(lint_files)) $(call scripts_in,sh$$))
python_files = $(sort $(filter %.py,$(lint_files)) $(call scripts_in,python))

lint_checks := lint/sparse/6.1 lint/sparse/6.12 lint/shellcheck lint/format lint/mypy \
	$(addprefix lint/layers/,$(notdir $(wildcard scripts/layers/*))) \
	lint/kernel-doc $(addprefix lint/checkpatch/,$(kernel_c)) \
	$(addprefix lint/tidy/,$(filter %.c,$(user_c)))

.PHONY: lint-checks $(lint_checks)
lint-checks: $(lint_checks)
$(lint_checks): | $(KERNEL_TOOLS)/kselftest_harness.h

# $(call silent,COMMAND): for tools that complain and then exit with 0.
silent = said=$$($(1) 2>&1) && test -z "$$said" || { echo "$$said" >&2; exit 1; }

# Two rules hold only inside the kernel's own tree.
lint/checkpatch/core/base/compat.h: out_of_tree := LINUX_VERSION_CODE
lint/checkpatch/include/asm/%: out_of_tree := MODIFIED_INCLUDE_ASM

# TRACE_EVENT has a layout of its own, throughout the kernel.
lint/checkpatch/core/percpu/tracepoints.h: out_of_tree := COMPLEX_MACRO OPEN_ENDED_LINE PARENTHESIS_ALIGNMENT

# It reads the result that the kernel's entry code gives a call in advance.
lint/checkpatch/core/device/moments.c: out_of_tree += ENOSYS

# Its job is to crash.
lint/checkpatch/tests/modules/crasher.c: out_of_tree += AVOID_BUG
$(filter lint/checkpatch/%,$(lint_checks)): lint/checkpatch/%:
	$(Q)$(call silent,$(KERNEL_TOOLS)/checkpatch.pl --no-tree --strict --quiet --show-types \
		$(addprefix --ignore ,$(out_of_tree)) -f $*)

lint/kernel-doc:
	$(Q)$(call silent,$(KERNEL_TOOLS)/kernel-doc -none -Wall $(kernel_c))

# C=2 checks each file, also where its object is up to date. With no Module.symvers, modpost runs too.
$(filter lint/sparse/%,$(lint_checks)): lint/sparse/%:
	$(Q)rm -f $(B)/kmod/$*/Module.symvers $(B)/kmod/$*/extra/Module.symvers && scripts/fetch-kernel $* >/dev/null
	+$(Q)$(call silent,$(MAKE) -s say=@: C=2 -W Kbuild $(B)/kmod/$*/extra/stamp)

lint/layers/module: lint/sparse/6.1
	$(Q)scripts/check-layers scripts/layers/module $(B)/kmod/6.1

lint/layers/library lint/layers/command lint/layers/translator: lint/layers/%: all
	$(Q)scripts/check-layers scripts/layers/$* $(B)/obj

lint/format:
	$(Q)clang-format --dry-run -Werror $(user_c)

TIDY_FLAGS = -std=gnu11 $(USER_CPPFLAGS) $(HARNESS_CPPFLAGS) -iquote tools/lib \
	-DDSTRACE_VERSION='"$(VERSION)"'
lint/tidy/tools/emu/%: TIDY_FLAGS := -iquote tools/emu $(TIDY_FLAGS)
lint/tidy/tools/lib/%: TIDY_FLAGS += -iquote . -idirafter include
lint/tidy/tests/unit/% lint/tidy/tests/fuzz/%: TIDY_FLAGS += -iquote . -Itests/unit/shim -Iinclude

# How far the analyzer follows the paths of one function. Clang's deepest setting is 225000.
ANALYZER_NODES ?= 75000
analyzer_flags = -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

$(filter lint/tidy/%,$(lint_checks)): lint/tidy/%:
	$(Q)said=$$(clang-tidy --quiet $* -- $(TIDY_FLAGS) $(analyzer_flags) 2>&1) || \
		{ echo "$$said" >&2; exit 1; }

lint/shellcheck:
	$(Q)shellcheck -x $(shell_files)

lint/mypy:
	$(Q)$(if $(python_files),mypy --strict --scripts-are-modules --cache-dir $(B)/mypy $(python_files))
