import { query } from '../api.js';
import { badge, button, note, table } from '../dom.js';
import { quoted, time } from '../format.js';
import { panel } from './panel.js';

const TONES = { FRESH: 'good', STALE: 'warn', UNKNOWN: 'warn' };

export function views() {
  const refresh = view => page.act(
    () => query(`EXEC DBMS_MVIEW.REFRESH('${quoted(view.owner, view.mview_name).replaceAll("'", "''")}')`),
    `Refreshed ${view.mview_name}.`);
  const page = panel({
    title: 'Materialized views',
    seconds: 5,
    fetch: () => query('SELECT * FROM sys.all_mviews ORDER BY owner, mview_name'),
    draw: rows => (!rows.length ? note('There are no materialized views that you may see.') : table(rows, [
      ['View', view => `${view.owner}.${view.mview_name}`],
      ['Freshness', view => badge(view.staleness, TONES[view.staleness] ?? 'bad')],
      ['Refreshes', view => `${view.refresh_method} on ${view.refresh_mode}`],
      ['Last refresh', view => [time(view.last_refresh_date), ' ', view.last_refresh_type]],
      ['Next refresh', view => time(view.next_refresh_date)],
      ['Query rewrite', view => (view.rewrite_enabled === 'Y' ? 'Enabled' : 'Disabled')],
      ['', view => button('Refresh', () => refresh(view))],
    ])),
  });
  return page;
}
