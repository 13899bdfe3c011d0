import type { PlainObject } from '../../../values/plain.ts';
import { STORAGE_NEEDS, storageFacts } from './storage.ts';
import { type Collector, parsePairs, type Survey } from './survey.ts';

const DMI = '/sys/devices/virtual/dmi/id';
const DMI_NAMES = [
  ...['bios_date', 'bios_vendor', 'bios_version'],
  ...['board_asset_tag', 'board_name', 'board_serial', 'board_vendor', 'board_version'],
  ...['chassis_asset_tag', 'chassis_serial', 'chassis_vendor', 'chassis_version'],
  ...['product_name', 'product_serial', 'product_uuid', 'product_version'],
];

/** SMBIOS chassis types, by number. */
const FORM_FACTORS = (
  'Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held,' +
  'Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,' +
  'Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,' +
  'AdvancedTCA,Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC'
).split(',');

function firmwareFacts(survey: Survey): PlainObject {
  return {
    ...Object.fromEntries(DMI_NAMES.map((name) => [name, survey.text(`${DMI}/${name}`) ?? 'NA'])),
    form_factor: FORM_FACTORS[Number(survey.text(`${DMI}/chassis_type`))] ?? 'NA',
    system_vendor: survey.text(`${DMI}/sys_vendor`) ?? 'NA',
  };
}

function memoryFacts(survey: Survey): PlainObject {
  const info = parsePairs(survey.lines('/proc/meminfo'), ':');
  if (info.size === 0) return {};
  const megabytes = (name: string): number => Math.floor(Number.parseInt(info.get(name) ?? '0', 10) / 1024);
  const usage = (total: number, free: number): PlainObject => ({ free, total, used: total - free });
  const [total, free] = [megabytes('MemTotal'), megabytes('MemFree')];
  const reclaimable = free + megabytes('Cached') + megabytes('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: megabytes('SwapTotal'),
    swapfree_mb: megabytes('SwapFree'),
    memory_mb: {
      nocache: { free: reclaimable, used: total - reclaimable },
      real: usage(total, free),
      swap: { cached: megabytes('SwapCached'), ...usage(megabytes('SwapTotal'), megabytes('SwapFree')) },
    },
  };
}

/** Counts the processors in a list such as `0-3,8`. */
function countListed(list: string): number {
  const ranges = list.split(',').map((range) => range.split('-').map(Number));
  return ranges.reduce((count, [first = 0, last = first]) => count + last - first + 1, 0);
}

function processorFacts(survey: Survey): PlainObject {
  const blocks = survey.text('/proc/cpuinfo')?.split('\n\n') ?? [];
  const processors = blocks.map((block) => parsePairs(block.split('\n'), ':')).filter((cpu) => cpu.has('processor'));
  const [first] = processors;
  if (!first) return {};
  // Where the kernel names no sockets, as on ARM, each processor counts as one.
  const sockets = new Set(processors.map((cpu) => cpu.get('physical id') ?? cpu.get('processor'))).size;
  const cores = Number(first.get('cpu cores') ?? 1);
  const allowed = parsePairs(survey.lines('/proc/self/status'), ':').get('Cpus_allowed_list');
  return {
    processor: processors.flatMap((cpu) =>
      ['processor', 'vendor_id', 'model name', 'cpu'].flatMap((key) => cpu.get(key) ?? []),
    ),
    processor_count: sockets,
    processor_cores: cores,
    processor_threads_per_core: Math.round(Number(first.get('siblings') ?? cores) / cores),
    processor_vcpus: processors.length,
    processor_nproc: Math.min(allowed ? countListed(allowed) : processors.length, processors.length),
    flags: first.get('flags')?.split(' '),
  };
}

export const hardware: Collector = {
  name: 'hardware',
  aliases: ['processor', 'processor_cores', 'processor_count', 'mounts', 'devices'],
  requires: ['platform'],
  needs: {
    ...STORAGE_NEEDS,
    files: [
      ...['/proc/meminfo', '/proc/cpuinfo', '/proc/uptime', '/proc/self/status'],
      ...[...DMI_NAMES, 'chassis_type', 'sys_vendor'].map((name) => `${DMI}/${name}`),
      ...STORAGE_NEEDS.files,
    ],
  },
  collect: (survey, warn) => ({
    ...processorFacts(survey),
    ...memoryFacts(survey),
    ...firmwareFacts(survey),
    ...storageFacts(survey, warn),
    uptime_seconds: Number.parseInt(survey.text('/proc/uptime') ?? '0', 10),
  }),
};
