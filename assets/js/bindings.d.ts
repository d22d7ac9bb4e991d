/** Defined by the bindings that start-worker.js is appended to. */
declare function wasm_bindgen(options: { module_or_path: Uint8Array }): Promise<unknown>;
