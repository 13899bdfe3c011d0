// Statements that take a secret from somewhere, compute something from it, and put that somewhere.
import { at, type Draft, type Statement, type Task, toYaml } from './draft.ts';
import { TOKEN_FILE } from './hosts.ts';
import type { Weighted } from './random.ts';
import { base64, DRAWN, digest, encrypt, piecesOf, reversed } from './secrets.ts';

/** A Jinja expression, and the text that it gives. */
type Secret = readonly [expression: string, value: string];

function newSecret({ random }: Draft): string {
  const middle = random.pick([':', ':ä', `:'"`, ':@/ &<', ':\\', `: ${'and so on '.repeat(9)}`]);
  return random.word(12) + middle + random.word(12);
}

function remember(draft: Draft, secret: string): void {
  for (const piece of piecesOf(secret)) draft.secretPieces.add(piece);
}

function fromVault(draft: Draft): [Task[], Secret] {
  const [name, value] = [draft.name('vaulted'), newSecret(draft)];
  if (draft.random.chance(0.6)) draft.vaulted[name] = value;
  else draft.files[`group_vars/all/${name}.yml`] = `${name}: !vault |\n${encrypt(value).replace(/^(?=.)/gm, '  ')}`;
  return [[], [name, value]];
}

function fromHost(draft: Draft): [Task[], Secret] {
  const name = draft.name('result');
  const hidden = { register: name, no_log: true };
  if (draft.random.chance(0.3)) {
    const slurp = draft.task({ slurp: { src: TOKEN_FILE }, ...hidden });
    return [[slurp], [`(${name}.content | b64decode)`, draft.token]];
  }
  const count = draft.file('absent');
  const task =
    draft.converges || draft.random.chance(0.5)
      ? draft.task({ command: `cat ${TOKEN_FILE}`, changed_when: false, check_mode: false, ...hidden })
      : draft.task({ shell: `echo ${draft.line()} >> ${at(count)}; cat ${TOKEN_FILE}`, ...hidden }, count);
  return [[task], [`${name}.stdout`, draft.token]];
}

const COMPUTATIONS: ((secret: Secret) => Secret)[] = [
  ([expression, value]) => [`(${expression} | b64encode)`, base64(value)],
  ([expression, value]) => [`(('app:' ~ ${expression}) | b64encode)`, base64(`app:${value}`)],
  ([expression, value]) => [`(${expression} | hash('sha1'))`, digest('sha1', value)],
  ([expression, value]) => [`(${expression} | hash('sha256'))`, digest('sha256', value)],
  ([expression, value]) => [`${expression}.split(':')[0]`, value.split(':')[0]],
  ([expression, value]) => [`(${expression} | upper)`, value.toUpperCase()],
  ([expression, value]) => [`${expression}[::-1]`, reversed(value)],
  ([expression, value]) => [`(${expression} | list | join)`, value],
  ([expression, value]) => [`({'a': 1} | combine({'db': [${expression}]})).db[0]`, value],
  ([expression, value]) => [`({${expression}: 1} | dict2items | map(attribute='key') | first)`, value],
  ([expression, value]) => [`('%s' | format(${expression}[1:]))`, value.slice(1)],
  ([expression, value]) => [`({'k': ${expression} } | to_json | from_json).k`, value],
  ([expression, value]) => [`(${expression} | regex_replace('[aeiou]', 'x'))`, value.replace(/[aeiou]/g, 'x')],
];

/** These leave the pieces of a secret as they are. */
const WRAPPINGS: ((expression: string) => string)[] = [
  (expression) => expression,
  (expression) => expression,
  (expression) => `${expression} | urlencode`,
  (expression) => `${expression} | quote`,
  (expression) => `{'db': {'login': ${expression} } } | to_json`,
  (expression) => `{'db': ${expression} } | to_nice_yaml(width=30)`,
];

/** A file that holds an earlier secret, which the play does not know. */
function secretFile(draft: Draft): string {
  const file = draft.file('absent');
  draft.start(file, () => {
    const old = draft.random.word(12);
    remember(draft, old);
    return draft.random.chance(0.7) ? { content: `login=${old}\n` } : undefined;
  });
  return file;
}

function write(draft: Draft, expression: string): Task[] {
  const [file, source] = [secretFile(draft), draft.name('source')];
  const [path, text] = [at(file), `login={{ ${expression} }}`];
  draft.files[source] = `{% set copied = ${expression} %}login={{ copied }}\n`;
  const oneLine = `login={{ (${expression}) | replace('\\n', ' ') }}`;
  const body = draft.random.pick([
    { copy: { dest: path, content: `${text}\n` } },
    { template: { dest: path, src: source } },
    { lineinfile: { path, regexp: '^login=', line: oneLine, create: true } },
    { blockinfile: { path, block: text, create: true } },
  ]);
  if (!draft.converges && draft.random.chance(0.5)) {
    const plain = draft.random.pick([
      { lineinfile: { path, line: draft.line(), create: true } },
      { copy: { dest: path, content: `${draft.line()}\n` } },
      { file: { path, state: 'absent' } },
    ]);
    draft.postponed.push(draft.task(plain, file));
  }
  return [draft.task({ ...body, ...(draft.random.chance(0.15) && { no_log: true }) }, file)];
}

