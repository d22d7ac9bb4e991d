// Appended to each worker's bindings by scripts/stamp-app. The messages are `Event`s of src/messages.
/* exported startWorker */

/**
 * A reader that fills the buffer that it is given. Safari has only the other kind, which makes a new one each time.
 * @param {ReadableStream} body
 * @returns {ReadableStreamBYOBReader}
 */
function readerOf(body) {
  try {
    return body.getReader({ mode: "byob" });
  } catch {
    return body.getReader();
  }
}

/**
 * Downloads and starts the worker's module, reporting progress to the page.
 *
 * Browsers compile a function when it is first called, so compiling during the download gains little, and it keeps
 * several copies of the module. A worker seldom collects its garbage, so none is left here.
 * @param {string} address
 * @param {number} total the module's size in bytes, which a compressing host does not tell
 */
async function startWorker(address, total) {
  try {
    const response = await fetch(address);
    if (!response.ok || !response.body) throw new Error(`${address}: HTTP ${response.status}`);
    const [module, reader] = [new Uint8Array(total), readerOf(response.body)];
    let [done, piece] = [0, new Uint8Array(256 << 10)];
    for (let read; !(read = await reader.read(new Uint8Array(piece.buffer))).done;) {
      piece = read.value;
      module.set(piece, done);
      done += piece.length;
      postMessage({ Loading: { done, total } });
    }
    if (done !== total) throw new Error(`${address} is damaged or missing`);
    await wasm_bindgen({ module_or_path: module });
    module.buffer.transfer?.(0);
  } catch (error) {
    postMessage({ Crashed: String(error) });
  }
}
