import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Where the controller keeps what it knows of earlier runs. */
export function stateFolder(): string {
  const given = process.env.XDG_STATE_HOME;
  return join(given && isAbsolute(given) ? given : join(homedir(), '.local/state'), 'deployctl');
}
