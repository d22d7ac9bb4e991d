// Trunk's initializer: keeps the splash screen informed while the page's module downloads.

/** @param {string} part */
const splash = (part) => /** @type {HTMLElement} */ (document.getElementById(`splash-${part}`));

/** The first text in each font waits for the system. Here that is a task for each, not one for them all. */
async function meetFonts() {
  const samples = /** @type {HTMLElement} */ (document.getElementById("fonts"));
  for (const sample of Array.from(samples.children)) {
    await new Promise((resolve) => setTimeout(resolve));
    sample.removeAttribute("hidden");
    sample.getBoundingClientRect();
  }
  samples.remove();
}

export default function initializer() {
  return {
    onStart: meetFonts,
    /** @param {{current: number, total: number}} bytes */
    onProgress({ current, total }) {
      if (total) splash("progress").setAttribute("value", String(current / total));
    },
    /** @param {unknown} error */
    onFailure(error) {
      splash("text").textContent = `Moments could not be loaded: ${error}`;
      splash("progress").hidden = true;
      splash("retry").hidden = false;
    },
  };
}
