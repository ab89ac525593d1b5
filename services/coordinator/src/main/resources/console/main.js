// The frame: who is signed in, and which page shows. A page is { element, show(), hide() }, made on its first visit.
import { credentials } from './api.js';
import { button, el } from './dom.js';
import { backups } from './panels/backups.js';
import { cells } from './panels/cells.js';
import { cubes } from './panels/cubes.js';
import { partitions } from './panels/partitions.js';
import { standbys } from './panels/standbys.js';
import { statements } from './panels/statements.js';
import { views } from './panels/views.js';
import { signIn, userOf } from './sign-in.js';
import { upload } from './upload/upload.js';
import { worksheet } from './worksheet/worksheet.js';

const PAGES = new Map(Object.entries({ worksheet, upload, partitions, cells, statements, views, cubes, backups, standbys }));

const user = (sessionStorage.token && await userOf(sessionStorage.token).catch(() => null)) || await signIn();
const links = [...PAGES.keys()].map(name => el('a', { href: `#${name}` }, name[0].toUpperCase() + name.slice(1)));
const main = el('main');
const made = new Map();
let shown;

function showPage() {
  const name = PAGES.has(location.hash.slice(1)) ? location.hash.slice(1) : 'worksheet';
  shown?.hide?.();
  if (!made.has(name)) {
    made.set(name, PAGES.get(name)());
    main.append(Object.assign(made.get(name).element, { id: `${name}-page` }));
  }
  shown = made.get(name);
  made.forEach(page => (page.element.hidden = page !== shown));
  links.forEach(link => (link.ariaCurrent = link.hash === `#${name}` ? 'page' : null));
  shown.show?.();
}

async function signOut() {
  for (const page of made.values()) {
    if (await page.leave?.() === false) return;
  }
  sessionStorage.clear();
  location.reload();
}

/** The pages stay behind the form, so that a token's end costs no open transaction. */
function signInAgainWhenRefused() {
  credentials.addEventListener('refused', async () => {
    shown.hide?.();
    if (await signIn('Your sign-in has ended.') === user) {
      signInAgainWhenRefused();
      showPage();
    } else {
      sessionStorage.removeItem('worksheet');
      location.reload();
    }
  }, { once: true });
}

document.body.append(
  el('header', {}, el('img', { src: 'icon.svg', alt: '' }), el('h1', {}, 'Granary'), el('nav', {}, links),
    el('span.user', {}, user), button('Sign out', signOut)),
  main);
addEventListener('hashchange', showPage);
signInAgainWhenRefused();
showPage();
