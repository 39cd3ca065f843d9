// Files and folders dropped anywhere on the page.
import type { Loadable } from "swarmlens";
import { byId } from "./dom.js";

type ItemWithHandle = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle | null> };

/** For browsers that have no handles. */
async function filesOf(entry: FileSystemEntry): Promise<Loadable[]> {
  if (entry.isFile) {
    const blob = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ source: entry.fullPath.slice(1), blob }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Loadable[][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesOf))));
  }
}

/** An item can be asked only during its event, so every way to its content is taken before the first wait. */
async function contentOf(item: ItemWithHandle): Promise<Loadable[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry?.isDirectory) return file ? [file] : [];
  const handle = isSecureContext ? await item.getAsFileSystemHandle?.().catch(() => null) : null;
  return handle ? [handle] : filesOf(entry);
}

export function acceptDrops(open: (name: string, inputs: Promise<Loadable[]>) => void): void {
  const target = byId("drop-target");
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    target.hidden = false;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) target.hidden = true;
  });
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    target.hidden = true;
    const { items, files } = event.dataTransfer!;
    const contents = [...items].filter(({ kind }) => kind === "file").map(contentOf);
    open(
      [...files].map(({ name }) => name).join(", "),
      Promise.all(contents).then((all) => all.flat()),
    );
  });
}
