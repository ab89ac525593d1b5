const TOKEN = /[\s,:]*(?:([[{])|([\]}])|("[^"\\]*(?:\\.[^"\\]*)*")|([\w.+-]+)(?=[\s,\]}]))/y;
const WORDS = new Map([['null', null], ['true', true], ['false', false]]);

/**
 * Reads JSON as it arrives, which JSON.parse cannot. Numbers stay strings, with their exact digits.
 * An array or object joins its parent only once it has ended, so a row that was cut off never looks whole.
 */
export class JsonReader {
  #rest = '';
  #open = [{ value: [] }];

  push(text) {
    const input = this.#rest + text;
    let end = (TOKEN.lastIndex = 0);
    for (let token; (token = TOKEN.exec(input)); end = TOKEN.lastIndex) {
      const [, opening, closing, string, word] = token;
      if (opening) this.#open.push({ value: opening === '[' ? [] : {} });
      else if (closing) this.#add(this.#open.pop().value);
      else if (string) this.#add(JSON.parse(string));
      else this.#add(WORDS.has(word) ? WORDS.get(word) : word);
    }
    this.#rest = input.slice(end);
  }

  /** The whole document, or undefined before its end. */
  get document() {
    return this.#open[0].value[0];
  }

  /** The arrays and objects that have begun and not ended, outermost first. */
  get unfinished() {
    return this.#open.slice(1).map(level => level.value);
  }

  #add(value) {
    const parent = this.#open.at(-1);
    if (Array.isArray(parent.value)) {
      parent.value.push(value);
    } else if (parent.key === undefined) {
      parent.key = value;
    } else {
      parent.value[parent.key] = value;
      parent.key = undefined;
    }
  }
}
