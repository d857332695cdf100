// Runs a WebAssembly build of the port: node wasm.mjs PORT.wasm
// Written by `tercet verify --scaffold rust`.
//
// Lines are never parsed here, since JavaScript would round big integers and reorder keys.

import { readFileSync } from "node:fs";

const compiled = new WebAssembly.Module(readFileSync(process.argv[2]));
let port = new WebAssembly.Instance(compiled).exports;
const moduleName = Buffer.from(`${process.env.TERCET_REFERENCE ?? ""}\0`);

function buffer() {
  const [address, length] = [port.tercet_address() >>> 0, port.tercet_length() >>> 0];
  return Buffer.from(port.memory.buffer, address, length);
}

function answer(line) {
  try {
    const request = Buffer.concat([moduleName, line]);
    port.tercet_resize(request.length);
    request.copy(buffer());
    port.tercet_answer();
    return Buffer.from(buffer());
  } catch (trap) {
    const error = JSON.stringify(buffer().toString() || `trap: ${trap.message}`);
    port = new WebAssembly.Instance(compiled).exports; // A trap leaves its memory in any state.
    return `{"id": ${/"id": *(\d+)/.exec(line)[1]}, "error": ${error}}\n`;
  }
}

let rest = Buffer.alloc(0);
process.stdin.on("data", (chunk) => {
  rest = Buffer.concat([rest, chunk]);
  for (let end = rest.indexOf("\n"); end >= 0; end = rest.indexOf("\n")) {
    process.stdout.write(answer(rest.subarray(0, end)));
    rest = rest.subarray(end + 1);
  }
});
