import type { Journal } from './store.ts';

const SHORT_COMMIT = 10;

/** Who ran a run, from where, and which version of the project. Release 0.1.0 kept only the controller. */
export type Provenance = {
  readonly user: string | undefined;
  readonly controller: string;
  readonly client: string | undefined;
  readonly commit: string | undefined;
  readonly branch: string | undefined;
  readonly dirty: boolean | undefined;
};

export function provenanceOf(journal: Journal): Provenance {
  const { user, machine, client } = journal.header;
  const { commit, branch, dirty } = journal.all('commit')[0] ?? {};
  return { user, controller: machine, client, commit, branch, dirty };
}

export function describeOperator({
  user,
  controller,
  client,
}: Pick<Provenance, 'user' | 'controller' | 'client'>): string {
  return `${user ? `${user}@` : ''}${controller}${client ? ` from ${client}` : ''}`;
}

export function describeCommit({ commit, dirty }: Provenance): string | undefined {
  return commit && `${commit.slice(0, SHORT_COMMIT)}${dirty ? '-dirty' : ''}`;
}
