import type { UndoOptions } from '../../host/contract.ts';
import type { TaskOnHost } from '../module-context.ts';
import { exposureOf } from './task-secrets.ts';
import { wordsOf } from './words.ts';

/** Tells the undo records of a task on `host` what is secret. */
export function withSecrecy(undo: UndoOptions | undefined, host: string, on: TaskOnHost): UndoOptions | undefined {
  const { noLog, variables, services } = on;
  const { secrets } = services.setup;
  if (!undo || (secrets.isEmpty && !noLog)) return undo;
  const exposure = exposureOf(variables, secrets);
  return {
    noLog,
    secretsWritten: (path) => secrets.files.writtenBelow(host, path),
    secretCopies: (path) =>
      secrets.files
        .at(path)
        .find((file) => file.path === path)
        ?.writtenOn.get(host),
    secretWords: (summary) => {
      const shown = new Set(wordsOf(exposure().maskQuoted(summary)));
      return wordsOf(summary).filter((word) => !shown.has(word));
    },
    ...undo,
  };
}
