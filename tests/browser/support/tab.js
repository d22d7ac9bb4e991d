// A tab that is driven as lightly as can be. Playwright's own pages have the network inspector on, which keeps every
// response in the tab's memory and adds to its tasks.

/** Opens a tab through a browser's CDP `session`. It runs `script` in each document. */
export async function openTab(session, script) {
  const { browserContextId } = await session.send("Target.createBrowserContext");
  const { targetId } = await session.send("Target.createTarget", { url: "about:blank", browserContextId });
  const { sessionId } = await session.send("Target.attachToTarget", { targetId, flatten: false });
  const waiting = new Map();
  session.on("Target.receivedMessageFromTarget", ({ message }) => {
    const reply = JSON.parse(message);
    waiting.get(reply.id)?.(reply);
  });

  async function send(method, params) {
    const id = waiting.size + 1;
    const reply = new Promise((resolve) => waiting.set(id, resolve));
    await session.send("Target.sendMessageToTarget", { sessionId, message: JSON.stringify({ id, method, params }) });
    const { error, result } = await reply;
    if (error || result.exceptionDetails) throw new Error(JSON.stringify(error ?? result.exceptionDetails));
    return result;
  }

  await send("Page.enable");
  await send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false });
  await send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await send("Page.addScriptToEvaluateOnNewDocument", { source: `(${script})()` });
  return {
    goto: (url) => send("Page.navigate", { url }),
    key: (type, code) => send("Input.dispatchKeyEvent", { type, code, key: code }),
    /** Gives the value of a JavaScript expression, once it has one. */
    async evaluate(expression) {
      return (await send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true })).result.value;
    },
  };
}
