/** Under the `free` strategy, keeps each host from new work until all have been checked against the resumed run. */
export class StartingGate {
  private walking = 0;
  private isOpen = false;
  private readonly waiting: { resolve(): void; reject(error: unknown): void }[] = [];
  private failure: { readonly error: unknown } | undefined;

  /** `walk` is one host's way through a play. */
  follow(walk: Promise<void>): void {
    this.walking++;
    const ended = (): void => {
      this.walking--;
      this.release();
    };
    walk.then(ended, (error: unknown) => {
      this.failure ??= { error };
      ended();
    });
  }

  async pass(): Promise<void> {
    if (this.isOpen || this.walking === 0) return;
    await new Promise<void>((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.release();
    });
  }

  private release(): void {
    const { failure } = this;
    if (!failure && (this.waiting.length === 0 || this.waiting.length < this.walking)) return;
    this.isOpen ||= !failure;
    for (const { resolve, reject } of this.waiting.splice(0)) failure ? reject(failure.error) : resolve();
  }
}
