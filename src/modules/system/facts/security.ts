import { sh } from '../../../transport/script.ts';
import type { PlainObject } from '../../../values/plain.ts';
import { type Collector, factsLibrary, parsePairs } from './survey.ts';

export const user: Collector = {
  name: 'user',
  aliases: [
    ...['user_id', 'user_uid', 'user_gid', 'user_gecos', 'user_dir', 'user_shell'],
    ...['real_user_id', 'effective_user_id', 'effective_group_ids'],
  ],
  needs: {
    files: ['/proc/self/status'],
    commands: {
      account: factsLibrary.call('dc_facts_account'),
    },
  },
  collect(survey) {
    const [name, , uid, gid, gecos, home, shell] = survey.outputLines('account')[0]?.split(':') ?? [];
    const status = parsePairs(survey.lines('/proc/self/status'), ':');
    const [realUser, effectiveUser] = status.get('Uid')?.split('\t').map(Number) ?? [];
    const [realGroup, effectiveGroup] = status.get('Gid')?.split('\t').map(Number) ?? [];
    return {
      user_id: name,
      user_uid: uid ? Number(uid) : realUser,
      user_gid: gid ? Number(gid) : realGroup,
      user_gecos: gecos,
      user_dir: home,
      user_shell: shell,
      real_user_id: realUser,
      effective_user_id: effectiveUser,
      real_group_id: realGroup,
      effective_group_id: effectiveGroup,
    };
  },
};

export const environment: Collector = {
  name: 'env',
  needs: { commands: { env: factsLibrary.call('dc_facts_environment') } },
  collect(survey) {
    const entries = [...survey.output('env').matchAll(/([^=\0]+)=([^\0]*)\0/g)];
    return { env: new Map(entries.map(([, name = '', value = '']) => [name, value])) };
  },
};

export const selinux: Collector = {
  name: 'selinux',
  needs: { files: ['/sys/fs/selinux/enforce', '/sys/fs/selinux/policyvers', '/etc/selinux/config'] },
  collect(survey) {
    const enforce = survey.text('/sys/fs/selinux/enforce');
    const config = parsePairs(survey.lines('/etc/selinux/config'), '=');
    const enabled: PlainObject = {
      config_mode: config.get('SELINUX') ?? 'unknown',
      mode: enforce === '1' ? 'enforcing' : 'permissive',
      policyvers: Number(survey.text('/sys/fs/selinux/policyvers')),
      status: 'enabled',
      type: config.get('SELINUXTYPE') ?? 'unknown',
    };
    return { selinux: enforce === undefined ? { status: 'disabled' } : enabled, selinux_python_present: true };
  },
};

export const apparmor: Collector = {
  name: 'apparmor',
  needs: { paths: ['/sys/kernel/security/apparmor'] },
  collect: (survey) => ({
    apparmor: { status: survey.exists('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' },
  }),
};

export const fips: Collector = {
  name: 'fips',
  needs: { files: ['/proc/sys/crypto/fips_enabled'] },
  collect: (survey) => ({ fips: survey.text('/proc/sys/crypto/fips_enabled') === '1' }),
};

export const capabilities: Collector = {
  name: 'caps',
  aliases: ['system_capabilities', 'system_capabilities_enforced'],
  needs: { commands: { capabilities: sh`capsh --print` } },
  collect(survey) {
    const current = /^Current: (.*)/m.exec(survey.output('capabilities'))?.[1]?.trim();
    if (current === undefined) return { system_capabilities: 'N/A', system_capabilities_enforced: 'N/A' };
    if (current === '=ep') return { system_capabilities: [], system_capabilities_enforced: 'False' };
    const listed = (current.split('=')[1] ?? '').split(',').map((name) => name.trim());
    return { system_capabilities: listed, system_capabilities_enforced: 'True' };
  },
};

const HOST_KEY_TYPES = ['dsa', 'rsa', 'ecdsa', 'ed25519'];

export const hostKeys: Collector = {
  name: 'ssh_pub_keys',
  aliases: ['ssh_host_pub_keys', ...HOST_KEY_TYPES.map((type) => `ssh_host_key_${type}_public`)],
  needs: { files: ['/etc/ssh/ssh_host_*_key.pub'] },
  collect: (survey) =>
    Object.fromEntries(
      HOST_KEY_TYPES.flatMap((type) => {
        const [algorithm, key] = survey.text(`/etc/ssh/ssh_host_${type}_key.pub`)?.split(/\s+/) ?? [];
        return [
          [`ssh_host_key_${type}_public`, key],
          [`ssh_host_key_${type}_public_keytype`, algorithm],
        ];
      }),
    ),
};
