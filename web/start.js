// Loads the program, and shows whatever stops it.

import { fail } from "./console.js";

// A trap in WebAssembly, such as a lack of memory, never reaches Rust's own hook.
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) fail(String(error));
});

try {
  await (await import("./quarrel.js")).default();
} catch (error) {
  fail(String(error));
}
