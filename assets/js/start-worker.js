// Appended to each worker's bindings by scripts/stamp-app. The messages are `Event`s of src/messages.
/* exported startWorker */

/**
 * Downloads and starts the worker's module, reporting progress to the page.
 *
 * Browsers compile a function when it is first called, so compiling during the download gains little, and it keeps
 * several copies of the module. Each buffer here is freed at once: a worker seldom collects its garbage.
 * @param {string} address
 * @param {number} total the module's size in bytes, which a compressing host does not tell
 */
async function startWorker(address, total) {
  try {
    const response = await fetch(address);
    if (!response.ok || !response.body) throw new Error(`${address}: HTTP ${response.status}`);
    const [module, reader] = [new Uint8Array(total), response.body.getReader()];
    let done = 0;
    for (let piece; (piece = (await reader.read()).value);) {
      module.set(piece, done);
      done += piece.length;
      piece.buffer.transfer?.(0);
      postMessage({ Loading: { done, total } });
    }
    if (done !== total) throw new Error(`${address} is damaged or missing`);
    await wasm_bindgen({ module_or_path: module });
    module.buffer.transfer?.(0);
  } catch (error) {
    postMessage({ Crashed: String(error) });
  }
}
