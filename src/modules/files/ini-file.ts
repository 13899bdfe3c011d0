import { codecNamed, UTF8, withLineFeeds } from '../../values/codecs.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters } from '../contract.ts';
import { type PlannedEdit, planTextEdit } from './edit-text.ts';
import { contentDiff, MISSING_FILE, warnOfForeignBytes, warnOfLinkedAttributes } from './editing.ts';
import {
  backupOf,
  describePath,
  fileParameters,
  pathReturns,
  writeOptionsOf,
  writeParameters,
} from './file-parameters.ts';
import { editIni, type IniEdit } from './ini-document.ts';

const parameters = {
  path: { type: 'path', required: true, aliases: ['dest'], description: 'The file to edit.' },
  section: { type: 'str', description: 'The section. Without one, the option goes before the first section.' },
  section_has_values: {
    type: 'list',
    elements: 'dict',
    description: 'Chooses among sections of one name. Each item has an `option`, and a `value` or `values`.',
  },
  option: { type: 'str', description: 'The option. Without one, the whole section is meant.' },
  value: { type: 'str', description: 'Its value.' },
  values: { type: 'list', elements: 'str', description: 'Its values, each on a line of its own.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether it must be there.' },
  exclusive: { type: 'bool', default: true, description: "Replace or remove the option's other values too." },
  no_extra_spaces: { type: 'bool', default: false, description: 'Write `=` without spaces around it.' },
  ignore_spaces: { type: 'bool', default: false, description: 'Leave a line that differs only in those spaces.' },
  allow_no_value: { type: 'bool', default: false, description: 'Allow an option without `=` and a value.' },
  modify_inactive_option: { type: 'bool', default: true, description: 'Reuse a line that is commented out.' },
  create: { type: 'bool', default: true, description: 'Make the file if it is missing.' },
  follow: { type: 'bool', default: false, description: 'Edit what a link leads to, rather than replace the link.' },
  backup: writeParameters.backup,
  ...fileParameters,
} as const satisfies Parameters;

/** A byte order mark is dropped from a file that is edited. */
const INI_CODEC = withLineFeeds({ ...UTF8, decode: codecNamed('utf-8-sig').decode });
const CONDITION_KEYS = ['option', 'value', 'values'];

function conditionOf(item: Dict): IniEdit['conditions'][number] {
  const [option, value, values] = CONDITION_KEYS.map((key) => item.get(key) ?? undefined);
  const hasOthers = [...item.keys()].some((key) => !CONDITION_KEYS.includes(String(key)));
  if (option === undefined || hasOthers || (value !== undefined && values !== undefined)) {
    throw new ModuleFailure("Each item of section_has_values takes 'option', and either 'value' or 'values'.");
  }
  const listed = Array.isArray(values) ? values : [value ?? values].filter((one) => one !== undefined);
  return { option: str(option), values: listed.map((one) => str(one)) };
}

function editOf(args: Arguments<typeof parameters>): IniEdit {
  const present = args.state === 'present';
  const values = args.value !== undefined ? [args.value] : args.values?.length ? [...new Set(args.values)] : undefined;
  if (present && !values && !args.allow_no_value) {
    throw new ModuleFailure("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
  }
  return {
    section: args.section || undefined,
    option: args.option || undefined,
    values: values ?? (present ? [null] : []),
    present,
    exclusive: args.exclusive,
    separator: args.no_extra_spaces ? '=' : ' = ',
    ignoreSpaces: args.ignore_spaces,
    reviveComments: args.modify_inactive_option,
    conditions: (args.section_has_values ?? []).map(conditionOf),
  };
}

/** What Ansible does beyond what the task asks for, and deployctl leaves out. */
function whatAnsibleAdds(
  { allow_no_value }: Arguments<typeof parameters>,
  { present, section, option, values }: IniEdit,
  { named, folder, before, textChanged }: PlannedEdit<unknown>,
): string | undefined {
  if (allow_no_value && present && values[0] !== null && option)
    return `'allow_no_value' has no effect beside a value. Ansible would add a line with only '${option}'.`;
  if (!present && !section && !option) {
    return before === undefined
      ? `${named.path} is not written. Ansible would make an empty file.`
      : `Only the lines before the first section leave ${named.path}. Ansible would remove its heading too.`;
  }
  return textChanged || folder.facts
    ? undefined
    : `${named.path} is not written. Ansible would make its folder all the same.`;
}

export default defineModule({
  name: 'community.general.ini_file',
  summary: 'Sets or removes an option or a section in an INI file.',
  parameters,
  mutuallyExclusive: [['value', 'values']],
  returns: { msg: 'What was done.', backup_file: 'Where the old content is, with `backup`.', ...pathReturns },
  plansTogether: true,
  async plan(args, context) {
    const wanted = editOf(args);
    const planned = await planTextEdit(
      context.host,
      args.path,
      (before) => {
        if (before === undefined && !args.create)
          throw new ModuleFailure(`Destination ${args.path} does not exist!`, MISSING_FILE);
        const { text, msg } = editIni(before ?? '', wanted);
        return { text: text === (before ?? '') ? undefined : text, msg };
      },
      { ...writeOptionsOf(args), replaceLink: !args.follow, codec: INI_CODEC },
    );
    warnOfForeignBytes(planned, context);
    const omitted = whatAnsibleAdds(args, wanted, planned);
    if (omitted) context.warn(omitted);
    if (!args.follow) warnOfLinkedAttributes(planned, args, context);
    const { changes, edited, state, named } = planned;
    const [change] = changes;
    const staysLink = named.facts?.kind === 'link' && (args.follow || !planned.textChanged);
    return {
      changes,
      // To Ansible, an empty file has one empty line.
      registeredDiff: () =>
        contentDiff({ ...planned, edited: { ...edited, text: edited.text ?? (planned.before || '\n') } }, context),
      result: (outcomes) => ({
        msg: edited.msg,
        path: named.path,
        backup_file:
          backupOf(change, outcomes, named) ??
          (args.backup && outcomes.applied && planned.textChanged ? '' : undefined),
        ...describePath(staysLink ? named.facts : (outcomes.of(change) ?? state.facts)),
      }),
    };
  },
});
