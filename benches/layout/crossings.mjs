// Counts the crossings in any engine's drawing, from its polylines alone.

/** Each piece of each route, from its upper (or else left) end to the other. */
function segmentsOf(routes) {
  return routes.flatMap((route, edge) =>
    route.slice(1).map((q, i) => {
      const p = route[i];
      const [a, b] = (p.y - q.y || p.x - q.x) < 0 ? [p, q] : [q, p];
      return { x0: a.x, y0: a.y, x1: b.x, y1: b.y, edge };
    }),
  );
}

/** Joins the level or upright segments that lie on top of each other, as the eye does. */
function merged(segments) {
  const kept = segments.filter((s) => s.x0 !== s.x1 && s.y0 !== s.y1);
  for (const [line, lineEnd, start, end] of [
    ["x0", "x1", "y0", "y1"],
    ["y0", "y1", "x0", "x1"],
  ]) {
    const along = segments.filter((s) => s[line] === s[lineEnd]);
    let last;
    for (const s of along.sort((a, b) => a[line] - b[line] || a[start] - b[start])) {
      if (last?.[line] === s[line] && s[start] < last[end]) last[end] = Math.max(last[end], s[end]);
      else kept.push((last = { ...s }));
    }
  }
  return kept;
}

const side = (s, x, y) => Math.sign((s.x1 - s.x0) * (y - s.y0) - (s.y1 - s.y0) * (x - s.x0));
const straddles = (s, t) => side(s, t.x0, t.y0) * side(s, t.x1, t.y1) < 0;

function count(segments, areRelated) {
  let crossings = 0;
  let active = [];
  for (const s of segments.sort((a, b) => a.y0 - b.y0)) {
    active = active.filter((t) => t.y1 > s.y0);
    for (const t of active) if (straddles(s, t) && straddles(t, s) && !areRelated(s, t)) crossings++;
    active.push(s);
  }
  return crossings;
}

/** The crossings that one sees: a trunk that many edges share is one line. A line that branches off it is no crossing. */
export function visibleCrossings(routes) {
  const ends = routes.map((route) => [route[0], route.at(-1)]);
  const shareAPort = (s, t) => ends[s.edge].some(({ x, y }, i) => x === ends[t.edge][i].x && y === ends[t.edge][i].y);
  return count(merged(segmentsOf(routes)), shareAPort);
}

/** The crossings between pairs of edges: a trunk counts once for each edge in it. */
export function pairwiseCrossings(routes) {
  return count(segmentsOf(routes), (s, t) => s.edge === t.edge);
}
