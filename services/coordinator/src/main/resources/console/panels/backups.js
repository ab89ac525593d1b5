import { call } from '../api.js';
import { el, field, note, problem, table } from '../dom.js';
import { bytes, count, time } from '../format.js';
import { panel } from './panel.js';

export function backups() {
  const repository = el('input', {
    name: 'repository', size: 40, placeholder: 'A folder of the server’s, or s3://bucket/prefix', value: sessionStorage.repository ?? '',
    onchange() {
      sessionStorage.repository = repository.value;
      page.show();
    },
  });
  const page = panel({
    title: 'Backups',
    controls: field('Repository', repository),
    needs: 'SYSBACKUP',
    // Without a repository the server still checks the privilege, before it finds the request incomplete.
    fetch: () => (repository.value ? call(`backups?${new URLSearchParams({ repository: repository.value })}`)
      : call('backups').catch(error => (error.code === 'INVALID_REQUEST' ? null : Promise.reject(error)))),
    draw: listing => (!listing ? note('Name a repository, as you would for granary backup list.') : [
      listing.damage.map(message => problem({ message })),
      table(listing.backups.toReversed(), [
        ['>Backup', backup => backup.backup],
        ['Taken', backup => time(backup.taken)],
        ['>SCN', backup => backup.scn],
        ['>Segments', backup => count(backup.segments)],
        ['>Size', backup => bytes(backup.bytes)],
        ['>Restores up to SCN', backup => backup.lastScn],
        ['Restores up to', backup => time(backup.lastTime)],
      ]),
      note(`${listing.repository}${listing.encrypted ? ', encrypted' : ''}`),
    ]),
  });
  return page;
}
