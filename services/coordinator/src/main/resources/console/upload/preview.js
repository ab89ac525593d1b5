// Reads the start of a file. This is only a look at it: the load has the last word.
import { call } from '../api.js';
import { records } from '../csv.js';
import { typeFor } from './new-table.js';

const SAMPLE_BYTES = 256 << 10;
const PARQUET_BYTES = 32 << 20;
const ROWS = 100;
const DELIMITERS = [',', ';', '\t', '|'];

const isParquet = head => /^PAR[1E][^\t\r\n -\uffff]/.test(new TextDecoder().decode(head.slice(0, 5)));

/** A file's `columns`, each with a type to propose, and its first `rows`. `sent` if the server read them. */
export async function sample(file, options) {
  const head = await headOf(file);
  if (isParquet(head)) return { ...await parquetSample(file), sent: true };
  const found = firstRecords(head, options);
  const names = options.header ? found[0]?.map((value, i) => `COLUMN_${i + 1}`) : found.shift();
  const columns = (names ?? []).map((name, i) => ({ name, type: typeFor(found.map(record => record[i])) }));
  return { columns, rows: found.slice(0, ROWS).map(record => columns.map((column, i) => record[i] || null)) };
}

/** The server needs only the start, and the footer, whose length is in the last eight bytes. */
async function parquetSample(file) {
  if (!isParquet(await file.slice(0, 5).arrayBuffer())) throw new Error('A Parquet file in gzip loads, but has no preview.');
  const footer = file.size - 8 - new DataView(await file.slice(-8).arrayBuffer()).getUint32(0, true);
  return call('preview', { method: 'POST', body: new Blob([file.slice(0, PARQUET_BYTES), file.slice(Math.max(footer, PARQUET_BYTES))]) });
}

function firstRecords(head, { delimiter, encoding, skip }) {
  const marked = { 0xfffe: 'utf-16le', 0xfeff: 'utf-16be', 0xefbb: 'utf-8' }[(head[0] << 8) | head[1]];
  const text = new TextDecoder(marked ?? (encoding || 'utf-8')).decode(head).split(/(?<=\n)/).slice(skip).join('');
  const readings = (delimiter ? [delimiter === 'tab' ? '\t' : delimiter] : DELIMITERS).map(sign => records(text, sign));
  const widest = readings.reduce((best, reading) => (reading[0]?.length > best[0]?.length ? reading : best));
  return head.length < SAMPLE_BYTES ? widest : widest.slice(0, -1);
}

async function headOf(file) {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const stream = first === 0x1f && second === 0x8b ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file.stream();
  const reader = stream.getReader();
  const parts = [];
  for (let length = 0, part; length < SAMPLE_BYTES && !(part = await reader.read()).done; length += part.value.length) {
    parts.push(part.value);
  }
  await reader.cancel();
  return new Uint8Array(await new Blob(parts).slice(0, SAMPLE_BYTES).arrayBuffer());
}
