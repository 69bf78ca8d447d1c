// SPDX-License-Identifier: GPL-2.0
// Code that is compiled, thrown away and compiled again, in two threads, with WebAssembly and a trap.
const { Worker, isMainThread, parentPort } = require('worker_threads');

function heat() {
	let total = 0;

	for (let round = 0; round < 40; round++) {
		const step = new Function('a', 'b', `return (a * ${round + 3} + b.value) % 1000003`);
		const pattern = new RegExp(`${round}[0-9]+`);

		for (let i = 0; i < 60000; i++)
			total = step(total, i < 59990 ? { value: i } : { other: 1, value: 0.5 }) | 0;
		for (let i = 0; i < 500; i++)
			total += pattern.test(String(total + i));
	}
	return total;
}

// It exports "f", which loads the word at its argument from a memory of one page.
const loader = Buffer.from('0061736d01000000' + '01060160017f017f' + '03020100' + '0503010001' +
	'07050101660000' + '0a0901070020002802000b', 'hex');

if (isMainThread) {
	const { f } = new WebAssembly.Instance(new WebAssembly.Module(loader)).exports;

	new Worker(__filename).on('message', console.log);
	console.log(heat(), f(0));
	try {
		f(1 << 20);
	} catch (error) {
		console.log(error.message);
	}
} else {
	parentPort.postMessage(heat());
}
