// Proposes a table for a file's first records, for the user to correct.
import { quoted } from '../format.js';

// Leading zeros mark a code, which a NUMBER would change.
const TYPES = [
  ['NUMBER', /^[+-]?(0|[1-9]\d{0,17})(\.\d{1,20})?$/],
  ['DATE', /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d)?)?$/],
  ['TIMESTAMP(9)', /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?)?$/],
];

export const nameFor = text => text.toUpperCase().replace(/[^\p{L}\p{N}]+/gu, '_').replace(/^_|_$/g, '');

/** The part of CREATE TABLE that goes in parentheses. */
export function proposeColumns(names, records) {
  return names.map((name, i) => {
    const values = records.map(record => record[i]).filter(Boolean);
    const [type] = (values.length && TYPES.find(([, form]) => values.every(value => form.test(value)))) || ['VARCHAR2(4000)'];
    return `${quoted(nameFor(name) || `COLUMN_${i + 1}`)} ${type}`;
  }).join(',\n');
}
