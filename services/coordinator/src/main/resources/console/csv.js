/** The records of CSV text, without the empty ones. */
export function records(text, delimiter) {
  const sign = `\\u{${delimiter.codePointAt(0).toString(16)}}`;
  const fields = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${sign}\\r\\n]*))(?:(${sign})|\\r\\n?|\\n|$)`, 'guy');
  const found = [[]];
  for (const [, inQuotes, plain, more] of text.matchAll(fields)) {
    found.at(-1).push(inQuotes?.replaceAll('""', '"') ?? plain);
    if (!more) found.push([]);
  }
  return found.filter(record => record.some(Boolean));
}
