import { basename } from 'node:path/posix';
import { type Script, sh } from '../../../transport/script.ts';
import type { Plain, PlainObject } from '../../../values/plain.ts';
import { unescapeField } from '../mount/fstab.ts';
import { parseMountLine } from '../mount/mount-point.ts';
import { factsLibrary, type Needs, type Survey } from './survey.ts';

const BLOCK = '/sys/class/block';
const SECTOR_BYTES = 512;
const LINK_FOLDERS = { ids: '/dev/disk/by-id', labels: '/dev/disk/by-label', uuids: '/dev/disk/by-uuid' };
const DEVICE_FILES = [
  ...['removable', 'queue/rotational', 'queue/scheduler', 'queue/logical_block_size'],
  ...['queue/discard_granularity', 'device/vendor', 'device/model', 'device/serial', 'device/sas_address'],
  ...['device/sas_device_handle', 'dm/name'],
];

const lvmReport = (program: string, columns: string): Script => factsLibrary.call('dc_facts_lvm', program, columns);

export const STORAGE_NEEDS = {
  files: [
    '/proc/mounts',
    '/proc/self/mountinfo',
    `${BLOCK}/*/size`,
    `${BLOCK}/*/start`,
    ...DEVICE_FILES.map((file) => `${BLOCK}/*/${file}`),
  ],
  links: [...Object.values(LINK_FOLDERS).map((folder) => `${folder}/*`), '/dev/mapper/*'],
  paths: [`${BLOCK}/*/holders/*`],
  commands: {
    sizes: factsLibrary.call('dc_facts_mount_sizes'),
    volumeGroups: sh`${lvmReport('vgs', 'vg_name,pv_count,lv_count,vg_size,vg_free')} && command -v vgs`,
    logicalVolumes: lvmReport('lvs', 'lv_name,vg_name,lv_size'),
    physicalVolumes: lvmReport('pvs', 'pv_name,vg_name,pv_size,pv_free'),
  },
} satisfies Needs;

type DeviceLinks = Record<keyof typeof LINK_FOLDERS | 'masters', Record<string, string[]>>;

function readDeviceLinks(survey: Survey, folders: readonly string[]): DeviceLinks {
  const links: DeviceLinks = { ids: {}, labels: {}, masters: {}, uuids: {} };
  for (const kind of ['ids', 'labels', 'uuids'] as const) {
    for (const name of survey.entries(LINK_FOLDERS[kind])) {
      const device = basename(survey.link(`${LINK_FOLDERS[kind]}/${name}`) ?? '');
      links[kind][device] = [...(links[kind][device] ?? []), name];
    }
  }
  for (const folder of folders) {
    const holders = survey.entries(`${folder}/holders`);
    if (holders.length > 0) links.masters[basename(folder)] = holders;
  }
  return links;
}

function readableSize(bytes: number): string {
  const units = ['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB'];
  const power = Math.max(
    0,
    units.findLastIndex((_, index) => bytes >= 1024 ** index),
  );
  return `${(bytes / 1024 ** power).toFixed(2)} ${units[power]}`;
}

/** `sda` has `sda1`, and `nvme0n1` has `nvme0n1p1`. */
function partitionsOf(survey: Survey, disk: string): string[] {
  const prefix = /\d$/.test(disk) ? `${disk}p` : disk;
  const folders = survey.entries(BLOCK).map((name) => `${BLOCK}/${name}`);
  return folders.filter((folder) => folder.replace(/\d+$/, '') === prefix && survey.exists(`${folder}/start`));
}

/** What disks and partitions have in common. */
function blockFacts(survey: Survey, folder: string, links: DeviceLinks): PlainObject {
  const name = basename(folder);
  const sectors = Number(survey.text(`${folder}/size`) ?? 0);
  return {
    holders: links.masters[name]?.map((holder) => survey.text(`${BLOCK}/${holder}/dm/name`) ?? holder) ?? [],
    links: Object.fromEntries(Object.entries(links).map(([kind, byDevice]) => [kind, byDevice[name] ?? []])),
    sectors,
    size: readableSize(sectors * SECTOR_BYTES),
  };
}

