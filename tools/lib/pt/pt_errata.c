// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <string.h>

#include "base/array.h"
#include "pt/pt_errata.h"

#define MODELS_MAX 16

static const struct {
	uint8_t family;
	uint8_t errata;
	uint8_t models[MODELS_MAX]; /* none stands for all */
} rows[] = {
	/* Broadwell */
	{ 6, ERRATUM_BDM70 | ERRATUM_BDM64, { 0x3d, 0x47, 0x4f, 0x56 } },
	/* Clients from Skylake to Rocket Lake */
	{ 6,
	  ERRATUM_BDM70 | ERRATUM_SKL014,
	  { 0x4e, 0x5e, 0x66, 0x7d, 0x7e, 0x8c, 0x8d, 0x8e, 0x9e, 0xa5, 0xa6, 0xa7, 0xa8 } },
	/* Skylake and Ice Lake servers */
	{ 6, ERRATUM_BDM70 | ERRATUM_SKL014 | ERRATUM_SKZ84, { 0x55, 0x6a, 0x6c } },
	/* Sapphire, Emerald and Granite Rapids */
	{ 6, ERRATUM_BDM70 | ERRATUM_SKZ84, { 0x8f, 0xad, 0xae, 0xcf } },
	/* Clients from Alder Lake to Panther Lake and Wildcat Lake */
	{ 6,
	  ERRATUM_BDM70,
	  { 0x97, 0x9a, 0xaa, 0xac, 0xb5, 0xb7, 0xba, 0xbd, 0xbf, 0xc5, 0xc6, 0xcc, 0xd5 } },
	/* Nova Lake */
	{ 18, ERRATUM_BDM70, { 0 } },
	/* Diamond Rapids */
	{ 19, ERRATUM_BDM70 | ERRATUM_SKZ84, { 0 } },
};

unsigned int pt_errata_of(const struct pt_cpu *cpu)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows) && cpu->model; i++) {
		if (rows[i].family == cpu->family &&
		    (!rows[i].models[0] || memchr(rows[i].models, cpu->model, MODELS_MAX)))
			return rows[i].errata;
	}
	return 0;
}
