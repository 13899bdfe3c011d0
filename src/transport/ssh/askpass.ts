import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { sh } from '../script.ts';
import type { Questions } from './questions.ts';

/** Run by ssh for each of its questions: passes it to the socket, and the answer back. */
const CLIENT = `
const [socket, prompt] = process.argv.slice(1);
const { DEPLOYCTL_ASKER: asker, SSH_ASKPASS_PROMPT: kind } = process.env;
process.exitCode = 1;
require("net").connect(socket).end(JSON.stringify({ asker, kind, prompt }))
  .on("data", (answer) => { process.exitCode = 0; process.stdout.write(answer); });`;

const PROGRAM = 'askpass';
const SOCKET = 'ask';

interface Question {
  readonly asker: string;
  readonly kind?: string;
  readonly prompt: string;
}

/** Answers the questions of the system's ssh, which has no terminal. No secret is put in a file or an environment. */
export class Askpass {
  private readonly passwords: (string | undefined)[] = [];
  private readonly passphrases = new Map<string, Promise<string | undefined>>();
  private readonly server: Server;

  static async start(questions: Questions): Promise<Askpass> {
    const folder = await mkdtemp(join(tmpdir(), 'deployctl-'));
    const client = sh`exec ${[process.execPath, '-e', CLIENT, join(folder, SOCKET)]} "$1"`;
    await writeFile(join(folder, PROGRAM), `#!/bin/sh\n${client.code}\n`, { mode: 0o700 });
    return new Askpass(folder, questions);
  }

  private constructor(
    /** Private to this run and user. */
    readonly folder: string,
    private readonly questions: Questions,
  ) {
    this.server = createServer({ allowHalfOpen: true }, async (client) => {
      client.on('error', () => {});
      const answer = await json(client.iterator({ destroyOnReturn: false }))
        .then((question) => this.answer(question as Question))
        .catch(() => undefined);
      client.end(answer === undefined ? '' : `${answer}\n`);
    });
    this.server.on('error', (error) => questions.warn(`The questions of ssh cannot be answered: ${error.message}`));
    this.server.listen(join(folder, SOCKET)).unref();
  }

  /** The environment for an ssh that logs in with this password. */
  environment(password: string | undefined): NodeJS.ProcessEnv {
    return {
      // Before 8.4, ssh uses SSH_ASKPASS only if there is a display.
      DISPLAY: 'none',
      ...process.env,
      SSH_ASKPASS: join(this.folder, PROGRAM),
      SSH_ASKPASS_REQUIRE: 'force',
      DEPLOYCTL_ASKER: String(this.passwords.push(password) - 1),
    };
  }

  async close(): Promise<void> {
    this.server.close();
    await rm(this.folder, { recursive: true, force: true });
  }

  private async answer({ asker, kind, prompt }: Question): Promise<string | undefined> {
    const { questions } = this;
    if (kind === 'none') {
      questions.warn(prompt);
      return undefined;
    }
    if (kind === 'confirm' || prompt.includes('(yes/no')) {
      return (await questions.confirm(prompt.replace(/ \(yes\/no.*/s, '?'))) ? 'yes' : 'no';
    }
    if (/^Enter (passphrase|PIN) for/.test(prompt)) {
      const passphrase = this.passphrases.get(prompt) ?? questions.askSecret(prompt);
      this.passphrases.set(prompt, passphrase);
      return passphrase;
    }
    return (/password/i.test(prompt) && this.passwords[Number(asker)]) || questions.askSecret(prompt);
  }
}
