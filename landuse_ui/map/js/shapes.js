// Cell outlines, in Web Mercator metres from the city's middle, and which cells a gesture covers.

function encloses(xy, from, to, x, y) {
  let inside = false;
  for (let i = from, j = to - 1; i < to; j = i++) {
    const [ax, ay, bx, by] = [xy[2 * i], xy[2 * i + 1], xy[2 * j], xy[2 * j + 1]];
    if (ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay)) inside = !inside;
  }
  return inside;
}

// The part of a ring on one side of an upright line (Sutherland and Hodgman).
function cutRing(xy, edge, side) {
  const kept = [];
  for (let i = 0, j = xy.length - 2; i < xy.length; j = i, i += 2) {
    const [was, is] = [side * (xy[j] - edge) >= 0, side * (xy[i] - edge) >= 0];
    if (was !== is) kept.push(edge, xy[j + 1] + ((xy[i + 1] - xy[j + 1]) * (edge - xy[j])) / (xy[i] - xy[j]));
    if (is) kept.push(xy[i], xy[i + 1]);
  }
  return kept;
}

function addLines(path, xy, starts, from, to) {
  for (let line = from; line < to; line++) {
    path.moveTo(xy[2 * starts[line]], xy[2 * starts[line] + 1]);
    for (let i = starts[line] + 1; i < starts[line + 1]; i++) path.lineTo(xy[2 * i], xy[2 * i + 1]);
  }
  return path;
}

class Shapes {
  // `rings` holds where each ring starts in `xy`, `parts` each polygon's first ring, and `cells`
  // each cell's first polygon.
  constructor(parcel) {
    Object.assign(this, parcel);
    this.count = this.ids.length;
    this.position = new Map(this.ids.map((id, cell) => [id, cell]));
    this.context = addLines(new Path2D(), this.contextXy, this.contextStarts, 0, this.contextStarts.length - 1);
    this.polygons = [];
    for (let cell = 0; cell < this.count; cell++) {
      for (let part = this.cells[cell]; part < this.cells[cell + 1]; part++) {
        const starts = Array.from(this.rings.subarray(this.parts[part], this.parts[part + 1] + 1));
        const positions = this.xy.subarray(2 * starts[0], 2 * starts.at(-1));
        const holeIndices = starts.slice(1, -1).map((start) => 2 * (start - starts[0]));
        this.polygons.push({ cell, positions, holeIndices });
      }
    }
  }

  centre(cell) {
    return [this.centres[2 * cell], this.centres[2 * cell + 1]];
  }

  ringsOf(cell) {
    return [this.parts[this.cells[cell]], this.parts[this.cells[cell + 1]]];
  }

  outline(cells) {
    const path = new Path2D();
    for (const cell of cells) addLines(path, this.xy, this.rings, ...this.ringsOf(cell));
    return path;
  }

  within(west, south, east, north) {
    const [found, box] = [[], this.boxes];
    for (let i = 0; i < box.length; i += 4) {
      if (box[i] <= east && box[i + 2] >= west && box[i + 1] <= north && box[i + 3] >= south) found.push(i / 4);
    }
    return found;
  }

  at(x, y) {
    return this.within(x, y, x, y).find((cell) => {
      let inside = false;
      for (let [ring, end] = this.ringsOf(cell); ring < end; ring++) {
        inside = inside !== encloses(this.xy, this.rings[ring], this.rings[ring + 1], x, y);
      }
      return inside;
    });
  }

  brushed(x, y, radius) {
    const under = this.at(x, y);
    return this.within(x - radius, y - radius, x + radius, y + radius).filter((cell) => {
      const [cx, cy] = this.centre(cell);
      return cell === under || Math.hypot(cx - x, cy - y) <= radius;
    });
  }

  lassoed(points) {
    const [xs, ys, xy] = [points.map((p) => p[0]), points.map((p) => p[1]), points.flat()];
    return this.within(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)).filter((cell) =>
      encloses(xy, 0, points.length, ...this.centre(cell)),
    );
  }

  // Each polygon cut into upright stripes as wide as its cell's shares, which are out of 255.
  striped(shares) {
    const classes = shares.length / this.count;
    return this.polygons.flatMap((polygon) => {
      const { cell, positions, holeIndices } = polygon;
      const own = shares.subarray(cell * classes, (cell + 1) * classes);
      const total = own.reduce((sum, share) => sum + share, 0);
      if (!total) return [polygon];
      const ends = [0, ...holeIndices, positions.length];
      const stripes = [];
      let west = this.boxes[4 * cell];
      own.forEach((share, code) => {
        if (!share) return;
        const east = west + ((this.boxes[4 * cell + 2] - this.boxes[4 * cell]) * share) / total;
        const stripe = { cell, code, positions: [], holeIndices: [] };
        for (let ring = 1; ring < ends.length; ring++) {
          const cut = cutRing(cutRing(positions.subarray(ends[ring - 1], ends[ring]), west, 1), east, -1);
          if (ring > 1 && cut.length) stripe.holeIndices.push(stripe.positions.length);
          stripe.positions = stripe.positions.concat(cut);
        }
        if (stripe.positions.length) stripes.push(stripe);
        west = east;
      });
      return stripes;
    });
  }
}
