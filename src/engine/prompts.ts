import { ParseError } from '../errors.ts';
import { checkKeywords, entriesAt, mappingOf } from '../playbook/keywords.ts';
import type { Play } from '../playbook/model.ts';
import { authored, type Data, type DataMap, positionOf, TemplateText } from '../values/data.ts';
import { SECRET, setTraced, type Traced, traced, WRITTEN } from '../values/origin.ts';
import type { Key, Value } from '../values/value.ts';
import type { EventStream } from './event-stream.ts';
import { Keywords } from './keyword-values.ts';
import type { RunSetup } from './setup.ts';
import type { VariableManager } from './variable-manager.ts';
import type { Variables } from './variables.ts';

const PROMPT_KEYWORDS = new Set('name prompt default private confirm encrypt salt salt_size unsafe'.split(' '));
const HASH = new TemplateText('{{ answer | password_hash(scheme, salt=salt, salt_size=size) }}');

interface PromptInputs {
  readonly setup: Pick<RunSetup, 'terminal' | 'secrets' | 'extraVariables'>;
  readonly events: Pick<EventStream, 'warn'>;
  readonly variables: VariableManager;
}

async function ask(run: PromptInputs, name: string, prompt: Keywords): Promise<Value> {
  const fallback = await prompt.value('default');
  const { terminal } = run.setup;
  if (!terminal) {
    run.events.warn(`There is no terminal to ask for '${name}', so it has its default. Give it with -e.`);
    return fallback ?? 'None';
  }
  const echo = (await prompt.flag('private')) === false;
  const question = `${(await prompt.text('prompt')) ?? name}${fallback === undefined ? '' : ` [${await prompt.text('default')}]`}: `;
  for (;;) {
    const answer = await terminal.ask(question, { echo });
    if (!echo) run.setup.secrets.add(answer);
    if (!(await prompt.flag('confirm')) || answer === (await terminal.ask(`confirm ${question}`, { echo }))) {
      return answer || (fallback ?? '');
    }
    await terminal.ask('The two values differ. Press Enter to try again.', { echo: true });
  }
}

async function answerTo(run: PromptInputs, name: string, entry: DataMap, variables: Variables): Promise<Traced<Data>> {
  const prompt = Keywords.own(entry, variables);
  const answer = await ask(run, name, prompt);
  const scheme = await prompt.text('encrypt');
  const secrecy = run.setup.terminal && (await prompt.flag('private')) !== false ? SECRET : 0;
  if (!scheme) {
    const isWritten = typeof answer === 'string' && !(await prompt.flag('unsafe'));
    return isWritten ? traced(authored(answer), WRITTEN | secrecy) : traced(answer, secrecy);
  }
  const inputs = {
    answer,
    scheme,
    salt: (await prompt.text('salt')) ?? null,
    size: (await prompt.value('salt_size', 'int')) ?? null,
  };
  return traced(await variables.with(new Map(Object.entries(inputs))).templar.render(HASH), secrecy);
}

/** The play with the answers to its `vars_prompt` among its variables. What `-e` gives is not asked for. */
export async function withPrompts(run: PromptInputs, play: Play): Promise<Play> {
  const values = new Map<Key, Data>();
  const answered = { ...play, variables: [...play.variables, { label: 'vars_prompt', values }] };
  for (const written of entriesAt(play.written, 'vars_prompt')) {
    const entry = mappingOf(written, "An entry of 'vars_prompt'");
    checkKeywords(entry, PROMPT_KEYWORDS, 'vars_prompt');
    const name = entry.get('name');
    if (typeof name !== 'string') throw new ParseError("A prompt needs a 'name'.", { position: positionOf(entry) });
    if (run.setup.extraVariables.some((layer) => layer.values.has(name))) continue;
    setTraced(values, name, await answerTo(run, name, entry, await run.variables.forPlay(answered, play.publicRoles)));
  }
  return values.size > 0 ? answered : play;
}
