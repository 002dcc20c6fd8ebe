// The reader's decisions, and the families that they make of the linkage.
// A decision is a row of the decisions file. A step is what one action adds and drops.

const HEADER = ["first", "second", "decision", "note", "first_fingerprint", "second_fingerprint"];
const rowKey = (row) => JSON.stringify(row.slice(0, 3));
const decision = (a, b, verdict, note) =>
  [records.id[a], records.id[b], verdict, note, records.fingerprint[a], records.fingerprint[b]];

let work = { steps: [], done: 0 };
let decisions, tiedTo, families, familyOf;

// A function from an id to the one that stands for all those that `same` ties it to.
function ties(rows) {
  const parent = new Map();
  const root = (id) => {
    let top = id;
    while (parent.has(top)) top = parent.get(top);
    if (top !== id) parent.set(id, top);
    return top;
  };
  for (const [a, b, verdict] of rows) if (verdict === "same" && root(a) !== root(b)) parent.set(root(b), root(a));
  return root;
}

function replay() {
  const rows = new Map(data.decisions.map((row) => [rowKey(row), row]));
  for (const { drop, add } of work.steps.slice(0, work.done)) {
    drop.forEach((key) => rows.delete(key));
    add.forEach((row) => rows.set(rowKey(row), row));
  }
  decisions = [...rows.values()];
  tiedTo = ties(decisions);
  regroup();
}

// Records that no decision names stay where they are. Each tied group goes to the family that it holds most of,
// unless it must be apart from a group already there. Of two that must part, the one named first leaves.
function regroup() {
  const named = new Set(decisions.flatMap(([a, b]) => [recordNamed.get(a), recordNamed.get(b)]));
  named.delete(undefined);
  const apart = decisions.filter((row) => row[2] === "different").map(([a, b]) => [tiedTo(a), tiedTo(b)]);
  const [leaves, foes] = [apart, apart.flatMap(([a, b]) => [[a, b], [b, a]])].map((pairs) => grouped(pairs, ([a]) => a));
  const urge = (root) => leaves.get(root)?.length ?? 0;
  const groups = [...grouped(named, (r) => tiedTo(records.id[r]))]
    .sort(([a, x], [b, y]) => y.length - x.length || urge(a) - urge(b));

  families = data.families.id.map((id, base) => ({
    id, base, members: linked.get(base).filter((r) => !named.has(r)), unseen: data.families.size[base] - linked.get(base).length,
  }));
  const placed = new Map();
  for (const [root, own] of groups) {
    const barred = new Set(foes.get(root)?.map(([, other]) => placed.get(other)));
    const homes = [...grouped(own, (r) => records.family[r])]
      .sort(([f, x], [g, y]) => y.length / data.families.size[g] - x.length / data.families.size[f] || y.length - x.length)
      .map(([base]) => families[base]);
    let home = homes.find((family) => !barred.has(family));
    if (!home) families.push(home = { id: `new-${records.id[own[0]]}`, base: homes[0].base, members: [], unseen: 0 });
    home.members = inDateOrder([...home.members, ...own]);
    placed.set(root, home);
  }

  const vouched = new Set(decisions.filter((row) => row[2] === "same").map(([a]) => tiedTo(a)));
  families = families.filter((family) => family.members.length).sort((a, b) => a.base - b.base);
  familyOf = [];
  for (const family of families) {
    const root = tiedTo(records.id[family.members[0]]);
    family.size = family.members.length + family.unseen;
    family.decided = vouched.has(root) && family.members.every((r) => tiedTo(records.id[r]) === root);
    family.members.forEach((r) => familyOf[r] = family);
  }
}

function take(step) {
  work = { steps: [...work.steps.slice(0, work.done), step], done: work.done + 1 };
}

// The step that makes each of `parts` one family, apart from the other parts and from the records in `rivals`.
// One `different` alone would not do: `link` could obey it by expelling either record.
// The last part is the one that stays. If that is one record, it is marked as the same as itself.
function settling(parts, note, rivals = []) {
  parts = parts.filter((part) => part.length);
  const inside = new Set(parts.flat().map((r) => records.id[r]));
  const heirs = new Map();
  for (const part of parts) {
    for (const root of new Set(part.map((r) => tiedTo(records.id[r])))) heirs.set(root, [...heirs.get(root) ?? [], part[0]]);
  }
  const touched = decisions.filter(([a, b]) => heirs.has(tiedTo(a)) || heirs.has(tiedTo(b)));
  const add = parts.flatMap((part, k) => [
    ...parts.slice(k + 1).map((other) => decision(part[0], other[0], "different", note)),
    ...part.slice(k === parts.length - 1 && part.length === 1 ? 0 : 1).map((r) => decision(part[0], r, "same", note)),
  ]);
  // What was decided about a group and an outsider still holds for each part of that group.
  for (const row of touched.filter(([a, b]) => inside.has(a) !== inside.has(b))) {
    const side = inside.has(row[0]) ? 0 : 1;
    const holders = row[2] === "same" ? heirs.get(tiedTo(row[side])).slice(-1) : heirs.get(tiedTo(row[side]));
    add.push(...holders.map((r) => row.with(side, records.id[r]).with(4 + side, records.fingerprint[r])));
  }
  for (const [rival] of grouped(rivals, (r) => tiedTo(records.id[r])).values()) add.push(decision(rival, parts[0][0], "different", note));
  return { note, add, drop: touched.filter(([a, b]) => inside.has(a) || inside.has(b)).map(rowKey) };
}

const without = (some, others) => {
  const left = new Set(others);
  return some.filter((r) => !left.has(r));
};
const title = (family) => `${noun} ${family.id}`;
const listed = (some) => some.length > 3 ? counted(some.length, "record") : some.map((r) => records.id[r]).join(", ");

// The records that could be in a family, and those of the families that its own records could be in.
function rivalsOf(family) {
  const bases = new Set(family.members.map((r) => records.family[r]));
  const theirs = family.members.filter(hasAlternative).flatMap((r) => linked.get(records.alternative[r]) ?? []);
  return without([...theirs, ...everyone.filter((r) => bases.has(records.alternative[r]) && hasAlternative(r))], family.members);
}

const confirming = (family) => settling([family.members], `Confirmed ${title(family)}`, rivalsOf(family));
const takingOut = (family, some) =>
  settling([...some.map((r) => [r]), without(family.members, some)], `Took ${listed(some)} out of ${title(family)}`);
const splitting = (family, some) => settling([some, without(family.members, some)], `Split ${listed(some)} from ${title(family)}`);
const merging = (family, other) => settling([[...family.members, ...other.members]], `Merged ${title(other)} with ${title(family)}`);
const moving = (some, target) => settling(
  [[...target.members, ...some], ...unique(some.map((r) => familyOf[r])).map((source) => without(source.members, some))],
  `Moved ${listed(some)} to ${title(target)}`);
