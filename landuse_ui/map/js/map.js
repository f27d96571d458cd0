// One map on the page. deck.gl draws the cells and handles pan and zoom.

const outboxes = new Map();
const maps = [];

function channels(colour) {
  return [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
}

class CellMap {
  constructor() {
    const parts = (this.parts = {});
    for (const name of ["tiles", "cells", "marks", "ink"]) parts[name] = element("canvas", `lu-${name}`);
    for (const name of ["toolbar", "legend", "status", "scale", "credit", "tooltip"]) parts[name] = element("div", `lu-${name}`);
    parts.tooltip.hidden = true;
    const zoom = (step) => this.look({ ...this.view, zoom: this.view.zoom + step });
    const zoomer = element(
      "div",
      "lu-zoom lu-group",
      button(["+"], "Zoom in", () => zoom(1)),
      button(["−"], "Zoom out", () => zoom(-1)),
      button(["⌂"], "Show the whole city", () => this.look(this.whole)),
    );
    const { tiles, cells, marks, ink, status, scale, credit, tooltip } = parts;
    parts.stage = element("div", "lu-stage", tiles, cells, marks, ink, status, zoomer, scale, credit, tooltip);
    this.root = element("div", "lu-map", parts.toolbar, parts.stage, parts.legend);
    this.root.map = this;
    this.tiles = new Tiles(() => this.showTiles());
    this.hand = new Hand(this);
  }

  get whole() {
    const [west, south, east, north] = this.shapes.extent;
    const { clientWidth, clientHeight } = this.parts.stage;
    const scale = 0.94 * Math.min((clientWidth || 800) / (east - west), (clientHeight || 500) / (north - south));
    return { target: [(west + east) / 2, (south + north) / 2], zoom: Math.log2(scale) };
  }

  get frame() {
    const { clientWidth: width, clientHeight: height } = this.parts.stage;
    const [[x, y], scale] = [this.view.target, 2 ** this.view.zoom];
    const toWorld = ([px, py]) => [x + (px - width / 2) / scale, y - (py - height / 2) / scale];
    const toScreen = ([wx, wy]) => [width / 2 + (wx - x) * scale, height / 2 - (wy - y) * scale];
    return { width, height, scale, toWorld, toScreen, bounds: [...toWorld([0, height]), ...toWorld([width, 0])] };
  }

  receive(component, paint, shapes) {
    const arrived = this.root.parentNode !== component.parentElement || this.shapes !== shapes;
    const before = arrived ? {} : this.paint;
    Object.assign(this, { component, paint, shapes });
    if (!outboxes.has(paint.outbox)) outboxes.set(paint.outbox, new Outbox(paint.outbox));
    this.outbox = outboxes.get(paint.outbox);
    this.outbox.acknowledge(paint.done);
    this.root.style.height = paint.height;
    this.parts.credit.textContent = paint.basemap?.attribution ?? "";
    this.parts.cells.style.opacity = paint.basemap ? paint.opacity : 1;
    drawToolbar(this);
    drawLegend(this);
    if (arrived) {
      component.parentElement.append(this.root);
      this.root.dataset.drawn = "";
      this.view = paint.view ?? JSON.parse(sessionStorage.getItem(this.viewName)) ?? this.whole;
      this.hand.pointer = undefined;
    }
    this.deck ??= new deck.Deck({
      canvas: this.parts.cells,
      views: new deck.OrthographicView({ flipY: false }),
      deviceProps: { webgl: { antialias: false, depth: false } },
      viewState: this.view,
      onViewStateChange: ({ viewState }) => this.look(viewState),
      onAfterRender: () => this.showMarks(),
      getCursor: ({ isDragging }) => (this.hand.using !== "inspect" ? "crosshair" : isDragging ? "grabbing" : "grab"),
    });
    this.deck.setProps({ layers: [this.cellLayer()], viewState: this.view });
    if (paint.visit !== null && paint.visit !== before.visit) this.visit(shapes.position.get(paint.chosen));
    this.showHand();
    this.hand.hover(this.hand.pointer);
    this.flush();
  }

  cellLayer() {
    const { codes, legend, stripes, sureness, fade, blanks } = this.paint;
    const colours = Object.assign(legend.map(({ colour }) => channels(colour)), {
      [NONE]: channels(blanks[0]),
      [NO_DATA]: channels(blanks[1]),
    });
    return new deck.SolidPolygonLayer({
      id: "cells",
      data: stripes ? this.shapes.striped(stripes) : this.shapes.polygons,
      positionFormat: "XY",
      getPolygon: (polygon) => polygon,
      getFillColor: ({ cell, code = codes[cell] }, { target }) => {
        [target[0], target[1], target[2]] = colours[code];
        target[3] = fade && code < NO_DATA ? Math.max(50, sureness[cell] ** 2 / 255) : 255;
        return target;
      },
      updateTriggers: { getFillColor: [this.paint] },
    });
  }

  get viewName() {
    return `landuse view ${this.shapes.extent} ${this.shapes.origin}`;
  }

  // Every map of a city shares one view, across pages and side by side.
  look({ target, zoom }) {
    const view = { target: target.slice(0, 2), zoom: Math.max(this.whole.zoom - 3, Math.min(3, zoom)) };
    sessionStorage.setItem(this.viewName, JSON.stringify(view));
    for (const map of maps.filter((other) => other.shapes === this.shapes && other.root.isConnected)) {
      map.view = view;
      map.deck.setProps({ viewState: view });
    }
    clearTimeout(this.settling);
    if (this.paint.viewInLink) this.settling = setTimeout(() => this.send(), 400);
  }

  visit(cell) {
    if (cell === undefined) return;
    // The search has found its cell, so the keys are for labelling again.
    if (document.activeElement.closest(".st-key-search")) document.activeElement.blur();
    const near = Math.log2(18 / this.shapes.cellSize);
    if (this.whole.zoom >= near && this.view.zoom <= this.whole.zoom + 0.3) this.look(this.whole);
    else this.look({ target: this.shapes.centre(cell), zoom: Math.max(this.view.zoom, near) });
  }

  report(gesture) {
    this.outbox.add({ ...gesture, ...this.paint.scope });
    this.flush();
    this.showInk();
  }

  flush() {
    if (this.root.isConnected) this.outbox.flush(() => this.send(), () => this.flush());
    drawStatus(this);
    if (this.heldLink && !this.saving) {
      if (!this.outbox.late) this.heldLink.click();
      this.heldLink = null;
    }
  }

  get saving() {
    return this.root.isConnected && this.outbox.gestures.length > 0 && !this.outbox.late;
  }

  send() {
    const { view, shapes, outbox, paint } = this;
    const report = { outbox: paint.outbox, gestures: outbox.gestures, has: shapes.key, view, at: Date.now() };
    if (this.root.isConnected) this.component.setStateValue("report", report);
  }

  showHand() {
    if (this.drawing !== this.hand.draws) {
      this.drawing = this.hand.draws;
      this.deck.setProps({ controller: { dragPan: !this.drawing, doubleClickZoom: false, keyboard: false } });
    }
    drawToolbar(this);
    drawLegend(this);
    this.showInk();
  }

  showTiles() {
    const { frame, paint, parts } = this;
    parts.tiles.hidden = !paint.basemap;
    this.tilesFailed = paint.basemap && this.tiles.draw(clearedPen(parts.tiles, frame), paint.basemap, this.shapes.origin, frame.scale, frame.bounds);
    drawStatus(this);
  }

  showMarks() {
    const { frame, paint, shapes, root } = this;
    if (!root.isConnected) return;
    this.showTiles();
    drawMarks(clearedPen(this.parts.marks, frame), frame, shapes, paint, paint.context);
    drawScale(this, frame);
    this.showInk();
    root.dataset.drawn = paint.tag;
    // Python sends the code and the shapes with every run until it hears that they are here.
    if (paint.wantsReceipt && !shapes.receipted) this.send();
    shapes.receipted = true;
  }

  showInk() {
    const { frame, hand, paint, shapes } = this;
    const colourOf = (classId) => paint.classes.find(({ id }) => id === classId)?.colour;
    const strokes = this.outbox.gestures
      .filter(({ kind }) => kind === "label" || kind === "erase")
      .map(({ cells, class_id }) => ({
        cells: cells.map((id) => shapes.position.get(id)).filter((cell) => cell !== undefined),
        colour: colourOf(class_id),
      }));
    if (hand.stroke) strokes.push({ cells: hand.stroke.cells, colour: hand.tool === "erase" ? null : hand.landUse?.colour });
    const brushes = hand.pointer && (hand.using === "brush" || (hand.using === "erase" && hand.stroke?.moved));
    drawInk(clearedPen(this.parts.ink, frame), frame, shapes, {
      strokes,
      chosen: shapes.position.get(paint.chosen),
      hovered: hand.hovered,
      lasso: hand.stroke?.points,
      brush: brushes && [...frame.toWorld(hand.pointer), hand.brushPx / frame.scale],
    });
  }
}
