// Timelines and cluster drawings. A "look" is a record's number and colour within one card.

function dot(x, y, look) {
  return svg("g", { class: "node" },
    svg("title", {}, look.id),
    svg("circle", { cx: x, cy: y, r: 10, fill: look.colour }),
    svg("text", { x, y }, look.number));
}

// births: [{ days: [earliest, latest], look }], in order of date
function timeline(births, width) {
  const year = (day) => 1970 + day / YEAR;
  const start = Math.floor(Math.min(...births.map(({ days }) => year(days[0]))));
  const end = Math.max(start + 10, Math.ceil(Math.max(...births.map(({ days }) => year(days[1])))));
  const x = (value) => 18 + ((value - start) / (end - start)) * (width - 36);
  const lanes = [];
  const placed = births.map(({ days, look }) => {
    const [left, right] = days.map((day) => x(year(day)));
    const middle = (left + right) / 2;
    let lane = lanes.findIndex((taken) => middle - taken > 21);
    if (lane < 0) lane = lanes.length % 6;
    lanes[lane] = middle;
    return { left, right, middle, lane, look };
  });
  const axis = lanes.length * 22 + 4;
  const step = [1, 2, 5, 10, 20, 50, 100, 500].find((years) => x(start + years) - x(start) > 44) ?? 1000;
  const parts = [svg("line", { x1: x(start), x2: x(end), y1: axis, y2: axis })];
  for (let tick = Math.ceil(start / step) * step; tick <= end; tick += step) {
    parts.push(svg("line", { x1: x(tick), x2: x(tick), y1: axis, y2: axis + 4 }));
    parts.push(svg("text", { x: x(tick), y: axis + 12 }, String(tick)));
  }
  for (const { left, right, middle, lane, look } of placed) {
    const y = axis - 14 - lane * 22;
    parts.unshift(svg("line", { x1: middle, x2: middle, y1: y, y2: axis }));
    parts.push(svg("rect", { x: left, y: y - 3, width: right - left + 0.1, height: 6, fill: look.colour, opacity: 0.4 }));
    parts.push(dot(middle, y, look));
  }
  return svg("svg", { class: "timeline", viewBox: `0 0 ${width} ${axis + 20}`, role: "img", "aria-label": "Timeline" }, parts);
}

// One cluster of `size` records, of which `members` are at hand. Every pair in a cluster is a link.
function clusterDrawing(members, size, look, own) {
  const { layouts, family, category } = truth;
  const drawn = members.slice(0, layouts.length - 1);
  const radius = drawn.length < 2 ? 0 : 14 + 4 * drawn.length;
  const hidden = size - drawn.length;
  const centre = Math.max(radius + 17, hidden ? 40 : 0);
  const points = layouts[drawn.length].map((point) => point.map((value) => centre - value * radius));
  const links = drawn.flatMap((a, i) => drawn.slice(0, i).map((b, j) => svg("line", {
    x1: points[i][0], y1: points[i][1], x2: points[j][0], y2: points[j][1],
    class: category[a] < 0 || category[b] < 0 ? "unknown" : family[a] === family[b] ? "right" : "wrong",
  })));
  return svg("svg", { width: 2 * centre + 4, height: 2 * centre + (hidden ? 18 : 4), class: own && "own" },
    links,
    drawn.map((record, i) => dot(...points[i], look(record))),
    hidden && svg("text", { x: centre, y: 2 * centre + 4 }, `and ${hidden.toLocaleString("en")} more`));
}
