// SPDX-License-Identifier: GPL-2.0
/* The configuration table, against Intel's model numbers and the registers of real CPUs. */
#include "kselftest_harness.h"

#include "core/generation.h"

/* NOLINTBEGIN(bugprone-suspicious-semicolon): an assertion ends in an empty loop */

#define REAL_CPUS "../../../../shared/data/cpus.tsv"

#define DTES64		 (1U << 2)
#define DS_CPL		 (1U << 4)
#define HYPERVISOR	 (1U << 31)
#define BTS_UNAVAILABLE	 (1U << 11)
#define PEBS_UNAVAILABLE (1U << 12)
#define PT		 (1U << 25)

/* IA32_DEBUGCTL: TR, BTS, BTINT, BTS_OFF_OS and BTS_OFF_USR. */
static const struct dstrace_debugctl netburst = { 0x04, 0x08, 0x10, 0x20, 0x40 };
static const struct dstrace_debugctl unfiltered = { 0x40, 0x80, 0x100, 0, 0 };
static const struct dstrace_debugctl core = { 0x40, 0x80, 0x100, 0x200, 0x400 };

struct expectation {
	const char *generation; /* "" without a Debug Store */
	unsigned int record_size;
	const struct dstrace_debugctl *debugctl;
	const char *refusal; /* words of it, or NULL */
};

#define WORKS(generation)                   \
	{                                   \
		generation, 24, &core, NULL \
	}
#define NO_DS(refusal)                                             \
	{                                                          \
		"", 0, &(const struct dstrace_debugctl){}, refusal \
	}

static struct dstrace_abilities check(struct __test_metadata *_metadata, struct dstrace_cpu_id id,
				      struct expectation wanted)
{
	struct dstrace_abilities cpu;

	/* Its ring filter has an erratum. */
	if (wanted.debugctl == &core && !strcmp(wanted.generation, "Core 2"))
		wanted.debugctl = &unfiltered;
	memset(&cpu, 0xff, sizeof(cpu));
	dstrace_identify(&id, &cpu);
	if (strcmp(wanted.generation, cpu.generation ? cpu.generation->name : "") != 0 ||
	    wanted.record_size != cpu.bts_record_size || wanted.record_size != 3 * cpu.field_size ||
	    memcmp(wanted.debugctl, &cpu.debugctl, sizeof(cpu.debugctl)) != 0 ||
	    (wanted.refusal ? !strstr(cpu.no_bts ?: "", wanted.refusal) : !!cpu.no_bts)) {
		EXPECT_TRUE(false)
		TH_LOG("%#x is not '%s' but '%s': record %u, TR %#x, OFF_OS %#x, %s", id.leaf_1_eax,
		       wanted.generation, cpu.generation ? cpu.generation->name : "",
		       cpu.bts_record_size, cpu.debugctl.trace, cpu.debugctl.off_kernel,
		       cpu.no_bts ?: "offered");
	}
	return cpu;
}

static struct dstrace_cpu_id capable_cpu(unsigned int family, unsigned int model)
{
	unsigned int base = family < 15 ? family : 15;

	return (struct dstrace_cpu_id){
		.intel = true,
		.leaf_1_eax = (family - base) << 20 | (model >> 4) << 16 | base << 8 |
			      (model & 15) << 4 | 3,
		.leaf_1_ecx = DTES64 | DS_CPL,
		.leaf_1_edx = 1 << 21,
		.leaf_a_eax = 0x07300403,
	};
}

