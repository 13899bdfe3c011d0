/** Makes a subclass put its fields on an object that is already there. */
class Existing {
  constructor(target: object) {
    // biome-ignore lint/correctness/noConstructorReturn: this is how a private field is added to another object.
    return target;
  }
}

export interface Annotations<Target extends object, Note> {
  get(target: Target): Note | undefined;
  has(target: Target): boolean;
  set(target: Target, note: Note): void;
}

/**
 * A `WeakMap` that keeps each note in a private field of its target. Runs make lists and mappings by the million, and
 * as keys of a real one they double the time of garbage collection.
 */
export function annotations<Target extends object, Note>(): Annotations<Target, Note> {
  return class Annotated extends Existing {
    #note: Note | undefined;

    static get(target: Target): Note | undefined {
      return typeof target === 'object' && target !== null && #note in target ? target.#note : undefined;
    }

    static has(target: Target): boolean {
      return typeof target === 'object' && target !== null && #note in target;
    }

    static set(target: Target, note: Note): void {
      (#note in target ? target : new Annotated(target)).#note = note;
    }
  };
}
