// Gives mem0 the batches on standard input, one `add` each, and prints the milliseconds that took.
// Usage: node drive.mjs BASE_URL DIMENSION, in an empty folder. Start-up is not timed.
import { readFileSync } from "node:fs";
import { Memory } from "mem0ai/oss";

const server = { provider: "openai", config: { apiKey: "none", baseURL: process.argv[2] } };
const memory = new Memory({
  llm: server,
  embedder: server,
  vectorStore: { provider: "memory", config: { dimension: Number(process.argv[3]), dbPath: "vectors.db" } },
});
const batches = JSON.parse(readFileSync(0, "utf8"));
await memory.getAll({ filters: { user_id: "nobody" } });

const began = performance.now();
for (const turns of batches) {
  const messages = turns.flatMap((turn) => [
    { role: "user", content: turn.user },
    { role: "assistant", content: turn.assistant },
  ]);
  await memory.add(messages, { userId: turns[0].farmer });
}
console.log(performance.now() - began);
process.exit(0);