TEST(every_listed_model_has_its_generation)
{
	static const char *const rows[][2] = {
		{ "Core 2", "\x0f\x16\x17\x1d" },
		{ "Bonnell", "\x1c\x26\x27\x35\x36" },
		{ "Silvermont", "\x37\x4a\x4d\x4c\x5a\x57\x85" },
		{ "Nehalem", "\x1a\x1e\x2e\x25\x2c\x2f" },
		{ "Sandy Bridge", "\x2a\x2d\x3a\x3e" },
		{ "Haswell", "\x3c\x3f\x45\x46" },
		{ "Broadwell", "\x3d\x47\x4f\x56" },
		{ "Skylake", "\x4e\x5e\x55\x8e\x9e\xa5\xa6" },
		{ "Goldmont", "\x5c\x5f\x7a" },
		{ "Tremont", "\x86\x96\x9c" },
		{ "Ice Lake", "\x6a\x6c\x7d\x7e\x8c\x8d\xa7" },
		{ "Golden Cove", "\x8f\xcf\xad\x97\x9a\xb7\xba\xbf\xbe\xaa\xac" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		for (const u8 *model = (const u8 *)rows[i][1]; *model; model++) {
			struct dstrace_abilities cpu = check(_metadata, capable_cpu(6, *model),
							     (struct expectation)WORKS(rows[i][0]));

			EXPECT_EQ(6, cpu.family);
			EXPECT_EQ(*model, cpu.model);
			EXPECT_EQ(3, cpu.stepping);
		}
	}
}

TEST(a_future_cpu_works_from_its_cpuid)
{
	struct expectation works = WORKS("architectural");
	struct dstrace_abilities cpu;

	check(_metadata, capable_cpu(6, 0xfe), works);
	/* Its base family is NetBurst's, and its model a Haswell's. */
	cpu = check(_metadata, capable_cpu(19, 0x3c), works);
	EXPECT_EQ(19, cpu.family);
	EXPECT_EQ(0x3c, cpu.model);
}

TEST(cpus_before_core_2_have_bts_in_our_own_area_and_no_pebs)
{
	static const u8 pentium_m[] = { 0x09, 0x0d, 0x0e };
	struct dstrace_abilities cpu;

	for (unsigned int model = 0; model <= 6; model++) {
		struct dstrace_cpu_id id = capable_cpu(15, model);

		id.leaf_a_eax = 0;
		cpu = check(_metadata, id, (struct expectation){ "NetBurst", 24, &netburst, NULL });
		EXPECT_FALSE(cpu.perf_has_ds);
		EXPECT_NE(NULL, strstr(cpu.no_pebs ?: "", "NetBurst"));
	}
	for (size_t i = 0; i < ARRAY_SIZE(pentium_m); i++) {
		struct dstrace_cpu_id id = capable_cpu(6, pentium_m[i]);

		id.kernel_is_32_bit = true;
		id.leaf_1_ecx = 0;
		id.misc_enable = PEBS_UNAVAILABLE;
		cpu = check(_metadata, id,
			    (struct expectation){ "Pentium M", 12, &unfiltered, NULL });
		EXPECT_FALSE(cpu.perf_has_ds);
		EXPECT_NE(NULL, strstr(cpu.no_pebs ?: "", "Pentium M"));
	}
}

TEST(a_32_bit_kernel_has_only_bts)
{
	struct dstrace_cpu_id id = capable_cpu(6, 0x5e);
	struct dstrace_abilities cpu;

	id.leaf_7_ebx = PT;
	cpu = check(_metadata, id, (struct expectation)WORKS("Skylake"));
	EXPECT_TRUE(cpu.perf_has_ds && !cpu.no_pt && !cpu.no_pebs);

	id.kernel_is_32_bit = true;
	cpu = check(_metadata, id, (struct expectation)WORKS("Skylake"));
	EXPECT_TRUE(cpu.perf_has_ds);
	EXPECT_NE(NULL, strstr(cpu.no_pt ?: "", "64-bit kernel"));
	EXPECT_NE(NULL, strstr(cpu.no_pebs ?: "", "64-bit kernel"));
}

TEST(a_cpu_that_hides_its_counters_has_bts_in_our_own_area)
{
	struct dstrace_cpu_id id = capable_cpu(6, 0x3c);
	struct dstrace_abilities cpu;

	id.leaf_a_eax = 0;
	cpu = check(_metadata, id, (struct expectation)WORKS("Haswell"));
	EXPECT_FALSE(cpu.perf_has_ds);
	EXPECT_NE(NULL, strstr(cpu.no_pebs ?: "", "no performance counters"));
}

TEST(pebs_that_the_module_cannot_read_is_refused_by_name)
{
	struct dstrace_cpu_id id = capable_cpu(6, 0x6a);
	struct expectation works = WORKS("Ice Lake");

	id.perf_capabilities = 4 << 8 | 1 << 14;
	EXPECT_EQ(NULL, check(_metadata, id, works).no_pebs);
	id.perf_capabilities = 4 << 8;
	EXPECT_NE(NULL, strstr(check(_metadata, id, works).no_pebs ?: "", "BASELINE"));
	id.perf_capabilities = 0xf << 8;
	id.misc_enable = PEBS_UNAVAILABLE;
	EXPECT_NE(NULL, strstr(check(_metadata, id, works).no_pebs ?: "", "architectural PEBS"));
}

#define CHECK_HASWELL(wanted, ...)                               \
	do {                                                     \
		struct dstrace_cpu_id id = capable_cpu(6, 0x3c); \
		(void)(__VA_ARGS__);                             \
		check(_metadata, id, wanted);                    \
	} while (0)

static struct expectation refused(const char *why)
{
	return (struct expectation){ "Haswell", 24, &core, why };
}

TEST(each_missing_ability_has_its_own_reason)
{
	struct expectation narrow = { "Haswell", 12, &core, NULL };
	struct expectation no_filter = { "Haswell", 24, &unfiltered, NULL };

	CHECK_HASWELL((struct expectation)NO_DS("not Intel"), id.intel = false);
	CHECK_HASWELL((struct expectation)NO_DS("no Debug Store"), id.leaf_1_edx = 0);
	CHECK_HASWELL((struct expectation)NO_DS("virtual machine"), id.leaf_1_edx = 0,
		      id.leaf_1_ecx |= HYPERVISOR);
	CHECK_HASWELL(refused("disabled by firmware"), id.misc_enable = BTS_UNAVAILABLE);
	CHECK_HASWELL(refused("hypervisor"), id.misc_enable = BTS_UNAVAILABLE,
		      id.leaf_1_ecx |= HYPERVISOR);
	CHECK_HASWELL(refused("lapic"), id.apic_is_off = true);
	CHECK_HASWELL(narrow, id.leaf_1_ecx = DS_CPL, id.kernel_is_32_bit = true);
	/* Long mode has the 64-bit layout even without DTES64. */
	CHECK_HASWELL(refused(NULL), id.leaf_1_ecx = DS_CPL);
	CHECK_HASWELL(no_filter, id.leaf_1_ecx = DTES64);
	CHECK_HASWELL(refused(NULL), id.leaf_1_ecx |= HYPERVISOR,
		      id.misc_enable = ~BTS_UNAVAILABLE);
}

static const struct {
	const char *name;
	struct expectation wanted;
} real_cpus[] = {
	/* Northwood lacks DS-CPL. */
	{ "Pentium 4 Northwood",
	  { "NetBurst", 12, &(const struct dstrace_debugctl){ 0x04, 0x08, 0x10, 0, 0 }, NULL } },
	{ "Pentium 4 Prescott", { "NetBurst", 24, &netburst, NULL } },
	{ "Pentium M Dothan", { "Pentium M", 12, &unfiltered, NULL } },
	{ "Core Yonah", { "Pentium M", 12, &unfiltered, NULL } },
	{ "Core 2 Conroe", WORKS("Core 2") },
	{ "Core 2 Penryn", WORKS("Core 2") },
	{ "Atom Diamondville", WORKS("Bonnell") },
	{ "Atom Silvermont", WORKS("Silvermont") },
	{ "Nehalem", WORKS("Nehalem") },
	{ "Westmere", WORKS("Nehalem") },
	{ "Sandy Bridge", WORKS("Sandy Bridge") },
	{ "Ivy Bridge", WORKS("Sandy Bridge") },
	{ "Haswell", WORKS("Haswell") },
	{ "Broadwell", WORKS("Broadwell") },
	{ "Skylake", WORKS("Skylake") },
	{ "Skylake server", WORKS("Skylake") },
	{ "Goldmont", WORKS("Goldmont") },
	{ "Goldmont Plus", WORKS("Goldmont") },
	{ "Tremont", WORKS("Tremont") },
	{ "Ice Lake", WORKS("Ice Lake") },
	{ "Ice Lake server", WORKS("Ice Lake") },
	{ "Alder Lake P-core", WORKS("Golden Cove") },
	{ "Alder Lake E-core", WORKS("Golden Cove") },
	{ "Sapphire Rapids", WORKS("Golden Cove") },
	{ "Lunar Lake P-core", WORKS("architectural") },
	{ "AMD Zen 3", NO_DS("not Intel") },
	{ "AMD Zen 4", NO_DS("not Intel") },
};

enum column {
	NAME,
	VENDOR,
	L1_EAX = 3,
	L1_ECX,
	L1_EDX,
	LA_EAX = 7,
	MSR_1A0 = 15,
	COLUMNS
};

static FILE *open_real_cpus(void)
{
	char path[4096 + sizeof(REAL_CPUS)] = "";

	if (readlink("/proc/self/exe", path, 4096) < 0)
		return NULL;
	memcpy(strrchr(path, '/') + 1, REAL_CPUS, sizeof(REAL_CPUS));
	return fopen(path, "re");
}

/* A missing value is "-", which reads as 0. */
static struct dstrace_cpu_id parse_row(char *row)
{
	char *field[COLUMNS];

	for (int i = 0; i < COLUMNS; i++)
		field[i] = strsep(&row, "\t") ?: "";
	return (struct dstrace_cpu_id){
		.intel = !strcmp(field[VENDOR], "GenuineIntel"),
		/* No CPU in the list has long mode without DTES64. */
		.kernel_is_32_bit = !(strtoul(field[L1_ECX], NULL, 16) & DTES64),
		.leaf_1_eax = strtoul(field[L1_EAX], NULL, 16),
		.leaf_1_ecx = strtoul(field[L1_ECX], NULL, 16),
		.leaf_1_edx = strtoul(field[L1_EDX], NULL, 16),
		.leaf_a_eax = strtoul(field[LA_EAX], NULL, 16),
		.misc_enable = strtoull(field[MSR_1A0], NULL, 16),
	};
}

TEST(real_cpus_get_their_rows)
{
	unsigned int rows = 0, with_ds = 0, wide = 0, borrowed = 0;
	FILE *file = open_real_cpus();
	char row[1024];

	if (!file)
		SKIP(return, "there is no ../shared/data/cpus.tsv");
	ASSERT_NE(NULL, fgets(row, sizeof(row), file));
	for (; fgets(row, sizeof(row), file); rows++) {
		struct dstrace_cpu_id id = parse_row(row);
		struct dstrace_abilities cpu;

		ASSERT_GT(ARRAY_SIZE(real_cpus), rows);
		ASSERT_STREQ(real_cpus[rows].name, row);
		cpu = check(_metadata, id, real_cpus[rows].wanted);
		with_ds += !!cpu.generation;
		wide += cpu.field_size == 8;
		borrowed += cpu.perf_has_ds;
	}
	(void)fclose(file);
	EXPECT_EQ(27, rows);
	EXPECT_EQ(25, with_ds);
	EXPECT_EQ(22, wide);
	EXPECT_EQ(21, borrowed);
}

/* NOLINTEND(bugprone-suspicious-semicolon) */

TEST_HARNESS_MAIN
