import { basename } from 'node:path/posix';
import type { PlainObject } from '../../../values/plain.ts';
import { type Collector, factsLibrary, type Survey } from './survey.ts';

const NET = '/sys/class/net';
const LINK_FILES = [
  ...['address', 'mtu', 'operstate', 'type', 'flags', 'speed', 'bridge/bridge_id', 'bridge/stp_state'],
  ...['slaves', 'mode', 'miimon', 'lacp_rate', 'primary'].map((name) => `bonding/${name}`),
  'bonding_slave/perm_hwaddr',
];
const LINK_TYPES: Readonly<Record<string, string>> = {
  1: 'ether',
  32: 'infiniband',
  512: 'ppp',
  772: 'loopback',
  65534: 'tunnel',
};
const PROMISCUOUS_FLAG = 0x100;

/** The default route is the one to these addresses, as in Ansible. The kernel is asked; no packet is sent. */
const FAR_AWAY = { ipv4: '8.8.8.8', ipv6: '2404:6800:400a:800::1012' };

interface Address {
  readonly device: string;
  readonly family: 'ipv4' | 'ipv6';
  /** The device's name, or an alias such as `eth0:1`. */
  readonly label: string;
  readonly address: string;
  readonly facts: PlainObject;
}

const wordAfter = (words: readonly string[], word: string): string | undefined =>
  words.includes(word) ? words[words.indexOf(word) + 1] : undefined;

function ipv4Facts(address: string, prefix: string, broadcast = ''): PlainObject {
  const mask = [0, 8, 16, 24].map((bits) => 256 - 2 ** (8 - Math.min(8, Math.max(0, Number(prefix) - bits))));
  const network = address.split('.').map((octet, index) => Number(octet) & (mask[index] ?? 0));
  return { address, broadcast, netmask: mask.join('.'), network: network.join('.'), prefix };
}

/** Reads `ip -o addr`, with each device's primary addresses before its secondary ones. */
function readAddresses(survey: Survey): Address[] {
  return survey
    .outputLines('ip')
    .filter((line) => /^\d+: /.test(line))
    .flatMap((line): Address[] => {
      const words = line.replace(/\\.*/, '').trim().split(/\s+/);
      const [, device = '', family, local = ''] = words;
      const [address = '', ownPrefix] = local.split('/');
      const prefix = ownPrefix ?? wordAfter(words, 'peer')?.split('/')[1];
      if (family === 'inet') {
        const facts = ipv4Facts(address, ownPrefix ?? '32', wordAfter(words, 'brd'));
        return [{ device, family: 'ipv4', label: words.at(-1) ?? device, address, facts }];
      }
      const facts = { address, prefix, scope: wordAfter(words, 'scope') };
      return family === 'inet6' ? [{ device, family: 'ipv6', label: device, address, facts }] : [];
    });
}

function kindFacts(survey: Survey, folder: string): PlainObject {
  const read = (file: string): string | undefined => survey.text(`${folder}/${file}`);
  if (read('bridge/bridge_id')) {
    const interfaces = survey.entries(`${folder}/brif`);
    return { type: 'bridge', id: read('bridge/bridge_id'), stp: read('bridge/stp_state') === '1', interfaces };
  }
  if (!read('bonding/mode')) return { type: LINK_TYPES[read('type') ?? ''] ?? 'unknown' };
  const settings = ['mode', 'miimon', 'lacp_rate', 'primary'].map((name) => [
    name,
    read(`bonding/${name}`)?.split(' ')[0],
  ]);
  return { type: 'bonding', slaves: read('bonding/slaves')?.split(' ') ?? [], ...Object.fromEntries(settings) };
}

