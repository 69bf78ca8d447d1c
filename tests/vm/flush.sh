#!/usr/bin/env bash
# SPDX-License-Identifier: GPL-2.0
#
# The virtual CPU outlives QEMU's flushes of its translations. These are rare, so here QEMU gets
# little room for code, and the memory that it frees is overwritten.
# shellcheck source=tests/vm/pebs.bash
. "$(dirname "$0")/pebs.bash"

in_guest() {
	sample loads cpu/mem-loads,ldlat=4/upp
	for _ in 1 2 3; do
		taskset -c 1 bash -c 'for _ in {1..30000}; do :; done' &
		taskset -c 0 perf version
		wait
	done
}

test_sampling_outlives_flushes() {
	expect_boot_status 0
	expect_loads loads load_warm load_cold
}

cat >"$GUEST/qemu-system-x86_64" <<-END
	#!/usr/bin/env bash
	export G_SLICE=always-malloc MALLOC_PERTURB_=90 GLIBC_TUNABLES=glibc.malloc.tcache_count=0
	exec $(command -v qemu-system-x86_64) "\${@/#tcg,/tcg,tb-size=16,}"
END
chmod +x "$GUEST/qemu-system-x86_64"
# With ASLR, each start of perf is translated anew.
ASLR=on PATH=$GUEST:$PATH boot 6.1
run_tests "$@"
