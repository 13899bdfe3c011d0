import { access, constants, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { checksum } from '../checksum.ts';
import { statPath, writePrivateFile } from '../controller/files.ts';
import { messageOf, UserError } from '../errors.ts';

const FORMAT = 'deployctl-plan';
const VERSION = 1;
const PLAN_AGAIN = "Make a new one with 'deployctl plan --save'.";

/** Something that a run may do on a host. */
export interface Approval {
  /**
   * - `change`: this very change, once.
   * - `call`: what the module does with these very arguments, once.
   * - `task`: what the task does as it is written, with these variables.
   */
  readonly scope: 'change' | 'call' | 'task';
  readonly task: string;
  readonly summary: string;
  /** Why no more could be foreseen. */
  readonly undecided?: string;
  /** It is reported if the run does not make it. */
  readonly isDue?: boolean;
  readonly digest: string;
  /** The same number for the approvals that one call gave. */
  readonly call?: number;
  readonly variables?: string;
  /** All that the call may write into files. */
  readonly contents?: readonly string[];
  /** Of what a dry run said that it would do. */
  readonly preview?: string;
}

/** A path, mount or object as the plan found it. */
export interface FoundState {
  /** A digest of what it is the state of. */
  readonly subject: string;
  /** Lets a run look at it beforehand. Absent where the name may be a secret. */
  readonly path?: string;
  /** It is a path, and its name is left out. */
  readonly isUnnamed?: boolean;
  /** It is an object whose namespace or kind was missing, and that may come with them. */
  readonly isAssumed?: boolean;
  readonly state: string;
  /** The state includes all that is in the folder. */
  readonly isDeep?: boolean;
}

/** The flags that choose what a run plays, where and as whom. */
export interface Selection {
  readonly inventory?: readonly string[];
  readonly become?: boolean;
  readonly becomeUser?: string;
  readonly limit?: string;
  readonly tags?: readonly string[];
  readonly skipTags?: readonly string[];
  readonly startAtTask?: string;
}

export interface SavedPlan {
  readonly createdAt: string;
  readonly playbooks: readonly string[];
  readonly selection: Selection;
  readonly salt: string;
  readonly extraVariables: string;
  readonly inventory: string;
  /** Digests of the names and contents of the controller's files and folders that undecided tasks are made from. */
  readonly files: readonly (readonly [name: string, content: string])[];
  /** By the name under which tasks reach it, which for a delegated task is the delegate's. */
  readonly machines: readonly { readonly name: string; readonly address: string; readonly found: FoundState[] }[];
  /** A host that `isListed` came from the inventory, and not from a task. */
  readonly hosts: readonly {
    readonly name: string;
    readonly isListed: boolean;
    readonly approvals: readonly Approval[];
  }[];
}

function cannotWrite(file: string): (error: NodeJS.ErrnoException) => never {
  return ({ code }) => {
    throw new UserError(`Could not write the plan to ${file} (${code}).`, {
      hint: 'Name a file in a folder that you may write to.',
    });
  };
}

/** Throws unless a plan can be saved there without loss. A slip such as `--save site.yml` must not cost the playbook. */
export async function checkPlace(file: string): Promise<void> {
  await access(dirname(file), constants.W_OK).catch(cannotWrite(file));
  const stats = await statPath(file);
  if (!stats) return;
  const text = stats.isFile() ? await readFile(file, 'utf8').catch(cannotWrite(file)) : undefined;
  if (text === '' || (text && parse(text)?.format === FORMAT)) return;
  throw new UserError(`${file} exists, and is not a saved plan.`, { hint: 'Give --save another name.' });
}

export async function writePlan(file: string, plan: SavedPlan): Promise<void> {
  const content = { format: FORMAT, version: VERSION, ...plan };
  const text = JSON.stringify({ ...content, checksum: checksum(JSON.stringify(content), 'sha256') }, undefined, 1);
  await writePrivateFile(file, `${text}\n`).catch(cannotWrite(file));
}

function parse(text: string): Record<string, unknown> | undefined {
  try {
    return Object(JSON.parse(text.trim()));
  } catch {
    return undefined;
  }
}

export async function readPlan(file: string): Promise<SavedPlan> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new UserError(`Could not read the plan ${file}: ${messageOf(error)}`, { hint: PLAN_AGAIN });
  });
  const damaged = new UserError(`The plan ${file} is damaged, or has been edited.`, { hint: PLAN_AGAIN });
  const document = parse(text);
  if (!document && text.includes(`"${FORMAT}"`)) throw damaged;
  if (document?.format !== FORMAT)
    throw new UserError(`${file} is not a saved plan.`, { hint: "One is written by 'deployctl plan --save FILE'." });
  const { checksum: stated, ...content } = document;
  if (typeof content.version === 'number' && content.version > VERSION)
    throw new UserError(
      `The plan ${file} has format version ${content.version}, and this deployctl reads ${VERSION}.`,
      {
        hint: 'Upgrade deployctl, or make the plan again with this one.',
      },
    );
  if (stated !== checksum(JSON.stringify(content), 'sha256')) throw damaged;
  return content as unknown as SavedPlan;
}
