// Files that come to the page, and files that leave it.

/**
 * Gives the canvas every file that is chosen, or dropped beside it. The browser would open such a one
 * in the demo's place.
 * @param {HTMLInputElement} chooser
 */
export function forwardFiles(chooser) {
  chooser.onchange = () => {
    dropOnCanvas(chooser.files ?? []);
    chooser.value = "";
  };
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (!(event.target instanceof HTMLCanvasElement)) dropOnCanvas(event.dataTransfer?.files ?? []);
  });
}

/** @param {Iterable<File>} files */
function dropOnCanvas(files) {
  const dataTransfer = new DataTransfer();
  for (const file of files) dataTransfer.items.add(file);
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  document.querySelector("canvas")?.dispatchEvent(drop);
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // The browser reads it some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
