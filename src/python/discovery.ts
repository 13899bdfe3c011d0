import { step, wait } from '../controller/suspension.ts';

/** What is learnt about plugins by reading files or asking Python, once, and is then needed by synchronous templates. */
export class Discovery<T> {
  private learning: Promise<T> | undefined;
  private learnt: { readonly value: T } | undefined;

  constructor(private readonly learn: () => Promise<T>) {}

  /** Suspends the evaluation that calls it, unless the answer is there. */
  get(): T {
    return step(() => (this.learnt ? this.learnt.value : wait(() => this.load())));
  }

  load(): Promise<T> {
    this.learning ??= this.learn().then((value) => {
      this.learnt = { value };
      return value;
    });
    return this.learning;
  }
}

/** The discovery that a map has under a key, made on first use. */
export function discoveryIn<T>(known: Map<string, Discovery<T>>, key: string, learn: () => Promise<T>): Discovery<T> {
  const discovery = known.get(key) ?? new Discovery(learn);
  known.set(key, discovery);
  return discovery;
}
