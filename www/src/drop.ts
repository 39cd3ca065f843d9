// Files and folders dropped anywhere on the page.
import type { Loadable } from "swarmlens";
import { byId } from "./dom.js";

type ItemWithHandle = DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemHandle | null> };

async function* handlesIn(folder: FileSystemDirectoryEntry): AsyncGenerator<Loadable> {
  const reader = folder.createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    yield* batch.map(handleOf);
  }
}

/** For browsers that have no handles: what `load` uses of one. With it, a file that has grown can be opened again. */
function handleOf(entry: FileSystemEntry): Loadable {
  const { name } = entry;
  const getFile = () => new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
  const values = () => handlesIn(entry as FileSystemDirectoryEntry);
  const handle = entry.isFile ? { kind: "file", name, getFile } : { kind: "directory", name, values };
  return handle as unknown as FileSystemHandle;
}

/** An item can be asked only during its event, so every way to its content is taken before the first wait. */
async function contentOf(item: ItemWithHandle): Promise<Loadable[]> {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (!entry) return file ? [file] : [];
  const handle = isSecureContext ? await item.getAsFileSystemHandle?.().catch(() => null) : null;
  return [handle ?? (entry.isFile && file ? file : handleOf(entry))];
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
