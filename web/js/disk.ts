/** Files from and to the user's disk. */

/** A file, with its path below the folder that the user chose. */
type Chosen = [path: string, file: File | Error];

async function walk(entry: FileSystemEntry): Promise<Chosen[]> {
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return [[path, await new Promise<File>((ok, no) => (entry as FileSystemFileEntry).file(ok, no))]];
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const found: Chosen[][] = [];
    // A directory gives its entries a hundred at a time.
    for (;;) {
      const entries = await new Promise<FileSystemEntry[]>((ok, no) => reader.readEntries(ok, no));
      if (entries.length === 0) return found.flat();
      found.push(...(await Promise.all(entries.map(walk))));
    }
  } catch (cause) {
    return [[path, new Error("the browser was not allowed to open it", { cause })]];
  }
}

/** The files of a drop, with those inside its folders. It must be called during the event. */
export async function dropped(transfer: DataTransfer): Promise<Chosen[]> {
  const items = [...transfer.items].map(async (item): Promise<Chosen[]> => {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) return walk(entry);
    const file = item.getAsFile();
    return file ? [[file.name, file]] : [];
  });
  return (await Promise.all(items)).flat();
}

export function picked(input: HTMLInputElement): Chosen[] {
  const files = [...(input.files ?? [])];
  // So that choosing the same file again is a change.
  input.value = "";
  return files.map((file) => [file.webkitRelativePath || file.name, file]);
}

export function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
