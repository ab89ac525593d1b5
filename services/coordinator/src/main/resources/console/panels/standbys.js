import { call } from '../api.js';
import { badge, el, note, problem, table } from '../dom.js';
import { counted, duration } from '../format.js';
import { panel } from './panel.js';

const words = name => name.toLowerCase().replaceAll('_', ' ');

export const standbys = () => panel({
  title: 'Standbys',
  needs: 'SELECT ANY DICTIONARY',
  seconds: 3,
  fetch: () => call('guard'),
  draw: ({ name, epoch, terms, inSync, closed, setAsideCommits, sites }) => (!sites.length ? note('This warehouse has no standby.') : [
    closed && problem({ message: closed }),
    setAsideCommits > 0 && problem({ message: `This site holds ${counted(setAsideCommits, 'commit')} that the primary lacks.` }),
    el('p', {}, `Epoch ${epoch}. `, terms.target
      ? [`${terms.target} is the target, at ${words(terms.protection)}, with ${terms.automatic ? 'automatic' : 'manual'} failover. `,
        badge(inSync ? 'In sync' : 'Not in sync', inSync ? 'good' : 'warn')]
      : 'There is no failover target.'),
    table(sites, [
      ['Site', ({ site }) => [site.name, site.name === name && ' (this one)']],
      ['Role', ({ role }) => (role ? words(role) : badge('Not heard', 'bad'))],
      ['>Received SCN', ({ progress }) => progress?.scn],
      ['>Applied SCN', ({ progress }) => progress?.appliedScn],
      ['>Transport lag', ({ progress }) => duration(progress?.transportLagMillis)],
      ['>Apply lag', ({ progress }) => duration(progress?.applyLagMillis)],
      ['>Silent for', ({ site, role, silentMillis }) => role && site.name !== name && duration(silentMillis)],
      ['Problem', ({ progress }) => progress?.problem],
    ]),
    note('Lag is as each site last reported it, so watch the silence too.'),
  ]),
});
