// Completes the names of tables and views, and the columns of those that the text mentions.
import { query } from '../api.js';
import { quoted } from '../format.js';

const NAME = /"[^"]+"|[\p{L}][\p{L}\p{N}_$#]*/gu;
const QUALIFIER = new RegExp(`(${NAME.source})\\.[\\p{L}\\p{N}_$#]*$`, 'u');
const TABLES = `
  SELECT owner, object_name name, LOWER(object_type) kind, CASE owner WHEN USER THEN 1 END own FROM sys.all_objects
  WHERE object_type IN ('TABLE', 'VIEW')
  UNION ALL SELECT 'SYS', table_name, 'dictionary', 1 FROM sys.dictionary`;

const stored = word => (word.startsWith('"') ? word.slice(1, -1) : word.toUpperCase());
const written = name => (/^[A-Z][A-Z0-9_$#]*$/.test(name) ? name.toLowerCase() : quoted(name));

export function completer() {
  const answers = new Map();

  function remembered(sql) {
    if (!answers.has(sql)) {
      answers.set(sql, query(sql).catch(() => {
        answers.delete(sql);
        return [];
      }));
    }
    return answers.get(sql);
  }

  async function columnsOf(tables) {
    const columns = await Promise.all(tables.map(table => remembered(`DESCRIBE ${quoted(table.owner, table.name)}`)));
    return columns.flat().map(column => ({ value: written(column.name), meta: column.type, score: 300 }));
  }

  async function suggest(text, before) {
    const tables = await remembered(TABLES);
    const words = (text.match(NAME) ?? []).map(stored);
    const mentioned = tables.filter(table => words.includes(table.name) && (table.own || words.includes(table.owner)));
    const entry = (table, value) => ({ value, meta: table.kind, score: table.kind === 'dictionary' ? 100 : 200 });
    const qualifier = before.match(QUALIFIER)?.[1];
    if (!qualifier) {
      return [...await columnsOf(mentioned),
        ...tables.map(table => entry(table, (table.own ? '' : `${written(table.owner)}.`) + written(table.name)))];
    }
    const name = stored(qualifier);
    const aliased = new Set(words.filter((word, i) => word === name || words[i + 1] === name));
    return [...await columnsOf(mentioned.filter(table => aliased.has(table.name))),
      ...tables.filter(table => table.owner === name).map(table => entry(table, written(table.name)))];
  }

  return {
    identifierRegexps: [/[\p{L}\p{N}_$#]/u],
    forget: () => answers.clear(),
    getCompletions(view, session, { row, column }, prefix, done) {
      suggest(view.getValue(), session.getLine(row).slice(0, column)).then(found => done(null, found));
    },
  };
}
