// Proposes a table for a file's first records, for the user to correct.
import { quoted } from '../format.js';

// Leading zeros or a plus sign mark a code, which a NUMBER would change.
const TYPES = [
  ['NUMBER', /^-?(0|[1-9]\d{0,17})(\.\d{1,20})?$/],
  ['DATE', /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?$/],
  ['TIMESTAMP', /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?$/],
];

export const nameFor = text => text.toUpperCase().replace(/[^\p{L}\p{N}]+/gu, '_').replace(/^_|_$/g, '');

export function typeFor(texts) {
  const values = texts.filter(Boolean);
  const [type] = (values.length && TYPES.find(([, form]) => values.every(value => form.test(value)))) || ['VARCHAR2(4000)'];
  return type;
}

/** The part of CREATE TABLE that goes in parentheses. */
export const proposeColumns = columns =>
  columns.map(({ name, type }, i) => `${quoted(nameFor(name) || `COLUMN_${i + 1}`)} ${type}`).join(',\n');
