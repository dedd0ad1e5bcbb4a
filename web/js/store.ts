/**
 * What the user chose to keep on this device: strings by key, in one IndexedDB database.
 *
 * That the database exists is the only record of their choice. One tab at a time may use it, so none overwrites another.
 */

const NAME = "radlabel";
const TABLE = "work";

export type Keeping = "off" | "on" | "elsewhere";

function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class Store {
  #database: IDBDatabase | undefined;
  #writable = false;
  #release = new AbortController();
  #onChange: (state: Keeping) => void = () => {};

  /** Reports every change of state from now on, and takes up kept work if there is any. */
  async watch(onChange: (state: Keeping) => void): Promise<void> {
    this.#onChange = onChange;
    // A browser that forbids storage has kept nothing.
    const databases = await Promise.resolve()
      .then(() => indexedDB.databases())
      .catch(() => []);
    if (databases.some(({ name }) => name === NAME)) await this.enable();
  }

  async enable(): Promise<void> {
    if (this.#database) return;
    if (!navigator.locks)
      throw new Error("Work can be kept only on an HTTPS page, on localhost or in the single file.");
    const opening = indexedDB.open(NAME, 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE);
    const database = await settled(opening).catch((cause: DOMException) => {
      const newer = cause.name === "VersionError";
      throw new Error(newer ? "A newer radlabel has kept work here." : "This browser lets the page keep nothing.");
    });
    if (this.#database) return database.close();
    this.#database = database;
    // Another tab erases everything, or the user clears the site's data.
    database.onversionchange = database.onclose = () => this.#stop();
    this.#takeTurn();
  }

  async erase(): Promise<void> {
    this.#stop();
    await settled(indexedDB.deleteDatabase(NAME));
  }

  async keys(prefix: string): Promise<IDBValidKey[]> {
    return settled(this.#table("readonly").getAllKeys(IDBKeyRange.bound(prefix, `${prefix}\uffff`)));
  }

  async get(key: string): Promise<string | undefined> {
    return settled(this.#table("readonly").get(key));
  }

  /** Writes all the entries or none. An entry without a value deletes every key that starts with its own. */
  async write(entries: [string, string | undefined][]): Promise<void> {
    const table = this.#table("readwrite");
    const { transaction } = table;
    try {
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
        for (const [key, value] of entries) {
          if (value === undefined) table.delete(IDBKeyRange.bound(key, `${key}\uffff`));
          else table.put(value, key);
        }
      });
    } catch (cause) {
      const full = (cause as DOMException | null)?.name === "QuotaExceededError";
      throw new Error(full ? "The browser's storage is full." : "The browser's storage failed.", { cause });
    }
  }

  #table(mode: IDBTransactionMode): IDBObjectStore {
    if (!this.#database || !this.#writable) throw new Error("This tab keeps nothing on the device.");
    return this.#database.transaction(TABLE, mode).objectStore(TABLE);
  }

  /** Holds the lock until this tab closes or erases. The next tab in line then gets it. */
  #takeTurn(): void {
    this.#release = new AbortController();
    const { signal } = this.#release;
    // After a reload, the page before this one needs a moment to let go.
    const waiting = setTimeout(() => signal.aborted || this.#onChange("elsewhere"), 500);
    const hold = () => {
      clearTimeout(waiting);
      if (signal.aborted) return;
      this.#writable = true;
      this.#onChange("on");
      return new Promise((released) => signal.addEventListener("abort", released));
    };
    navigator.locks.request(NAME, { signal }, hold).catch(() => {});
  }

  #stop(): void {
    this.#database?.close();
    this.#database = undefined;
    this.#writable = false;
    this.#release.abort();
    this.#onChange("off");
  }
}
