/**
 * Drags a real file or folder over a page, and gives the function that drops it.
 * @param {import("playwright-core").Page} page
 * @param {string} path
 */
export async function dragOver(page, path) {
  const devtools = await page.context().newCDPSession(page);
  const drag = { x: 600, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } };
  await devtools.send("Input.dispatchDragEvent", { type: "dragEnter", ...drag });
  await devtools.send("Input.dispatchDragEvent", { type: "dragOver", ...drag });
  return () => devtools.send("Input.dispatchDragEvent", { type: "drop", ...drag });
}
