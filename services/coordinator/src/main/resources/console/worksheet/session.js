import { call, failure, read, send, statement } from '../api.js';
import { records } from '../csv.js';

/** The worksheet's SQL session, opened on first use, which keeps a transaction and settings between runs. */
export class Session {
  #id;
  uncommitted = false;

  /** The answer may hold an error beside the results that came before it. */
  async run(sql, signal) {
    let answer;
    try {
      return (answer = await this.#read(await this.#send('sql', sql, {}, signal)));
    } finally {
      this.uncommitted = answer && !answer.error && !answer.cut ? !answer.committed : await this.#holdsWrites();
    }
  }

  /** The lines of an EXPLAIN. CSV takes one statement only, so no statement after the explained one can run. */
  async explain(sql, signal) {
    const text = await (await this.#csv('sql', sql, signal)).text();
    return records(text, ',').slice(1).map(([line]) => line);
  }

  /** All of a query's rows, with text that a spreadsheet would run as a formula made harmless. */
  download(sql, signal) {
    return this.#csv('sql?spreadsheet=true', sql, signal);
  }

  /** Rolls back, even if the page is closing. */
  async close() {
    const id = this.#id;
    this.#forget();
    if (id) await send(`sessions/${id}`, { method: 'DELETE', keepalive: true }).catch(() => {});
  }

  #forget() {
    this.#id = undefined;
    this.uncommitted = false;
  }

  async #send(path, sql, headers, signal) {
    this.#id ??= (await call('sessions', { method: 'POST', signal })).session;
    return send(path, { ...statement(sql, [], { ...headers, 'Granary-Session': this.#id }), signal });
  }

  async #read(response) {
    const answer = await read(response);
    if (answer.error?.code === 'SESSION_LOST') this.#forget();
    return answer;
  }

  async #csv(path, sql, signal) {
    const response = await this.#send(path, sql, { Accept: 'text/csv' }, signal);
    if (!response.ok) throw failure((await this.#read(response)).error);
    return response.blob().catch(() => Promise.reject(new Error('The result broke off, so none of it was kept')));
  }

  /** Only an answer that ends well tells. Without one, assume that there are some. */
  async #holdsWrites() {
    if (!this.#id) return false;
    const answer = await this.#send('sql', 'SELECT 1 FROM sys.dual').then(read).catch(() => ({}));
    return !answer.committed;
  }
}
