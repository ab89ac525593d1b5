// Reads the start of a file in the browser. This is only a look at it: the server has the last word.
import { records } from '../csv.js';

const SAMPLE_BYTES = 256 << 10;
const DELIMITERS = [',', ';', '\t', '|'];

/** The first records of a CSV file, plain or in gzip, or null for Parquet. */
export async function sample(file, { delimiter, encoding, skip }) {
  const head = await headOf(file);
  if (new TextDecoder().decode(head.slice(0, 4)) === 'PAR1') return null;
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
