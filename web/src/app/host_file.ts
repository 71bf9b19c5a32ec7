// A file is kept in blocks, since one buffer would have to be copied as it grows.
const blockBytes = 1 << 20;

/** A file in the worker's memory, which the engine appends to or reads. */
export class HostFile {
  size = 0;
  /** In hexadecimal, if it is known. */
  sha256?: string;
  private readonly blocks: Uint8Array[] = [];

  /** Takes the bytes without copying them. Nothing may be appended to such a file. */
  static async holding(bytes: Uint8Array<ArrayBuffer>): Promise<HostFile> {
    const file = new HostFile();
    file.size = bytes.length;
    for (let at = 0; at < bytes.length; at += blockBytes)
      file.blocks.push(bytes.subarray(at, at + blockBytes));
    // A page that is served by plain HTTP has no `subtle`, and then the library hashes the log.
    if (crypto.subtle) {
      const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
      file.sha256 = [...digest].map((byte) => byte.toString(16).padStart(2, '0')).join('');
    }
    return file;
  }

  append(bytes: Uint8Array) {
    for (let done = 0; done < bytes.length; ) {
      const used = this.size % blockBytes;
      if (used === 0) this.blocks.push(new Uint8Array(blockBytes));
      const part = bytes.subarray(done, done + blockBytes - used);
      this.blocks.at(-1)!.set(part, used);
      done += part.length;
      this.size += part.length;
    }
  }

  /** Returns how many bytes it read, which is fewer than `into` holds only at the end. */
  read(offset: number, into: Uint8Array): number {
    const count = Math.max(Math.min(into.length, this.size - offset), 0);
    for (let done = 0; done < count; ) {
      const at = (offset + done) % blockBytes;
      const block = this.blocks[Math.floor((offset + done) / blockBytes)]!;
      const part = block.subarray(at, at + count - done);
      into.set(part, done);
      done += part.length;
    }
    return count;
  }
}
