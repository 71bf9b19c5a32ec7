// A browser may refuse one very large buffer, and a file that grows would have to be copied.
const blockBytes = 1 << 20;

/** A file in the worker's memory, which the engine appends to or reads. */
export class HostFile {
  size = 0;
  private readonly blocks: Uint8Array[] = [];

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
