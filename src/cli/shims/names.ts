export const SHIM_NAMES = [
  'ansible',
  'ansible-config',
  'ansible-galaxy',
  'ansible-inventory',
  'ansible-playbook',
  'ansible-vault',
] as const;
export type ShimName = (typeof SHIM_NAMES)[number];

/** A shim runs `deployctl --as NAME ARGUMENTS...`. Those that users have written must keep working. */
export const SHIM_FLAG = '--as';
