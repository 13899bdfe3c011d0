import { constants } from 'node:fs';
import { quote } from '../../transport/quote.ts';
import type { PathState } from '../contract.ts';
import { resolveMode } from '../mode.ts';
import { pathRecord } from '../undo/record.ts';
import { type FileChange, inOrder, pathChange, propertyDiff, STATUS_STALE } from './apply.ts';
import { type Attributes, attributeSteps, type Settings } from './attributes.ts';
import { recordingScript } from './recording.ts';

/** Makes a directory that is absent, and its missing parents. Each one that is made gets the attributes. */
export function makeDirectory(
  state: PathState,
  attributes: Attributes = {},
  { onlyIfAbsent = false } = {},
): FileChange {
  const mode =
    attributes.mode === undefined ? undefined : resolveMode(attributes.mode, 0o777 & ~state.umask, true, state.umask);
  const diff = propertyDiff(state.path, { state: 'absent' }, { state: 'directory' });
  const leaf = quote(state.absolutePath);
  const guard = onlyIfAbsent ? [`[ ! -e ${leaf} ] && [ ! -L ${leaf} ] || exit ${STATUS_STALE}`] : [];
  const change = pathChange(`create the directory ${state.path}`, state.absolutePath, diff, ({ access }) => [
    ...guard,
    ...ancestry(state.absolutePath).map((path, index, all) => {
      const word = quote(path);
      const record = pathRecord(`create the directory ${path}`, {
        path,
        before: { kind: 'absent' },
        after: { kind: 'directory' },
      });
      const steps = [
        recordingScript(access.undo, [record]),
        // Hosts that share a machine may make the same directory at the same moment.
        `mkdir ${mode === undefined ? '' : `-m ${mode.toString(8)} `}${word} || [ -d ${word} ]`,
        ...settingSteps(
          { ...attributes, mode: typeof attributes.mode === 'number' ? mode : undefined },
          word,
          index === all.length - 1,
        ),
      ];
      return `if [ ! -d ${word} ]; then ${inOrder(steps)}; fi`;
    }),
  ]);
  return Object.assign(change, { checksItself: onlyIfAbsent });
}

/** An inherited setgid bit or access control list outlasts mkdir's own mode. The last directory's `stat` shows if one did. */
function settingSteps({ mode, ...others }: Settings, word: string, isLast: boolean): string[] {
  if (!isLast || mode === undefined || others.flags !== undefined) return attributeSteps({ ...others, mode }, word);
  const wanted = (constants.S_IFDIR | mode).toString(16);
  return [
    ...attributeSteps(others, word),
    `_made=$(stat -c "$_format" ${word})`,
    `case $_made in ${wanted}\\|*) ;; *) _made=; ${inOrder(attributeSteps({ mode }, word))};; esac`,
  ];
}

/** `/a`, `/a/b` and `/a/b/c`, for `/a/b/c`. */
function ancestry(path: string): string[] {
  const names = path.split('/').filter((name) => name !== '' && name !== '.');
  return names.map((_, index) => `/${names.slice(0, index + 1).join('/')}`);
}
