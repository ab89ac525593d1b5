// Trades a password for a short token, which lasts as long as the tab at most. The password is not kept.
import { call, statement } from './api.js';
import { el, field, fill, note, problem } from './dom.js';

/** Shows the form until someone has signed in, and resolves to that user's name. */
export function signIn(reason) {
  const user = el('input', { name: 'user', autocomplete: 'username', autofocus: true });
  const password = el('input', { name: 'password', type: 'password', autocomplete: 'current-password', required: true });
  const outcome = el('div', {}, reason && note(reason));
  const form = el('form', {}, el('h1', {}, 'Granary'), field('User', user), field('Password', password),
    el('button.primary', {}, 'Sign in'), outcome, note('To sign in with a token, leave the user empty and give it as the password.'));
  const dialog = el('dialog.sign-in', { onclose: () => dialog.isConnected && dialog.showModal() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise(resolve => {
    form.onsubmit = async event => {
      event.preventDefault();
      try {
        const token = user.value ? await tokenFor(user.value, password.value) : password.value.trim();
        const name = await userOf(token);
        sessionStorage.token = token;
        dialog.remove();
        resolve(name);
      } catch (error) {
        fill(outcome, problem(error));
      }
    };
  });
}

export async function userOf(token) {
  const answer = await call('sql', statement('SELECT USER FROM sys.dual', [], { Authorization: `Bearer ${token}` }));
  return answer.results[0].rows[0][0];
}

async function tokenFor(user, password) {
  const basic = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
  return (await call('tokens', { method: 'POST', headers: { Authorization: `Basic ${basic}` } })).token;
}