function linkFacts(survey: Survey, device: string): PlainObject {
  const folder = `${NET}/${device}`;
  const read = (file: string): string | undefined => survey.text(`${folder}/${file}`);
  const linked = (file: string): string | undefined => {
    const target = survey.link(`${folder}/${file}`);
    return target && basename(target);
  };
  return {
    device,
    active: read('operstate') !== 'down',
    macaddress: read('address') === '00:00:00:00:00:00' ? undefined : read('address'),
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    module: linked('device/driver/module'),
    mtu: read('mtu') === undefined ? undefined : Number(read('mtu')),
    pciid: linked('device'),
    promisc: (Number(read('flags')) & PROMISCUOUS_FLAG) !== 0,
    speed: read('speed') === undefined ? undefined : Number(read('speed')),
    ...kindFacts(survey, folder),
  };
}

function addressFacts(addresses: readonly Address[]): PlainObject {
  const ofFamily = (family: string): PlainObject[] =>
    addresses.filter((one) => one.family === family).map((one) => one.facts);
  const [ipv4, ...secondaries] = ofFamily('ipv4');
  const ipv6 = ofFamily('ipv6');
  return { ipv4, ipv4_secondaries: secondaries[0] && secondaries, ipv6: ipv6[0] && ipv6 };
}

function defaultRoute(survey: Survey, family: Address['family'], addresses: readonly Address[]): PlainObject {
  const words = survey
    .outputLines('ip')
    .find((line) => line.startsWith(`${FAR_AWAY[family]} `))
    ?.split(/\s+/);
  if (!words) return {};
  const route = {
    address: wordAfter(words, 'src'),
    gateway: wordAfter(words, 'via'),
    interface: wordAfter(words, 'dev'),
  };
  const source = addresses.find(({ address }) => address === route.address);
  if (!source) return route;
  const { macaddress, mtu, type } = linkFacts(survey, source.device);
  return { ...route, ...source.facts, alias: family === 'ipv4' ? source.label : undefined, macaddress, mtu, type };
}

function locallyReachable(survey: Survey): PlainObject {
  const ranges = [...new Set(survey.output('ip').match(/(?<=^local )\S+/gm))];
  return { ipv4: ranges.filter((range) => !range.includes(':')), ipv6: ranges.filter((range) => range.includes(':')) };
}

export const network: Collector = {
  name: 'network',
  aliases: ['interfaces', 'default_ipv4', 'default_ipv6', 'all_ipv4_addresses', 'all_ipv6_addresses'],
  requires: ['platform', 'distribution'],
  needs: {
    files: LINK_FILES.map((file) => `${NET}/*/${file}`),
    links: [`${NET}/*/device`, `${NET}/*/device/driver/module`],
    paths: [`${NET}/*/brif/*`],
    programs: ['ip'],
    commands: { ip: factsLibrary.call('dc_facts_ip', FAR_AWAY.ipv4, FAR_AWAY.ipv6) },
  },
  collect(survey) {
    if (!survey.hasProgram('ip')) return {};
    const addresses = readAddresses(survey);
    const devices = survey.entries(NET);
    const interfaces = [...new Set([...devices, ...addresses.map(({ label }) => label)])];
    const details = interfaces.map((name) => [
      name.replace(/[-:]/g, '_'),
      {
        ...(devices.includes(name) ? linkFacts(survey, name) : {}),
        ...addressFacts(addresses.filter(({ label }) => label === name)),
      },
    ]);
    const outward = addresses.filter(({ address }) => !address.startsWith('127.') && address !== '::1');
    const all = (wanted: string): string[] =>
      outward.filter(({ family }) => family === wanted).map(({ address }) => address);
    return {
      ...Object.fromEntries(details),
      interfaces: interfaces.map((name) => name.replace(':', '_')),
      default_ipv4: defaultRoute(survey, 'ipv4', addresses),
      default_ipv6: defaultRoute(survey, 'ipv6', addresses),
      all_ipv4_addresses: all('ipv4'),
      all_ipv6_addresses: all('ipv6'),
      locally_reachable_ips: locallyReachable(survey),
    };
  },
};
