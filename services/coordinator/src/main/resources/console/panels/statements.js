import { query } from '../api.js';
import { badge, button, el, note, table } from '../dom.js';
import { time } from '../format.js';
import { panel } from './panel.js';

const QUEUE_EVENT = 'resmgr:become active';
const OTHERS_ACTIVE = `
  SELECT s.sid, s.serial# serial, s.username, s.resource_consumer_group, s.event, s.sql_exec_start, s.sql_id,
         (SELECT MAX(q.sql_fulltext) FROM sys.v$sql q WHERE q.sql_id = s.sql_id) text
  FROM sys.gv$session s
  WHERE s.status = 'ACTIVE' AND (s.sid, s.serial#) NOT IN (SELECT sid, serial# FROM sys.v$session WHERE sid = SYS_CONTEXT('USERENV', 'SID'))
  ORDER BY s.sql_exec_start, s.sid`;

export function statements() {
  // With the SQL_ID, a session that has moved on to another statement is left alone.
  const cancel = row => page.act(
    () => query(`ALTER SYSTEM CANCEL SQL '${[row.sid, row.serial, row.sql_id].filter(Boolean).join(',')}'`),
    `Asked session ${row.sid} to cancel its statement.`);
  const page = panel({
    title: 'Running and queued statements',
    seconds: 2,
    fetch: () => query(OTHERS_ACTIVE),
    draw: rows => [
      !rows.length ? note('Nothing is running.') : table(rows, [
        ['>Session', row => row.sid],
        ['User', row => row.username],
        ['Group', row => row.resource_consumer_group],
        ['State', row => (row.event === QUEUE_EVENT ? badge('Queued', 'warn') : badge('Running', 'good'))],
        ['Since', row => time(row.sql_exec_start)],
        ['Statement', row => el('code', {}, row.text ?? row.sql_id)],
        ['', row => button('Cancel', () => cancel(row))],
      ]),
      note('Seeing other users’ statements needs SELECT ANY DICTIONARY, and cancelling needs ALTER SYSTEM.'),
    ],
  });
  return page;
}
