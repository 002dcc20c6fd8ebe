// The page's data, and the helpers that every other script uses. A record is an index into the data's arrays.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { noun, nouns, records, columns, truth, audit } = data;

const YEAR = 365.2425;
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

const counted = (n, one, many = one + "s") => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const capital = (text) => text.replace(/^./, (letter) => letter.toUpperCase());
const unique = (items) => [...new Set(items)];
const cell = (column, record) => column.texts[column.codes[record]];
const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f'’]/g, "")
  .replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);

// A Map from each key to its items.
function grouped(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return groups;
}

const everyone = [...records.id.keys()];
const recordNamed = new Map(records.id.map((id, record) => [id, record]));
const linked = grouped(everyone, (record) => records.family[record]);
const trueMembers = truth && grouped(everyone, (record) => truth.family[record]);
const hasConfidence = records.confidence.some((value) => value !== null);
const hasAlternative = (record) => records.alternative_id[record] && (records.alternative_confidence[record] ?? 1) >= 0.005;

const middleDay = (record) => records.born[record] ? (records.born[record][0] + records.born[record][1]) / 2 : 1e9;
const inDateOrder = (some) => [...some].sort((a, b) => middleDay(a) - middleDay(b) || a - b);

function breaksRule(a, b) {
  const [x, y] = [records.born[a], records.born[b]];
  if (!x || !y || a === b || !data.gaps.length) return false;
  const [shortest, longest] = [Math.max(x[0] - y[1], y[0] - x[1], 0), Math.max(x[1] - y[0], y[1] - x[0])];
  return !data.gaps.some(([low, high]) => shortest <= high && longest >= low);
}

// Children are appended as nodes or as text, never as markup, so a record's values stay text.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value) node.setAttribute(name, value);
  }
  node.append(...children.flat(3).filter(Boolean));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
// `name` finds the button again once its card is redrawn, so that it keeps the focus.
const button = (text, name, onclick, attributes) => html("button", { type: "button", "data-name": name, onclick, ...attributes }, text);
