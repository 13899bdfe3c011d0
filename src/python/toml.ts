import { runProgram } from '../controller/program.ts';
import { UserError } from '../errors.ts';
import type { AnsibleInstallation } from './installation.ts';

const CONVERT = `
import json, sys, tomllib
try:
    json.dump(tomllib.load(sys.stdin.buffer), sys.stdout, default=str)
except ValueError as error:
    sys.exit(str(error))
`;

/** TOML as JSON, by the Python of the user's Ansible. The text travels on a pipe, so it may be a secret. */
export async function tomlAsJson(
  text: string,
  file: string,
  ansible: AnsibleInstallation | undefined,
): Promise<string> {
  if (!ansible) throw new UserError(`${file} is TOML, which needs an installed Ansible, and there is none on PATH.`);
  const role = `Reading ${file} as TOML with`;
  return (await runProgram([ansible.python, '-I', '-c', CONVERT], { role, input: text })).stdout.toString();
}
