// Figures and names as people and SQL read them. A figure that the user may not see is null, and shows as nothing.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

export function bytes(amount) {
  if (amount == null) return '';
  const unit = Math.min(Math.floor(Math.log2(Math.max(amount, 1)) / 10), UNITS.length - 1);
  return `${(amount / 1024 ** unit).toFixed(unit ? 1 : 0)} ${UNITS[unit]}`;
}

export const count = amount => (amount == null ? '' : BigInt(amount).toLocaleString('en'));

export const counted = (amount, noun) => `${count(amount)} ${noun}${Number(amount) === 1 ? '' : 's'}`;

export function duration(millis) {
  if (millis == null) return '';
  if (millis < 1000) return `${Number(millis)} ms`;
  return millis < 120_000 ? `${(millis / 1000).toFixed(1)} s` : `${Math.round(millis / 60_000)} min`;
}

export const time = iso => iso?.replace('T', ' ').replace(/(\.\d+)?Z$/, ' UTC');

export const quoted = (...names) => names.map(name => `"${name.replaceAll('"', '""')}"`).join('.');

export const isNumeric = column => /^(NUMBER|BINARY_|FLOAT)/.test(column.type);
