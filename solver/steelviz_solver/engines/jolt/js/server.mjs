// Answers each line of JSON on standard input with one on standard output. ../process.py is the other end.

import { createInterface } from "node:readline";
import { World } from "./world.mjs";

/** @type {World | undefined} */
let world;

/** @param {any} message */
function answer(message) {
  /** @type {"build" | "advance" | "put" | "look"} */
  const command = message.command;
  if (command !== "build") return world?.[command](message);
  world?.destroy();
  world = new World(message);
  return world.applied(message);
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    process.stdout.write(`${JSON.stringify({ result: answer(JSON.parse(line)) })}\n`);
  } catch (error) {
    process.stdout.write(`${JSON.stringify({ error: error instanceof Error ? error.message : String(error) })}\n`);
  }
}