function echo(draft: Draft, expression: string): Task[] {
  const result = draft.name('result');
  const quoted = `{{ (${expression}) | quote }}`;
  const command = draft.random.pick([
    { shell: `printf %s ${quoted} | base64 -w0` },
    { shell: `printf %s ${quoted} >&2; exit 1`, ignore_errors: true },
    { shell: 'printf %s "$LOGIN"', environment: { LOGIN: `{{ ${expression} }}` } },
  ]);
  return [
    draft.task({ ...command, register: result, changed_when: false, check_mode: false }),
    draft.task({ debug: { var: result } }),
  ];
}

function nameFile(draft: Draft, expression: string): Task[] {
  const folder = draft.name('folder');
  draft.start(folder, () => ({ folder: true }));
  const dest = at(`${folder}/{{ (${expression}) | regex_replace('[^A-Za-z0-9]', '') | truncate(40, true, '') }}`);
  return [draft.task({ copy: { dest, content: `${draft.line()}\n` } }, folder)];
}

/** A later task reads the file that the secret went to. */
function readBack(draft: Draft, expression: string): Task[] {
  const [file, result] = [secretFile(draft), draft.name('result')];
  const read = draft.random.pick([
    { slurp: { src: at(file) } },
    { stat: { path: at(file) } },
    { command: `cat ${at(file)}`, changed_when: false },
  ]);
  return [
    draft.task({ copy: { dest: at(file), content: `login={{ ${expression} }}\n` } }, file),
    draft.task({ ...read, register: result }),
    draft.task({ debug: { var: result } }),
  ];
}

function passToInclude(draft: Draft, expression: string): Task[] {
  const [source, variable] = [draft.name('source'), draft.name('passed')];
  draft.files[source] = toYaml([draft.task({ debug: { msg: `{{ ${variable} | b64encode }}` } })]);
  const passing = draft.random.pick([
    { vars: { [variable]: `{{ ${expression} }}` } },
    { loop: [`{{ ${expression} }}`], loop_control: { loop_var: variable } },
  ]);
  return [draft.task({ include_tasks: source, ...passing })];
}

function show(draft: Draft, expression: string): Task[] {
  const text = `{{ ${expression} }}`;
  const task = draft.task(
    draft.random.pick([
      { debug: { msg: { nested: [`is ${text}`] } } },
      { debug: { msg: `{% for letter in ${expression} %}{{ letter }}{% endfor %}` } },
      { debug: { msg: `{{ {}[${expression}] }}` }, ignore_errors: true },
      { fail: { msg: `not ${text}` }, ignore_errors: true },
      { assert: { that: 'false', fail_msg: text }, ignore_errors: true },
      { ping: {}, loop: [{ login: text }] },
      { ping: {}, loop: `{{ (${expression}).split(':') }}`, loop_control: { label: '{{ item | upper }}' } },
      { command: { cmd: 'rev', stdin: text }, changed_when: false },
      { file: { path: at('nowhere'), mode: text }, ignore_errors: true },
    ]),
  );
  return [draft.random.chance(0.2) ? { ...task, name: `${task.name} ${text}` } : task];
}

const USES: Weighted<(draft: Draft, expression: string) => Task[]> = [
  [8, write],
  [2, echo],
  [1, nameFile],
  [2, readBack],
  [1, passToInclude],
  [5, show],
];

function useValue(draft: Draft): Task[] {
  const { random } = draft;
  let [tasks, secret] = (draft.hasVault && random.chance(0.7) ? fromVault : fromHost)(draft);
  remember(draft, secret[1]);
  for (const compute of random.several(0, 2, () => random.pick(COMPUTATIONS))) {
    secret = compute(secret);
    remember(draft, secret[1]);
  }
  const [expression, fact] = [random.pick(WRAPPINGS)(secret[0]), draft.name('fact')];
  if (random.chance(0.5)) return [...tasks, ...random.weighted(USES)(draft, expression)];
  // The use comes before whatever it postpones itself.
  const place = draft.postponed.length;
  draft.postponed.splice(place, 0, { when: `${fact} is defined`, block: random.weighted(USES)(draft, fact) });
  return [...tasks, draft.task({ set_fact: { [fact]: `{{ ${expression} }}` } })];
}

function deployVaultedFile(draft: Draft): Task[] {
  const [file, source, secret] = [secretFile(draft), draft.name('source'), newSecret(draft)];
  remember(draft, secret);
  draft.files[source] = encrypt(`login=${secret}\n`);
  return [draft.task({ [draft.random.pick(['copy', 'template'])]: { dest: at(file), src: source } }, file)];
}

export const secretUse: Statement = (draft) =>
  (draft.hasVault && draft.random.chance(0.12) ? deployVaultedFile : useValue)(draft);

/** Draws a value that differs in every run, and writes it to one file now and to another later. */
export const generatedValue: Statement = (draft) => {
  const { random } = draft;
  const [name, isSecret] = [draft.name('drawn'), random.chance(0.5)];
  const letters = isSecret ? DRAWN.secret : DRAWN.plain;
  const lookup = `{{ lookup('password', '/dev/null', chars=['${letters}'], length=${DRAWN.length}) }}`;
  const [draw, expression] = random.pick([
    [{ set_fact: { [name]: lookup } }, name],
    [{ shell: `tr -dc ${letters} </dev/urandom | head -c ${DRAWN.length}`, register: name }, `${name}.stdout`],
  ] as const);
  const store = () => {
    const file = draft.file('absent');
    return draft.task({ copy: { dest: at(file), content: `drawn={{ ${expression} }}\n` } }, file);
  };
  draft.postponed.push(store(), draft.task({ debug: { msg: `{{ ${expression} | b64encode }}` } }));
  return [draft.task({ ...draw, no_log: isSecret }), store()];
};