function diskFacts(survey: Survey, disk: string, links: DeviceLinks): PlainObject {
  const read = (file: string): string | null => survey.text(`${disk}/${file}`) ?? null;
  const sectorSize = read('queue/logical_block_size') ?? String(SECTOR_BYTES);
  const partitions = partitionsOf(survey, disk).map((folder) => [
    basename(folder),
    {
      ...blockFacts(survey, folder, links),
      sectorsize: Number(sectorSize),
      start: survey.text(`${folder}/start`),
      uuid: links.uuids[basename(folder)]?.[0] ?? null,
    },
  ]);
  return {
    ...blockFacts(survey, disk, links),
    host: '',
    model: read('device/model'),
    partitions: Object.fromEntries(partitions),
    removable: read('removable'),
    rotational: read('queue/rotational'),
    sas_address: read('device/sas_address'),
    sas_device_handle: read('device/sas_device_handle'),
    scheduler_mode: /\[(.*)\]/.exec(read('queue/scheduler') ?? '')?.[1] ?? '',
    sectorsize: sectorSize,
    serial: read('device/serial') ?? undefined,
    support_discard: read('queue/discard_granularity'),
    vendor: read('device/vendor'),
    virtual: 1,
  };
}

function readSizes(survey: Survey, warn: (message: string) => void): Map<string, PlainObject> {
  const lines = survey.outputLines('sizes');
  if (lines.includes('timeout')) warn('A mount did not answer within gather_timeout, so its sizes are missing.');
  const sizes = new Map<string, PlainObject>();
  for (const words of lines.map((line) => line.split(' ')).filter((words) => words.length > 6)) {
    const [unit = 0n, blockSize, blocks = 0n, available = 0n, inodes = 0n, freeInodes = 0n] = words
      .slice(0, 6)
      .map(BigInt);
    sizes.set(words.slice(6).join(' '), {
      block_available: available,
      block_size: blockSize,
      block_total: blocks,
      block_used: blocks - available,
      inode_available: freeInodes,
      inode_total: inodes,
      inode_used: inodes - freeInodes,
      size_available: available * unit,
      size_total: blocks * unit,
    });
  }
  return sizes;
}

function mountFacts(survey: Survey, links: DeviceLinks, warn: (message: string) => void): PlainObject[] {
  const sizes = readSizes(survey, warn);
  const bound = new Set(
    survey
      .lines('/proc/self/mountinfo')
      .map(parseMountLine)
      .flatMap(({ root, path }) => (root === '/' ? [] : [path])),
  );
  return survey.lines('/proc/mounts').flatMap((line) => {
    const [device = '', mount = '', fstype, own, dump, passno] = line.split(' ').map(unescapeField);
    const options = bound.has(mount) ? `${own},bind` : own;
    if (!/^[/\\]|:\//.test(device) || fstype === 'none') return [];
    const uuid = links.uuids[basename(survey.link(device) ?? device)]?.[0] ?? 'N/A';
    return [{ device, dump: Number(dump), fstype, mount, options, passno: Number(passno), uuid, ...sizes.get(mount) }];
  });
}

function lvmFacts(survey: Survey): Plain {
  if (!survey.output('volumeGroups')) return 'N/A';
  const table = (command: string, columns: readonly string[]): PlainObject => {
    const rows = survey.outputLines(command).map((line) => line.trim().split(','));
    const cells = (row: string[]): PlainObject => Object.fromEntries(columns.map((name, at) => [name, row[at + 1]]));
    return Object.fromEntries(rows.filter((row) => row.length > 1).map((row) => [row[0], cells(row)]));
  };
  return {
    lvs: table('logicalVolumes', ['vg', 'size_g']),
    pvs: table('physicalVolumes', ['vg', 'size_g', 'free_g']),
    vgs: table('volumeGroups', ['num_pvs', 'num_lvs', 'size_g', 'free_g']),
  };
}

export function storageFacts(survey: Survey, warn: (message: string) => void): PlainObject {
  const folders = survey.entries(BLOCK).map((name) => `${BLOCK}/${name}`);
  const disks = folders.filter((folder) => !survey.exists(`${folder}/start`));
  const links = readDeviceLinks(survey, folders);
  return {
    devices: Object.fromEntries(disks.map((disk) => [basename(disk), diskFacts(survey, disk, links)])),
    device_links: links,
    mounts: mountFacts(survey, links, warn),
    lvm: lvmFacts(survey),
  };
}
