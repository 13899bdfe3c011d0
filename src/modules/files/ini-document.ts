import { UserError } from '../../errors.ts';
import { linesOf } from '../../host/text.ts';
import { escapeRegex } from '../../regex/regex.ts';

/** `null` stands for an option that is written without `=`. */
export type IniValue = string | null;

export interface IniEdit {
  readonly section: string | undefined;
  readonly option: string | undefined;
  readonly values: readonly IniValue[];
  readonly present: boolean;
  readonly exclusive: boolean;
  readonly separator: string;
  readonly ignoreSpaces: boolean;
  /** A line that is commented out may be brought back. */
  readonly reviveComments: boolean;
  /** Chooses among sections of the same name. An empty list of values takes any. */
  readonly conditions: readonly { readonly option: string; readonly values: readonly string[] }[];
}

export interface IniOutcome {
  readonly text: string;
  readonly msg: string;
}

interface Section {
  /** Absent for the lines before the first heading. */
  readonly name?: string;
  readonly heading: string;
  lines: string[];
}

interface Setting {
  readonly index: number;
  readonly active: boolean;
  readonly value: IniValue;
}

function parseSections(text: string): Section[] {
  const sections: Section[] = [{ heading: '', lines: [] }];
  for (const line of linesOf(text)) {
    if (line.startsWith('['))
      sections.push({ name: /^\[\s*(.*?)\s*\]/.exec(line)?.[1] ?? line, heading: line, lines: [] });
    else sections.at(-1)?.lines.push(line);
  }
  return sections;
}

function settingsOf({ lines }: Section, option: string): Setting[] {
  const pattern = new RegExp(`^[ \\t]*([#;]?)[ \\t]*${escapeRegex(option)}[ \\t]*(?:=[ \\t]*(.*))?\\n$`);
  return lines.flatMap((line, index) => {
    const match = pattern.exec(line);
    return match ? [{ index, active: match[1] === '', value: match[2] ?? null }] : [];
  });
}

function fits(section: Section, edit: IniEdit): boolean {
  const holds = ({ option, values }: IniEdit['conditions'][number]): boolean =>
    settingsOf(section, option).some(({ value }) => values.length === 0 || values.includes(value ?? ''));
  return section.name === edit.section?.trim() && edit.conditions.every(holds);
}

function lineFor(option: string, value: IniValue, edit: IniEdit): string {
  return value === null ? `${option}\n` : `${option}${edit.separator}${value}\n`;
}

/** Lines that hold a wanted value keep it; with `exclusive`, the others take the values that are left, or go. */
function setOption(section: Section, option: string, edit: IniEdit): string {
  const missing = [...new Set(edit.values)];
  const lines: (string | undefined)[] = [...section.lines];
  const spare: Setting[] = [];
  const settings = settingsOf(section, option).filter(({ active }) => active || edit.reviveComments);
  if (missing[0] === null && settings[0]) {
    section.lines[settings[0].index] = lineFor(option, null, edit);
    return 'option changed';
  }
  for (const setting of settings) {
    const at = missing.indexOf(setting.value);
    if (at < 0) spare.push(setting);
    else missing.splice(at, 1);
    if (at >= 0 && !(edit.ignoreSpaces && setting.active)) lines[setting.index] = lineFor(option, setting.value, edit);
  }
  for (const { index } of edit.exclusive ? spare : []) {
    const value = missing.shift();
    lines[index] = value === undefined ? undefined : lineFor(option, value, edit);
  }
  section.lines = lines.filter((line) => line !== undefined);
  const end = section.lines.findLastIndex((line) => !/^[ \t]*([#;].*)?\n$/.test(line)) + 1;
  section.lines.splice(end, 0, ...missing.map((value) => lineFor(option, value, edit)));
  return missing.length > 0 ? 'option added' : 'option changed';
}

function removeOption(section: Section, option: string, edit: IniEdit): string {
  const unwanted = settingsOf(section, option).filter(
    ({ active, value }) => active && (edit.exclusive || edit.values.includes(value)),
  );
  section.lines = section.lines.filter((_, index) => !unwanted.some((setting) => setting.index === index));
  return 'option changed';
}

function newSection(edit: IniEdit): Section {
  const { option, values, conditions } = edit;
  if (edit.section === undefined) {
    throw new UserError("The lines before the first section do not have the values of 'section_has_values'.", {
      hint: "Name a 'section', which can then be added.",
    });
  }
  const required = conditions
    .filter((condition) => condition.option !== option)
    .flatMap((condition) => condition.values.map((value) => lineFor(condition.option, value, edit)));
  const shared = edit.exclusive ? [] : conditions.filter((condition) => condition.option === option);
  const all = [
    ...values,
    ...shared.flatMap((condition) => condition.values.filter((value) => !values.includes(value))),
  ];
  const own = option === undefined ? [] : all.map((value) => lineFor(option, value, edit));
  return { heading: `[${edit.section}]\n`, lines: [...required, ...own] };
}

function apply(sections: Section[], edit: IniEdit): string {
  const { option, present } = edit;
  const section = sections.find((each) => fits(each, edit));
  if (!section) {
    if (present) sections.push(newSection(edit));
    return option === undefined ? 'only section added' : 'section and option added';
  }
  if (option !== undefined) return (present ? setOption : removeOption)(section, option, edit);
  if (!present) sections.splice(sections.indexOf(section), 1);
  return 'section removed';
}

/** Every line that the edit is not about stays as it was. */
export function editIni(before: string, edit: IniEdit): IniOutcome {
  const whole = before.endsWith('\n') ? before : `${before}\n`;
  const sections = parseSections(whole);
  const msg = apply(sections, edit);
  const text = sections.flatMap(({ heading, lines }) => [heading, ...lines]).join('');
  return text === whole ? { text: before === '' ? before : whole, msg: 'OK' } : { text, msg };
}
