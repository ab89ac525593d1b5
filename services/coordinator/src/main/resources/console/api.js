// The REST API, called with the signed-in user's token.
import { JsonReader } from './json.js';

const MAX_ROWS = 200_000;
const MAX_CHARACTERS = 64 << 20;

/** Fires 'refused' when the server no longer takes the token. */
export const credentials = new EventTarget();

export const failure = error => Object.assign(new Error(error.message), error);

/** Resolves once the headers have come, whatever their status. */
export async function send(path, { headers, ...request } = {}) {
  const response = await fetch(`../v1/${path}`, {
    ...request,
    // Otherwise a 401 would open the browser's own password dialog.
    credentials: 'omit',
    headers: { Authorization: `Bearer ${sessionStorage.token}`, ...headers },
  }).catch(error => {
    throw error.name === 'AbortError' ? error : new Error('The server did not answer');
  });
  if (response.status === 401 && !headers?.Authorization) credentials.dispatchEvent(new Event('refused'));
  return response;
}

/**
 * Reads a JSON answer. One that is too large for a page is cancelled: it then has `cut`,
 * and its last result holds the rows that came, and no `stats`.
 */
export async function read(response) {
  if (!response.headers.get('Content-Type')?.startsWith('application/json')) {
    throw new Error(`The server answered with the status ${response.status}`);
  }
  const json = new JsonReader();
  const parts = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let length = 0, part; !(part = await parts.read()).done;) {
    json.push(part.value);
    length += part.value.length;
    const [, results, last, rows] = json.unfinished;
    if (last?.columns && !last.rows && rows && (rows.length > MAX_ROWS || length > MAX_CHARACTERS)) {
      await parts.cancel();
      return { results: [...results, { columns: last.columns, rows: rows.slice(0, MAX_ROWS) }], cut: true };
    }
  }
  if (!json.document) throw new Error('The answer broke off');
  return json.document;
}

/** A whole answer without an error. */
export async function call(path, request) {
  const answer = await read(await send(path, request));
  if (answer.error) throw failure(answer.error);
  if (answer.cut) throw new Error('There is too much to show');
  return answer;
}

export function statement(sql, params = [], headers = {}) {
  return { method: 'POST', headers: { 'Content-Type': 'application/json', ...headers }, body: JSON.stringify({ sql, params }) };
}

/** Runs one statement by itself, and gives its rows as objects with lower-case keys. */
export async function query(sql, ...params) {
  const [{ columns, rows }] = (await call('sql', statement(sql, params))).results;
  return rows.map(row => Object.fromEntries(columns.map((column, i) => [column.name.toLowerCase(), row[i]])));
}
