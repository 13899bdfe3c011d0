import { basename } from 'node:path';
import type { FileOptions, Templar } from '../../template/contract.ts';
import { dialectOf, hasTags } from '../../template/syntax/dialect.ts';
import { decodeText } from '../../values/bytes.ts';
import { codecNamed } from '../../values/codecs.ts';
import type { Dict } from '../../values/value.ts';
import { checkArguments } from '../arguments.ts';
import { type Arguments, defineModule, type ModuleContext, ModuleFailure, type Parameters } from '../contract.ts';
import { deliveryParameters, deliveryReturns, planDelivery, type Source } from './deliver.ts';
import { statSource } from './local-source.ts';

const parameters = {
  src: { type: 'path', required: true, description: 'The template, looked for in `templates`.' },
  ...deliveryParameters,
  remote_src: { type: 'bool', default: false, description: 'Only `false`: a template is on the controller.' },
  trim_blocks: { type: 'bool', default: true, description: 'Drop the line break after a `{% %}` tag.' },
  lstrip_blocks: { type: 'bool', default: false, description: 'Drop the spaces before a `{% %}` tag.' },
  newline_sequence: {
    type: 'str',
    choices: ['\\n', '\\r', '\\r\\n', '\n', '\r', '\r\n'],
    description: 'What ends a line in the result; a line feed by default.',
  },
  output_encoding: { type: 'str', default: 'utf-8', description: 'The encoding of the result.' },
  variable_start_string: { type: 'str', description: 'In place of `{{`.' },
  variable_end_string: { type: 'str', description: 'In place of `}}`.' },
  block_start_string: { type: 'str', description: 'In place of `{%`.' },
  block_end_string: { type: 'str', description: 'In place of `%}`.' },
  comment_start_string: { type: 'str', description: 'In place of `{#`.' },
  comment_end_string: { type: 'str', description: 'In place of `#}`.' },
} as const satisfies Parameters;

function optionsOf(args: Arguments<typeof parameters>): FileOptions {
  return {
    trimBlocks: args.trim_blocks,
    lstripBlocks: args.lstrip_blocks,
    newlineSequence: args.newline_sequence?.replace('\\r', '\r').replace('\\n', '\n'),
    variableStart: args.variable_start_string,
    variableEnd: args.variable_end_string,
    blockStart: args.block_start_string,
    blockEnd: args.block_end_string,
    commentStart: args.comment_start_string,
    commentEnd: args.comment_end_string,
    variables: new Map([['template_destpath', args.dest]]),
  };
}

async function contentOf(path: string, args: Arguments<typeof parameters>, templar: Templar): Promise<Buffer> {
  return codecNamed(args.output_encoding).encode(await templar.renderFile(path, optionsOf(args)));
}

async function render(
  args: Arguments<typeof parameters>,
  { templar, templates, warn }: ModuleContext,
): Promise<Source> {
  const path = await templar.requireFile('templates', args.src);
  const mode = args.mode === 'preserve' ? (await statSource(path)).mode & 0o7777 : undefined;
  const content = await contentOf(path, args, templar);
  if (args.newline_sequence !== undefined && !templates.classic) {
    const text = decodeText(await templates.readFile(path));
    if (!hasTags(text, dialectOf(optionsOf(args))) && !codecNamed(args.output_encoding).encode(text).equals(content)) {
      warn(`${args.src} has no tags, so Ansible 2.20 would not give it the line endings of 'newline_sequence'.`);
    }
  }
  return { content, mode, path };
}

const template = defineModule({
  name: 'ansible.builtin.template',
  refusesAsync: true,
  summary: 'Renders a template and writes the result to the host.',
  notes: ["In kubelet's manifest folder, a result that is not valid YAML is refused and the old file stays."],
  parameters,
  returns: deliveryReturns,
  plansTogether: true,
  plan(args, context) {
    if (args.remote_src) throw new ModuleFailure('A template is read on the controller.', {}, "Remove 'remote_src'.");
    return planDelivery(context, args, basename(args.src), render(args, context));
  },
});

export default template;

/** What a task with these arguments would write. */
export function renderTemplateFile(path: string, given: Dict, templar: Templar): Promise<Buffer> {
  return contentOf(path, checkArguments(template, given) as Arguments<typeof parameters>, templar);
}
