import { query } from '../api.js';
import { badge, el, note, table } from '../dom.js';
import { duration } from '../format.js';
import { panel } from './panel.js';

const ACTIVE = `
  SELECT s.*, (SELECT MAX(q.sql_fulltext) FROM sys.v$sql q WHERE q.sql_id = s.sql_id) text FROM sys.v$session s
  WHERE s.status <> 'INACTIVE' AND s.sid <> SYS_CONTEXT('USERENV', 'SID') ORDER BY s.sql_exec_start, s.sid`;

export function statements() {
  const page = panel({
    title: 'Running statements',
    seconds: 2,
    fetch: () => query(ACTIVE),
    draw: rows => [
      !rows.length ? note('Nothing is running.') : table(rows, [
        ['>Session', row => row.sid],
        ['User', row => row.username],
        ['State', row => [badge(row.status, 'good'), row.event]],
        ['>For', row => duration(row.last_call_et * 1000)],
        ['Statement', row => el('code', {}, row.text)],
      ]),
      note('Those of this coordinator. Other users’ need the privilege SELECT ANY DICTIONARY.'),
    ],
  });
  return page;
}
