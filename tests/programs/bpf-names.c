// SPDX-License-Identifier: GPL-2.0
/*
 * bpf-names NAME...: for each name in turn, loads a BPF program and prints its address and symbol.
 * After a byte of input it runs the program and unloads it.
 */
#include <err.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int load(const char *name)
{
	struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 1 },
				   { .code = BPF_JMP | BPF_EXIT } };
	union bpf_attr request;
	int program;

	memset(&request, 0, sizeof(request));
	request.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	request.insns = (uintptr_t)code;
	request.insn_cnt = 2;
	request.license = (uintptr_t) "GPL";
	snprintf(request.prog_name, sizeof(request.prog_name), "%s", name);
	program = syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof(request));
	if (program < 0)
		err(1, "cannot load %s", name);
	return program;
}

static void print_symbol(int program)
{
	uint64_t address = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&address };
	union bpf_attr request;

	memset(&request, 0, sizeof(request));
	request.info.bpf_fd = program;
	request.info.info_len = sizeof(info);
	request.info.info = (uintptr_t)&info;
	if (syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &request, sizeof(request)))
		err(1, "cannot ask about a program");
	printf("%#llx bpf_prog_", (unsigned long long)address);
	for (size_t i = 0; i < sizeof(info.tag); i++)
		printf("%02x", info.tag[i]);
	printf("_%s\n", info.name);
	fflush(stdout);
}

static void run(int program)
{
	union bpf_attr request;
	char packet[64] = "";

	memset(&request, 0, sizeof(request));
	request.test.prog_fd = program;
	request.test.data_in = (uintptr_t)packet;
	request.test.data_size_in = sizeof(packet);
	if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &request, sizeof(request)))
		err(1, "cannot run a program");
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		int program = load(argv[i]);
		char go;

		print_symbol(program);
		if (read(0, &go, 1) < 0)
			err(1, "cannot read");
		run(program);
		close(program);
	}
	return 0;
}
