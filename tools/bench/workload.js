// SPDX-License-Identifier: GPL-2.0
// Ordinary work for a JIT: objects, closures, sorting, regular expressions and JSON.
function oneRound(seed) {
	const next = () => (seed = (seed * 48271) % 2147483647);
	const rows = Array.from({ length: 5000 }, (_, id) => ({ id, word: next().toString(36) }));
	const counts = new Map();

	rows.sort((a, b) => (a.word < b.word ? -1 : a.word > b.word ? 1 : 0));
	for (const row of JSON.parse(JSON.stringify(rows))) {
		const key = row.word.replace(/[0-9]+/g, '').slice(0, 2);

		counts.set(key, (counts.get(key) || 0) + row.id);
	}
	return [...counts.values()].reduce((sum, count, i) => (sum + count * i) % 1000003, 0);
}

let total = 0;
for (let seed = 1; seed <= Number(process.argv[2]); seed++)
	total += oneRound(seed);
console.log(total);
