// Finding families by the words in their records, the best match first.

const ABSENT = 0, INSIDE = 1, WHOLE = 2;
const wordsOf = (text) => folded(text).split(/[\s,;]+/)
  .map((word) => word.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "")).filter(Boolean);

// The ids are searched as one more column. Each distinct text is folded once, at the first search.
const searched = [...columns, { texts: records.id, codes: everyone }];
const spaced = (column) => column.spaced ??= column.texts.map((text) => ` ${wordsOf(text).join(" ")} `);

// `rank(family)` is lower for a better match, and Infinity for none. `holds(record)` says that it has every word.
function search(query) {
  const [words, typed] = [wordsOf(query), folded(query.trim())];
  if (!typed) return { rank: () => 0, holds: () => false };
  const hits = words.map((word) => searched.map((column) =>
    spaced(column).map((text) => text.includes(` ${word} `) ? WHOLE : text.includes(word) ? INSIDE : ABSENT)));
  const all = [...searched.keys()];
  const fit = (hit, record, among = all) => among.reduce((best, k) => Math.max(best, hit[k][searched[k].codes[record]]), ABSENT);
  const weakest = (record, among) => words.length ? Math.min(...hits.map((hit) => fit(hit, record, among))) : ABSENT;

  function recordRank(record) {
    if (folded(records.id[record]) === typed) return 1;
    const overall = weakest(record);
    if (overall === ABSENT) return Infinity;
    // One person's name is a better match than words from several, and a parent's than a godparent's.
    const names = data.people.filter((person) => weakest(record, person) === WHOLE).map((person) => {
      const length = person.reduce((sum, k) => sum + spaced(columns[k])[columns[k].codes[record]].length, 0);
      return (person.every((k) => columns[k].keys) ? 2 : 3) + length / (length + 100);
    });
    return Math.min(...names, overall === WHOLE ? 4 : 5);
  }

  function rank(family) {
    if (folded(family.id) === typed) return 0;
    const best = family.members.reduce((least, r) => Math.min(least, recordRank(r)), Infinity);
    const scattered = () => words.length && hits.every((hit) => family.members.some((r) => fit(hit, r)));
    return best < Infinity ? best : scattered() ? 6 : Infinity;
  }
  return { rank, holds: (record) => recordRank(record) < Infinity };
}

function matching(some, found, order = () => 0) {
  return some.map((family) => [family, found.rank(family)]).filter(([, rank]) => rank < Infinity)
    .sort(([a, x], [b, y]) => x - y || order(a) - order(b)).map(([family]) => family);
}
